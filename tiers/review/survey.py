"""Everything that `optimize` reads, read once."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from tiers.index.conversation import ConversationIndex
from tiers.notes.note import Note
from tiers.notes.sections import sections_of
from tiers.project.links import write_refusal
from tiers.semantic.instructions import Instructions, committed
from tiers.semantic.operation import RETRACTION
from tiers.semantic.policy import may_change
from tiers.state.annotations import Annotation, text_key
from tiers.state.sources import count_mentions
from tiers.text.width import shorten
from tiers.workspace import Workspace

_LIKE_MESSAGES = 20


class Survey:
    def __init__(self, workspace: Workspace) -> None:
        self.project, self.settings = workspace.project, workspace.settings
        self.workspace, self.state = workspace, workspace.state
        transient = workspace.notes("transient")
        self.candidates = [note for note in transient if note.status == "candidate"]
        self.validations = [note for note in transient if note.origin == "validate"]
        self.sources = workspace.state.sources.by_memory()
        self.tallies = workspace.state.outcomes.tallies()
        self._rejected = workspace.state.decisions.rejected()

    # Read on demand, since the worker's pruning seldom needs more than tier 4.
    @cached_property
    def knowledge(self) -> list[Note]:
        return [note for note in self._semantic if note.origin != RETRACTION]

    @cached_property
    def overriding(self) -> list[Note]:
        """The notes and retractions that override others, and the candidates that would."""
        return [note for note in (*self._semantic, *self.candidates) if note.overrides]

    @cached_property
    def _semantic(self) -> list[Note]:
        return self.workspace.notes("semantic")

    @cached_property
    def lessons(self) -> list[Note]:
        return self.workspace.notes("reflexion")

    @cached_property
    def by_id(self) -> dict[str, Note]:
        return {note.id: note for note in (*self.candidates, *self.knowledge)}

    @cached_property
    def rivals(self) -> defaultdict[str, list[Note]]:
        """The notes that override or may contradict a note, by its id."""
        found = defaultdict(list)
        for note in self.by_id.values():
            for other in (*note.overrides, *note.conflicts):
                found[other].append(note)
        return found

    @cached_property
    def _conversation(self) -> ConversationIndex:
        self.workspace.conversation.refresh()
        return self.workspace.conversation

    def said_since(self, note: Note) -> list[str]:
        """Return the user's messages that are most like a note, and later than its last source."""
        last = max((source.at for source in self.sources[note.id]), default=note.updated)
        scores = self._conversation.scores(note.text, None, _LIKE_MESSAGES)
        turns = map(self.state.messages.by_id, list(scores)[:_LIKE_MESSAGES])
        return [t.text[:2000] for t in turns if t and t.role == "user" and t.at > last]

    @cached_property
    def instructions(self) -> Instructions:
        return committed(self.project)

    @cached_property
    def _annotations(self) -> dict[str, Annotation]:
        return self.workspace.state.annotations.by_text_key()

    def annotation(self, note: Note) -> Annotation:
        """What a model said of a note, or of the first section of a long one."""
        sections = sections_of(note) if self._annotations else []
        key = text_key(sections[0].text) if sections else ""
        return self._annotations.get(key, Annotation())

    def annotation_of_text(self, text: str) -> Annotation | None:
        return self._annotations.get(text_key(text))

    def is_not_lasting(self, note: Note) -> bool:
        return not self.annotation(note).is_lasting

    def is_rejected(self, key: str) -> bool:
        return key in self._rejected

    def is_hidden(self, lesson: Note) -> bool:
        return self.tallies[lesson.id].is_hidden(lesson.version, self.settings)

    def is_read_only(self, note: Note) -> bool:
        return self.workspace.is_read_only(note)

    def may_change(self, note: Note) -> bool:
        is_writable = not write_refusal(self.project, note.path)
        return is_writable and may_change(self.workspace, note, "reviewer")

    def said(self, note: Note) -> str:
        """Return when and how the user said what a note holds, as evidence."""
        count = count_mentions(self.sources[note.id])
        times = f"Said {count} times, first on" if count > 1 else "Said on"
        quote = f": “{shorten(note.quote, 200)}”" if note.quote else "."
        days = [source.at[:10] for source in self.sources[note.id] if source.at]
        return f"{times} {min(days, default=note.created)}{quote}"
