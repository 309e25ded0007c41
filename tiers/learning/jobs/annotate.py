"""A model's review of notes that it did not write, and of pairs that the rules are unsure of."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from tiers.learning.loop import Batch, Effect, Job
from tiers.learning.replies import ReviewedNote, ReviewReply, annotation_of
from tiers.learning.settle import settle
from tiers.learning.verify import Repository
from tiers.notes.folders import place_of
from tiers.notes.note import Note, parse_note
from tiers.notes.sections import Section, sections_of
from tiers.revision import Revision
from tiers.semantic.auto_memory import HostsStatement, statements_near_ours
from tiers.semantic.instructions import lines_for_every_agent
from tiers.semantic.neighbours import shortlist
from tiers.semantic.operation import FROM_COMMIT, RETRACTION
from tiers.state.annotations import Annotation, text_key
from tiers.state.messages import MOST_FAILURES
from tiers.system.clock import now
from tiers.system.templates import render
from tiers.text.width import count_tokens, shorten
from tiers.workspace import Workspace

_NEIGHBOURS = 3
_PAUSE = timedelta(hours=1)


@dataclass(frozen=True)
class Unreviewed:
    """A section of a note that no model has annotated, or what a host's own memory `said`."""

    note: Note
    section: Section
    failures: int
    said: HostsStatement | None = None


class AnnotateNotes(Job[Unreviewed, ReviewReply]):
    items_name = "passages"
    instructions = "prompts/annotate.md"
    reply_type = ReviewReply

    def __init__(self, workspace: Workspace, is_urgent: bool = True) -> None:
        super().__init__(workspace, is_urgent)
        self._repository = Repository(workspace)
        self._drafts = workspace.state.drafts.ids()
        self._notes = {n.id: n for n in workspace.notes("semantic") if n.origin != RETRACTION}
        self._memories = workspace.state.memories.all()

    def waiting(self) -> list[Unreviewed]:
        known = self.workspace.state.annotations.by_text_key()
        passages = []
        for note in self._notes.values():
            if (note.triggers and not note.conflicts) or note.origin == FROM_COMMIT:
                continue
            for section in sections_of(note):
                earlier = known.get(text_key(section.text))
                if not earlier:
                    passages.append(Unreviewed(note, section, 0))
                elif 0 < earlier.failures < MOST_FAILURES:
                    passages.append(Unreviewed(note, section, earlier.failures))
        passages.sort(key=lambda p: (p.failures, self._age(p.note)))
        return [*passages, *_guide_passages(self.workspace, known)]

    def is_due(self, passages: list[Unreviewed]) -> bool:
        if sum(not p.failures for p in passages) >= self.workspace.settings.batch_turns:
            return True
        last = self.workspace.state.meta.get("reviewed_at")
        return not last or datetime.now(UTC) - datetime.fromisoformat(last) > _PAUSE

    def batch(self, passages: list[Unreviewed], room: int) -> Batch[ReviewReply]:
        folders = shorten(self._repository.listing(), 600)
        room -= count_tokens(folders) + 100
        lines: dict[str, str] = {}
        others: dict[str, str] = {}
        for passage in passages:
            line = self._line(passage)
            near = {
                n.id: f"[{n.id}] {n.updated} {shorten(n.text, 300)}" for n in self._near(passage)
            }
            room -= count_tokens("\n".join([line, *(near[i] for i in near.keys() - others.keys())]))
            if lines and room < 0:
                break
            lines[passage.section.key] = line
            others |= near
        brief = render(
            "prompts/notes.md",
            folders=folders or "(none)",
            others="\n".join(line for name, line in others.items() if name not in lines)
            or "(none)",
            notes="\n".join(lines.values()),
        )
        effect_of = partial(self._effect_of, passages[: len(lines)], {*others, *lines})
        return Batch(brief, len(lines), effect_of)

    def set_aside(self, passage: Unreviewed, revision: Revision) -> None:
        _apply([(passage, _unanswered(passage))], revision)

    def _line(self, passage: Unreviewed) -> str:
        note, state = passage.note, self.workspace.state
        line = f"[{passage.section.key}] {note.updated} {shorten(passage.section.text, 900)}"
        if note.id in self._drafts:
            turns = (state.messages.by_key(source.key) for source in state.sources.of(note.id)[:1])
            said = [turn.text for turn in turns if turn]
            line += f"\n  (picked by word rules, from: {shorten(''.join(said), 500)})"
        return line

    def _near(self, passage: Unreviewed) -> list[Note]:
        if passage.said:
            return passage.said.near
        note = passage.note
        flagged = [self._notes[name] for name in note.conflicts if name in self._notes]
        found = shortlist(self.workspace, passage.section.text, ("semantic",))
        # A pair is judged when its newer note is reviewed.
        older = [other for other in found if self._age(other) < self._age(note)]
        return flagged + older[:_NEIGHBOURS]

    def _age(self, note: Note) -> tuple[str, str, int, str]:
        """Return a key that sorts older notes first."""
        if known := self._memories.get(note.id):
            return note.updated, known.said or "", known.number, note.path
        return note.updated, "", 0, note.path

    def _effect_of(self, passages: list[Unreviewed], shown: set[str], reply: ReviewReply) -> Effect:
        entries = {entry.id.strip("[] "): entry for entry in reply.notes}
        verdicts = [(p, self._annotation(p, entries.get(p.section.key), shown)) for p in passages]
        return partial(_apply, verdicts)

    def _annotation(
        self, passage: Unreviewed, entry: ReviewedNote | None, shown: set[str]
    ) -> Annotation:
        if not entry:
            return _unanswered(passage)
        annotation = self._repository.checked(annotation_of(entry))
        if passage.note.id in self._drafts and not entry.lasting:
            return Annotation(importance=0, is_lasting=False)
        other = entry.other.strip("[] ")
        if other in shown and other != passage.note.id:
            return replace(annotation, relation=entry.relation, other=other)
        return annotation


def _apply(verdicts: list[tuple[Unreviewed, Annotation]], revision: Revision) -> None:
    revision.state.meta.set("reviewed_at", now())
    for passage, annotation in verdicts:
        text = passage.said.question if passage.said else passage.section.text
        revision.state.annotations.save(passage.note.id, text, annotation)
        note = revision.get(passage.note.id)
        if note and note.text == passage.note.text and not annotation.failures:
            revision.attempt(settle, revision, note, annotation)
            if annotation.guard and not note.guard and revision.get(note.id):
                revision.change.record(note.id, "guarded", str(annotation.guard))


def _guide_passages(workspace: Workspace, known: dict[str, Annotation]) -> Iterator[Unreviewed]:
    """Yield as notes the unread lines of instruction files, and of a host's own memory.

    The first may be given guards, and the second may contradict a note.
    """
    project = workspace.project
    folder = project.folder("knowledge", "shared")
    lines: list[tuple[str, HostsStatement | None]] = [
        (s, None) for s in lines_for_every_agent(project)
    ]
    lines += [(said.text, said) for said in statements_near_ours(workspace)]
    for line, said in lines:
        if (key := text_key(said.question if said else line)) in known:
            continue
        path = os.path.join(folder, f"{key}.md")
        if note := parse_note(
            line.encode(), path, place_of(project, path), time.time() if said else 0
        ):
            yield from (
                Unreviewed(note, section, 0, said)
                for section in sections_of(note)[:1]
                if section.text == line
            )


def _unanswered(passage: Unreviewed) -> Annotation:
    return Annotation(failures=passage.failures + 1)
