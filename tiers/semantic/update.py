"""Fitting an operation into memory: ADD, UPDATE, DELETE or NOOP. Every author's comes this way."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tiers.language.meaning import claim_of
from tiers.language.relation import Relation
from tiers.language.rule_patterns import stands_alone
from tiers.language.wording import comparable
from tiers.notes.folders import candidates_folder
from tiers.notes.guard import Guard
from tiers.notes.kinds import Op, Scope, Verb
from tiers.notes.note import Note
from tiers.notes.values import CRITICAL_IMPORTANCE
from tiers.revision import Revision
from tiers.semantic import notices
from tiers.semantic.bearing import Bearing, bearing_of
from tiers.semantic.displace import (
    Displaced,
    Statement,
    displace,
    links_to,
    named_by,
    overridden_because_of,
    protected_among,
)
from tiers.semantic.neighbours import Neighbours
from tiers.semantic.operation import HABIT, INFERRED, PEOPLE, RETRACTION, STATED, Author, Operation
from tiers.semantic.policy import Permission, decide, guard_with
from tiers.state.user_history import purged_prints
from tiers.system.clock import is_later

_MOST_CONFLICTS = 3


@dataclass(frozen=True)
class Applied:
    """What an operation came to.

    `replaced` are now retired. `overrides` stop loading, but their files are not Tiers' own.
    """

    op: Op
    note: Note
    conflicts: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()


class Updater:
    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self.neighbours = Neighbours(revision)

    def apply(self, operation: Operation, shown: Collection[str] = ()) -> Applied | None:
        """Return None if it changes nothing, was rejected before, or has since been superseded."""
        found = bearing_of(self.neighbours, operation, shown)
        if not found or any(self._is_newer(old.note, operation) for old in found.outdated):
            return None
        loaded = [old for old in found.outdated if old.note.status == "active"]
        if loaded and self._is_correction(operation):
            operation = replace(operation, origin=STATED, held="")
        elif operation.op != "ADD" and not operation.target:
            return None
        if operation.origin != STATED:
            # A passing remark displaces only other passing remarks, and an inference nothing.
            found.unsure += [old.note for old in loaded]
            found.outdated = [
                old for old in found.outdated if old not in loaded and operation.origin != INFERRED
            ]
            found.is_retraction &= operation.op == "DELETE"
            if named := [old for old in loaded if old.note.id == operation.target]:
                return self._hold(operation, found, named)
        successor = "" if found.is_retraction else operation.text
        if protected := protected_among(self.revision, found.outdated, operation.author, successor):
            return self._hold(replace(operation, held=notices.weakens(protected[0])), found, loaded)
        if found.is_retraction:
            return self._retract(operation, found.outdated)
        if not found.same and self._stays_forgotten(operation):
            return None
        return self._keep(operation, found)

    def promote(
        self, note: Note, author: Author, fields: Mapping[str, object], scope: Scope = "local"
    ) -> Note:
        """Make a candidate knowledge, unless that takes a person's word and this is not one."""
        revision, is_retraction = self.revision, note.origin == RETRACTION
        others = [] if is_retraction else self.neighbours.of(note.text)
        others = [m for m in others if m.note.id not in (note.id, *note.overrides)]
        replaced = [m for m in others if m.relation is Relation.REPLACES]
        outdated = named_by(revision, note) + [Statement(m.note, m.statement) for m in replaced]
        if protected := protected_among(
            revision, outdated, author, "" if is_retraction else note.text
        ):
            held = {"held": notices.weakens(protected[0]), **links_to(outdated, is_in_force=False)}
            if note.details.get("held") != held["held"]:
                notices.tell_held(revision, note := revision.set_fields(note, held))
            return note
        unsure = [m.note.id for m in others if m.note.status == "active" and m not in replaced]
        fields = {**fields, **links_to([]), "held": None}
        fields["conflicts"] = unsure[:_MOST_CONFLICTS] or None
        folder = revision.project.folder("knowledge", scope)
        note = revision.move(note, folder, fields, "confirmed" if is_retraction else "promoted")
        note = self.put_in_place_of(note, outdated, author).note
        self._announce_guard(note)
        return note

    def put_in_place_of(self, note: Note, outdated: Sequence[Statement], author: Author) -> Applied:
        """Have a note take the place of some statements, or if it is a retraction, end them."""
        revision = self.revision
        done = displace(revision, outdated, author, None if note.origin == RETRACTION else note)
        note = revision.get(note.id) or note
        overridden = overridden_because_of(revision, note) + done.overridden
        is_writable = note.scope != "shared" or author in PEOPLE
        if note.origin == RETRACTION and not overridden:
            revision.retire(note, "superseded", "settled")
        elif note.origin and is_writable and not revision.workspace.is_read_only(note):
            if overridden or note.overrides:
                note = revision.set_fields(note, links_to(overridden))
        elif done.overridden:
            self._mark_retracted(note.text, done.overridden, {})
        return self._applied("UPDATE" if outdated else "ADD", note, done)

    def _keep(self, operation: Operation, found: Bearing) -> Applied:
        conflicts: tuple[str, ...] = ()
        if found.same:
            note = self._repeat(found.same, operation)
        else:
            unsure = dict.fromkeys(note.id for note in found.unsure if note.status == "active")
            conflicts = tuple(unsure)[:_MOST_CONFLICTS]
            note = self._create(operation, {"conflicts": conflicts})
        for draft in found.drafts:
            if draft.id != note.id and self.revision.get(draft.id):
                self.revision.absorb(note, draft)
        applied = Applied("NOOP" if found.same else "ADD", note)
        if found.outdated and (operation.origin == STATED or not found.same):
            applied = self.put_in_place_of(note, found.outdated, operation.author)
        if not found.same:
            self._announce_guard(applied.note)
        return replace(applied, conflicts=conflicts)

    def _retract(self, operation: Operation, outdated: list[Statement]) -> Applied | None:
        revision = self.revision
        done = displace(revision, outdated, operation.author, None)
        for note in done.replaced:
            revision.state.sources.add(note.id, operation.source, revision.change.id)
        if done.overridden:
            words = operation.source.quote or operation.text
            marker = self._mark_retracted(words, done.overridden, _dated(operation), operation)
            return self._applied("DELETE", marker, done)
        return self._applied("DELETE", done.replaced[0], done) if done.replaced else None

    def _mark_retracted(
        self,
        words: str,
        statements: list[Statement],
        fields: Mapping[str, object],
        operation: Operation | None = None,
    ) -> Note:
        """Write the local note that keeps statements from loading. It never loads itself."""
        folder = self.revision.project.folder("knowledge", "local")
        fields = {**fields, "origin": RETRACTION, **links_to(statements)}
        source = operation.source if operation else None
        return self.revision.create(folder, words, fields, words, "took back", source)

    def _hold(self, operation: Operation, found: Bearing, outdated: list[Statement]) -> Applied:
        """Keep a change as a candidate, for a person to confirm."""
        links = links_to(outdated, is_in_force=False)
        same = found.same if found.same and found.same.status == "candidate" else None
        if found.is_retraction:
            words = operation.source.quote or operation.text
            operation = replace(operation, text=words, origin=RETRACTION)
            same = self.neighbours.doubt_about(outdated[0].note)
        if not same:
            return Applied("ADD", self._create(operation, links, is_held=True))
        self._reinforce(same, operation)
        note = self.revision.set_fields(same, {"held": operation.held or None, **links})
        notices.tell_held(self.revision, note, operation)
        return Applied("NOOP", note)

    def _repeat(self, note: Note, operation: Operation) -> Note:
        revision, origin = self.revision, operation.origin
        if origin == INFERRED:
            return note
        self._reinforce(note, operation)
        note = self._with_guard(note, operation.annotation.guard, operation.author)
        extra = dict(operation.fields) if operation.is_by_person else {}
        extra.pop("branch", None)
        if float(str(extra.get("importance", 1))) <= note.importance:
            extra.pop("importance", None)
        if note.status == "candidate" and origin == STATED:
            if operation.is_by_person or not revision.was_undone(note, "promoted"):
                fields = {"origin": STATED, **extra}
                return self.promote(note, operation.author, fields, operation.scope)
        elif note.status == "candidate" and origin == HABIT != note.origin:
            return revision.set_fields(note, {"origin": HABIT})
        elif operation.is_by_person and note.scope == "local" and operation.scope != "local":
            folder = revision.project.folder("knowledge", operation.scope)
            return revision.move(
                note, folder, extra, "shared" if operation.scope == "shared" else "moved"
            )
        elif extra and note.origin and note.scope == operation.scope:
            return revision.set_fields(note, extra)
        return note

    def _with_guard(self, note: Note, added: Guard, author: Author) -> Note:
        """Add to a note's guard what an author may, and record what they may not."""
        revision, asked = self.revision, note.guard.joined(added)
        if asked == note.guard:
            return note
        is_theirs = decide(revision.workspace, note, "person") is not Permission.CHANGE
        if author != "person" and (is_theirs or guard_with(note, added, author) != asked):
            notices.decline(revision, note, "only a person can change its guard in that way")
            return note
        is_learned = author != "person" and not note.has_persons_guard
        note = revision.set_fields(note, asked.front_matter(is_learned))
        revision.change.record(note.id, "guarded", str(added))
        return note

    def _create(
        self, operation: Operation, more: Mapping[str, object], is_held: bool = False
    ) -> Note:
        revision, said = self.revision, operation.annotation
        folder = candidates_folder(revision.project)
        verb: Verb = "noted"
        if operation.origin == STATED and not is_held:
            folder, verb = revision.project.folder("knowledge", operation.scope), "learned"
        quote = "" if operation.is_by_person else operation.source.quote
        is_verbatim = comparable(quote).strip(".") == comparable(operation.text).strip(".")
        fields = {
            **_dated(operation),
            "origin": operation.origin,
            "quote": "" if is_verbatim else quote,
            "held": operation.held,
            "importance": said.importance,
            # What prevents harm must load wherever the agent is working.
            "paths": said.paths if (said.importance or 0) < CRITICAL_IMPORTANCE else (),
            "triggers": said.triggers,
            **said.guard.front_matter(is_learned=not operation.is_by_person),
            **more,
            **operation.fields,
        }
        note = revision.create(
            folder, operation.text, fields, operation.text, verb, operation.source
        )
        for source in operation.sources[1:]:
            revision.reinforce(note, source)
        if operation.author == "rules" and not (operation.is_requested or is_held):
            revision.state.drafts.add(note.id)
        if operation.held:
            notices.tell_held(revision, note, operation)
        return note

    def _reinforce(self, note: Note, operation: Operation) -> None:
        for source in operation.sources:
            self.revision.reinforce(note, source)
        if operation.author != "rules":
            self.revision.state.drafts.confirm(note.id)

    def _announce_guard(self, note: Note) -> None:
        if note.guard and note.status == "active":
            self.revision.change.record(note.id, "guarded", str(note.guard))

    def _applied(self, op: Op, note: Note, done: Displaced) -> Applied:
        for old in done.overridden:
            self.revision.change.record(old.note.id, "overridden", old.text)
        overrides = tuple(dict.fromkeys(old.note.id for old in done.overridden))
        return Applied(op, note, (), tuple(old.id for old in done.replaced), overrides)

    def _is_correction(self, operation: Operation) -> bool:
        """Correcting what is known counts as stating it outright."""
        is_reread = operation.source.at <= self.revision.state.meta.get("lost_at")
        if operation.origin == INFERRED or is_reread:
            return False
        if operation.author != "rules":
            return operation.op != "ADD" or operation.origin != HABIT
        claim = claim_of(operation.text)
        return (claim.withdraws or claim.changes) and stands_alone(operation.text)

    def _is_newer(self, note: Note, operation: Operation) -> bool:
        known = self.revision.workspace.memory(note.id)
        if operation.is_by_person or note.status != "active" or not known:
            return False
        return is_later(known.said or "", operation.last_said)

    def _stays_forgotten(self, operation: Operation) -> bool:
        """Whether the user removed this before and has not asked for it back. They are told."""
        if operation.is_by_person:
            return False
        if operation.scope == "user" and not operation.is_requested:
            purged = purged_prints()
            if purged.are_in(operation.text) or purged.are_in(operation.source.quote):
                return True
        if not (old := self.neighbours.forgotten_like(operation.text)):
            return False
        is_said_since = not self.revision.was_learned_from(old, operation.source)
        if operation.is_requested and is_said_since:
            self.revision.allow_relearning(old)
            del self.neighbours.forgotten[old]
            return False
        if operation.origin == STATED and is_said_since:
            notices.tell_passed_over(self.revision, operation.text)
        return True


def _dated(operation: Operation) -> dict[str, object]:
    return {"created": date.fromisoformat(operation.source.at[:10])}
