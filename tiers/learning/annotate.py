"""A model's review of notes that it did not write, and of pairs that the rules are unsure of."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from tiers.learning.extract import room_for_brief
from tiers.learning.halving import in_batches
from tiers.learning.meter import is_backing_off, metered
from tiers.learning.replies import ReviewedNote, ReviewReply, annotation_of, read_reply, schema_of
from tiers.learning.repository import Repository
from tiers.learning.thinkers.model import Request, model_thinker
from tiers.notes.folders import place_of
from tiers.notes.note import Note, parse_note
from tiers.notes.sections import Section, sections_of
from tiers.semantic.instructions import lines_for_every_agent
from tiers.semantic.neighbours import shortlist
from tiers.semantic.operation import RETRACTION
from tiers.state.annotations import Annotation, text_key
from tiers.state.messages import MOST_FAILURES
from tiers.system.clock import now
from tiers.system.templates import render
from tiers.text.width import count_tokens, shorten
from tiers.workspace import Workspace

SCHEMA = schema_of(ReviewReply)
_REPLY_TOKENS_EACH = 150
_NEIGHBOURS = 3
_PAUSE = timedelta(hours=1)


@dataclass(frozen=True)
class Passage:
    note: Note
    section: Section
    failures: int


Verdicts = list[tuple[Passage, Annotation]]


class Unreviewed:
    """The passages of knowledge that no model has annotated."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repository = Repository(workspace)
        self._drafts = workspace.state.drafts.ids()
        self._notes = {n.id: n for n in workspace.notes("semantic") if n.origin != RETRACTION}
        self._memories = workspace.state.memories.all()
        known = workspace.state.annotations.by_text_key()
        self.passages = []
        for note in self._notes.values():
            if note.triggers and not note.conflicts:
                continue
            for section in sections_of(note):
                earlier = known.get(text_key(section.text))
                if not earlier:
                    self.passages.append(Passage(note, section, 0))
                elif 0 < earlier.failures < MOST_FAILURES:
                    self.passages.append(Passage(note, section, earlier.failures))
        self.passages.sort(key=lambda p: (p.failures, self._age(p.note)))
        self.passages += _guide_passages(workspace, known)

    def is_due(self) -> bool:
        """Whether there is enough to be worth a call in the background."""
        state = self._workspace.state
        if is_backing_off(state):
            return False
        if sum(not p.failures for p in self.passages) >= self._workspace.settings.batch_turns:
            return True
        last = state.meta.get("reviewed_at")
        return not last or datetime.now(UTC) - datetime.fromisoformat(last) > _PAUSE

    def review(self) -> Iterator[Verdicts]:
        """Yield each call's verdicts. Half of a day's calls are left for the conversation."""
        workspace = self._workspace
        batches = in_batches(self.passages, self._prepare, lambda p: [(p, _unanswered(p))])
        while workspace.state.calls.totals(1).calls < workspace.settings.daily_calls / 2:
            if (verdicts := next(batches, None)) is None:
                return
            workspace.state.meta.set("reviewed_at", now())
            yield verdicts

    def _prepare(self, passages: list[Passage]) -> tuple[int, Callable[[], Verdicts]]:
        workspace, instructions = self._workspace, render("prompts/annotate.md")
        folders = shorten(self._repository.listing(), 600)
        room = room_for_brief(workspace, instructions, SCHEMA) - count_tokens(folders) - 100
        most = max(1, workspace.settings.window_tokens // 4 // _REPLY_TOKENS_EACH)
        lines: dict[str, str] = {}
        others: dict[str, str] = {}
        for passage in passages[:most]:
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
        request = Request(instructions, brief, SCHEMA)
        return len(lines), partial(self._ask, request, passages[: len(lines)], {*others, *lines})

    def _line(self, passage: Passage) -> str:
        note, state = passage.note, self._workspace.state
        line = f"[{passage.section.key}] {note.updated} {shorten(passage.section.text, 900)}"
        if note.id in self._drafts:
            turns = (state.messages.by_key(source.key) for source in state.sources.of(note.id)[:1])
            said = [turn.text for turn in turns if turn]
            line += f"\n  (picked by word rules, from: {shorten(''.join(said), 500)})"
        return line

    def _near(self, passage: Passage) -> list[Note]:
        note = passage.note
        flagged = [self._notes[name] for name in note.conflicts if name in self._notes]
        found = shortlist(self._workspace, passage.section.text, ("semantic",))
        # A pair is judged when its newer note is reviewed.
        older = [other for other in found if self._age(other) < self._age(note)]
        return flagged + older[:_NEIGHBOURS]

    def _age(self, note: Note) -> tuple[str, str, int, str]:
        """Return a key that sorts older notes first."""
        if known := self._memories.get(note.id):
            return note.updated, known.said or "", known.number, note.path
        return note.updated, "", 0, note.path

    def _ask(self, request: Request, passages: list[Passage], shown: set[str]) -> Verdicts:
        settings = self._workspace.settings
        with metered(self._workspace) as usage:
            answer = model_thinker(settings.thinker)(settings, request, usage)
            reply = read_reply(answer, ReviewReply)
        entries = {entry.id.strip("[] "): entry for entry in reply.notes}
        return [(p, self._annotation(p, entries.get(p.section.key), shown)) for p in passages]

    def _annotation(
        self, passage: Passage, entry: ReviewedNote | None, shown: set[str]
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


def _guide_passages(workspace: Workspace, known: dict[str, Annotation]) -> Iterator[Passage]:
    """Yield the unread lines of instruction files, as notes, so that they may be given guards."""
    project = workspace.project
    folder = project.folder("knowledge", "shared")
    for line in lines_for_every_agent(project):
        if (key := text_key(line)) in known:
            continue
        path = os.path.join(folder, f"{key}.md")
        if note := parse_note(line.encode(), path, place_of(project, path), 0):
            yield from (
                Passage(note, section, 0)
                for section in sections_of(note)[:1]
                if section.text == line
            )


def _unanswered(passage: Passage) -> Annotation:
    return Annotation(failures=passage.failures + 1)
