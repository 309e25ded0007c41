"""Fitting a statement into memory: ADD, UPDATE, DELETE or NOOP."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from datetime import date

from tiers.learning.claim import claim_of
from tiers.learning.compare import Relation
from tiers.learning.neighbours import Match, Neighbours
from tiers.learning.operations import Operation, comparable
from tiers.learning.outright import stands_alone
from tiers.learning.revision import Revision
from tiers.learning.trust import INFERRED, MENTIONED, STATED, Statement, judge
from tiers.store.files import CANDIDATES
from tiers.store.note import Note
from tiers.store.sources import add_source
from tiers.store.state import get_meta
from tiers.store.values import DEFAULT_IMPORTANCE

_DECISIVE = (Relation.REPLACES, Relation.RETRACTS)
_BY_OP = {"NOOP": Relation.SAME, "UPDATE": Relation.REPLACES, "DELETE": Relation.RETRACTS}


@dataclass(frozen=True)
class Outcome:
    """`replaced` are now retired. `overrides` stay, since they are shared or written by hand."""

    op: str
    note: Note
    conflicts: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()


class Updater:
    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self.neighbours = Neighbours(revision)

    def apply(self, operation: Operation, by_model: bool) -> Outcome | None:
        statement = judge(self.revision.state, operation, by_model)
        matches = self.neighbours.of(statement.text)
        if target := self.revision.get(operation.target):
            matches = _as_directed(operation, target, matches)
        if by_model and operation.op == "ADD":
            matches += self._drafts(operation, matches)
        corrects = any(m.relation in _DECISIVE and m.note.status == "active" for m in matches)
        if corrects and self._is_correction(statement, operation, by_model):
            statement = replace(statement, origin=STATED)
        elif operation.op != "ADD" and not target:
            return None
        return self.save(statement, matches)

    def save(self, statement: Statement, matches: list[Match] | None = None) -> Outcome | None:
        """None means that the statement was rejected before, or has since been superseded."""
        matches = self.neighbours.of(statement.text) if matches is None else matches
        outdated = [m for m in matches if m.relation in _DECISIVE]
        if any(self._is_newer(match.note, statement) for match in outdated):
            return None
        same = next((m.note for m in matches if m.relation is Relation.SAME), None)
        if same and not (statement.origin == STATED and _is_overridden(same, outdated)):
            return self._repeat(same, statement)
        if not statement.is_explicit and self.neighbours.was_rejected(statement.text):
            return None
        if same:
            return self._reinstate(same, statement, outdated)
        return self._add(statement, matches)

    def promote(self, note: Note, fields: dict[str, object], scope: str = "local") -> Note:
        """Make a candidate knowledge, which may supersede what it contradicts."""
        others = [m for m in self.neighbours.of(note.text) if m.note.id != note.id]
        outdated = [m for m in others if m.relation is Relation.REPLACES]
        ours, theirs = self._split(outdated, scope)
        unsure = [m.note.id for m in others if m.note.status == "active" and m not in outdated]
        links = {"overrides": [n.id for n in theirs] or None, "conflicts": unsure[:3] or None}
        folder = self.revision.project.folder("knowledge", scope)
        promoted = self.revision.move(note, folder, fields | links, "promoted")
        for old in ours:
            self.revision.retire(old, "superseded", "superseded", promoted)
        return promoted

    def _drafts(self, operation: Operation, matches: list[Match]) -> list[Match]:
        """What the offline thinker made of the same words, which a model's wording replaces."""
        rows = self.revision.state.execute(
            "SELECT memory, quote FROM sources WHERE key = ? AND change != ? "
            "AND (SELECT count(*) FROM sources AS own WHERE own.memory = sources.memory) = 1",
            (operation.turn.key, self.revision.change.id),
        )
        mine = comparable(operation.quote)
        alike = (
            name
            for name, quote in rows.fetchall()
            if mine in comparable(quote) or comparable(quote) in mine
        )
        repeated = {match.note.id for match in matches if match.relation is Relation.SAME}
        notes = filter(None, map(self.revision.get, alike))
        return [
            Match(n, n.text, Relation.REPLACES)
            for n in notes
            if n.id not in repeated and n.scope == "local"
        ]

    def _repeat(self, note: Note, statement: Statement) -> Outcome:
        revision = self.revision
        if statement.origin == INFERRED:
            return Outcome("NOOP", note)
        revision.reinforce(note, statement.source)
        extra = dict(statement.fields)
        if float(str(extra.get("importance", 1))) <= note.importance:
            extra.pop("importance", None)
        if note.status == "candidate" and statement.origin == STATED:
            if statement.is_explicit or not revision.was_undone(note, "promoted"):
                note = self.promote(note, {"origin": STATED, **extra}, statement.scope)
        elif statement.is_explicit and note.scope == "local" and statement.scope != "local":
            folder = revision.project.folder("knowledge", statement.scope)
            note = revision.move(
                note, folder, extra, "shared" if statement.scope == "shared" else "moved"
            )
        elif extra and note.origin and note.scope == statement.scope:
            note = revision.set_fields(note, extra)
        return Outcome("NOOP", note)

    def _reinstate(self, note: Note, statement: Statement, outdated: list[Match]) -> Outcome:
        """The user went back to what a shared note says, so its local override goes."""
        ours, _ = self._split(outdated, statement.scope)
        self.revision.reinforce(note, statement.source)
        for old in ours:
            self.revision.retire(old, "superseded", "superseded", note)
        return Outcome("UPDATE", note, replaced=tuple(old.id for old in ours))

    def _add(self, statement: Statement, matches: list[Match]) -> Outcome:
        revision, is_stated = self.revision, statement.origin == STATED
        outdated = [m for m in matches if m.relation in _DECISIVE]
        if not is_stated:
            # A passing remark displaces only other passing remarks.
            outdated = [
                m
                for m in outdated
                if m.note.status == "candidate" and statement.origin == MENTIONED
            ]
        ours, theirs = self._split(outdated, statement.scope)
        is_retraction = bool(outdated) and all(m.relation is Relation.RETRACTS for m in outdated)
        op = "DELETE" if is_retraction else "UPDATE" if outdated else "ADD"
        if is_retraction and not theirs and any(note.status == "active" for note in ours):
            for old in ours:
                add_source(revision.state, old.id, statement.source, revision.change.id)
                revision.retire(old, "retracted", "retracted")
            return Outcome(op, ours[0], replaced=tuple(old.id for old in ours))
        unsure = [m.note.id for m in matches if m not in outdated and m.note.status == "active"]
        conflicts = tuple(dict.fromkeys(unsure))[:3]
        overrides = tuple(note.id for note in theirs)
        note = self._create(statement, overrides, conflicts, ours)
        for old in ours:
            revision.retire(old, "superseded", "superseded", note)
        return Outcome(op, note, conflicts, tuple(old.id for old in ours), overrides)

    def _create(
        self,
        statement: Statement,
        overrides: tuple[str, ...],
        conflicts: tuple[str, ...],
        old: list[Note],
    ) -> Note:
        project, is_stated = self.revision.project, statement.origin == STATED
        folder = os.path.join(project.local_store, *CANDIDATES.split("/"))
        is_quote_news = comparable(statement.quote).strip(".") != comparable(statement.text).strip(
            "."
        )
        fields = {
            "created": date.fromisoformat(statement.source.at[:10]),
            "origin": statement.origin,
            "quote": statement.quote if is_quote_news else "",
            "related": statement.related,
            "overrides": overrides,
            "conflicts": conflicts,
            **(_inherited(old[0]) if old else {}),
            **dict(statement.fields),
        }
        return self.revision.create(
            project.folder("knowledge", statement.scope) if is_stated else folder,
            statement.text,
            fields,
            statement.text,
            "learned" if is_stated else "noted",
            statement.source,
        )

    def _split(self, outdated: list[Match], scope: str) -> tuple[list[Note], list[Note]]:
        """The notes that Tiers may retire by itself, and those it may only override."""
        notes = {match.note.id: match.note for match in outdated}.values()
        ours = [
            note
            for note in notes
            if self.revision.is_ours(note)
            and note.scope in ("local", scope)
            and "\n" not in note.text
        ]
        return ours, [note for note in notes if note not in ours and note.status == "active"]

    def _is_newer(self, note: Note, statement: Statement) -> bool:
        said = self.revision.state.execute("SELECT said FROM memories WHERE id = ?", (note.id,))
        latest = (said.fetchone() or [None])[0] or ""
        return (
            not statement.is_explicit and note.status == "active" and latest > statement.source.at
        )

    def _is_correction(self, statement: Statement, operation: Operation, by_model: bool) -> bool:
        if statement.origin == INFERRED or operation.turn.at <= get_meta(
            self.revision.state, "lost_at"
        ):
            return False
        claim = claim_of(statement.text)
        is_marked = claim.withdraws or claim.changes or operation.op == "UPDATE"
        return by_model or (is_marked and stands_alone(statement.text))


def _as_directed(operation: Operation, target: Note, matches: list[Match]) -> list[Match]:
    """Take a model's word for how a statement stands to its target, unless that loses a change."""
    seen = next((match for match in matches if match.note.id == target.id), None)
    if operation.op == "NOOP" and seen and seen.relation in _DECISIVE:
        return matches
    others = [match for match in matches if match.note.id != target.id]
    return [Match(target, target.text, _BY_OP[operation.op]), *others]


def _is_overridden(note: Note, outdated: list[Match]) -> bool:
    return any(note.id in match.note.overrides for match in outdated)


def _inherited(old: Note) -> dict[str, object]:
    importance = old.importance if old.importance != DEFAULT_IMPORTANCE else None
    scoping = {"tags": old.tags, "agents": old.agents, "paths": old.paths}
    return {"importance": importance, "pinned": old.pinned, **scoping}
