"""Changing whom a note reaches, and when, without changing what it says."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tiers.notes.guard import Guard
from tiers.notes.kinds import Scope, Verb
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.update import Updater
from tiers.system.errors import TiersError

_VERBS: dict[Scope, Verb] = {
    "shared": "shared",
    "local": "kept local",
    "user": "kept for all projects",
}


def moved_to(revision: Revision, note: Note, scope: Scope) -> Note:
    """Move knowledge or a lesson to a scope. A candidate becomes knowledge there."""
    _refuse_record(note)
    if note.status == "candidate":
        return Updater(revision).promote(note, "person", {}, scope)
    if note.scope == scope:
        return note
    fields: dict[str, object] = {"status": None}
    if note.origin == "mined" and scope == "shared":
        # What fails on this machine may work on a teammate's.
        fields |= Guard().front_matter()
    if note.tier == "reflexion":
        kind = "reflexion"
    else:
        kind = "knowledge"
    return revision.move(note, revision.project.folder(kind, scope), fields, _VERBS[scope])


def pinned(revision: Revision, note: Note, is_pinned: bool) -> Note:
    if note.pinned == is_pinned:
        return note
    note = revision.set_fields(
        _knowledge(revision, note), {"pinned": is_pinned or None, "pin": None}
    )
    revision.log(note, "pinned" if is_pinned else "unpinned")
    return note


def limited_to(revision: Revision, note: Note, globs: Sequence[str]) -> Note:
    """Give a note only with the files that some globs cover; with none, at every spawn again."""
    paths = tuple(filter(None, map(str.strip, globs)))
    if note.paths == paths:
        return note
    fields = {"paths": paths or None, "path": None, "globs": None}
    note = revision.set_fields(_knowledge(revision, note), fields)
    revision.log(note, "limited" if paths else "widened")
    return note


def tied_to(revision: Revision, note: Note, names: Sequence[str]) -> Note:
    """Make a note a decision about some symbols; with none, an ordinary note again."""
    symbols = tuple(filter(None, map(str.strip, names)))
    if note.symbols == symbols and note.is_decision == bool(symbols):
        return note
    fields = {"kind": "decision" if symbols else None, "symbols": symbols or None, "symbol": None}
    note = revision.set_fields(_knowledge(revision, note), fields)
    revision.log(note, "limited" if symbols else "widened")
    return note


def guarded(revision: Revision, note: Note, changes: Mapping[str, Any]) -> Note:
    """Replace some fields of a note's guard, which is then a person's. Blank items are left out."""
    _refuse_record(note)
    given: dict[str, Any] = {
        k: tuple(filter(None, v)) if isinstance(v, tuple) else v for k, v in changes.items()
    }
    guard = replace(note.guard, **given)
    if note.guard and not guard:
        guard = Guard()
    elif not guard.before and "before" in given and not given.keys() & {"needs", "needs_paths"}:
        guard = replace(guard, needs=(), needs_paths=())
    if problem := guard.problem():
        raise TiersError(f"Nothing was changed: {problem}.")
    if guard == note.guard:
        return note
    fields = guard.front_matter()
    changed = revision.set_fields(moved_to(revision, note, note.scope), fields)
    revision.change.record(note.id, "guarded" if guard else "disarmed", str(guard or note.guard))
    return changed


def _knowledge(revision: Revision, note: Note) -> Note:
    _refuse_record(note)
    if note.tier == "reflexion":
        raise TiersError(
            f"{note.id} is a lesson, which comes with its error; it has no pin or path."
        )
    return moved_to(revision, note, note.scope)


def _refuse_record(note: Note) -> None:
    if note.status == "record":
        raise TiersError(f"{note.id} is a record, which never loads; use `tiers remember` instead.")
