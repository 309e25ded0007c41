"""Remembering and forgetting because someone asked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tiers.hosts.reader import current_session
from tiers.notes.compose import is_set
from tiers.notes.guard import Guard
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.redaction.redact import MASK, redact
from tiers.revision import Fields, revising
from tiers.semantic.moves import guarded, limited_to, moved_to, pinned, tied_to
from tiers.semantic.operation import Operation, decision_fields
from tiers.semantic.update import Applied, Updater
from tiers.state.annotations import Annotation
from tiers.state.changes import Step
from tiers.state.sources import command_source
from tiers.system import limits
from tiers.system.errors import TiersError
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.workspace import Workspace


def remember(
    workspace: Workspace,
    text: str,
    scope: Scope = "local",
    fields: Fields | None = None,
    guard: Guard | None = None,
    symbols: Sequence[str] = (),
) -> Applied:
    if symbols:
        branch = workspace.project.branch() if scope == "local" else ""
        fields = {**(fields or {}), **decision_fields(symbols, branch)}
    with revising(workspace, "remember") as revision:
        applied = Updater(revision).apply(commanded(text, scope, fields or {}, guard or Guard()))
    assert applied
    return applied


def commanded(text: str, scope: Scope, fields: Fields, guard: Guard) -> Operation:
    """Return the operation that `tiers remember` asks for."""
    if len(text) > limits.STATEMENT_CHARS:
        raise TiersError(
            f"The text is over {limits.STATEMENT_CHARS:,} characters; save it as a file in the "
            "store's knowledge folder instead."
        )
    text = redact(clean(text)).strip()
    if not text.replace(MASK, "").strip():
        raise TiersError("There is nothing to remember; give some text, other than a secret.")
    return Operation(
        text,
        author="person",
        sources=(command_source(text, current_session()),),
        scope=scope,
        fields={key: value for key, value in fields.items() if is_set(value)},
        annotation=Annotation(guard=guard),
    )


def forget(workspace: Workspace, prefixes: list[str], dry_run: bool = False) -> list[Note]:
    with revising(workspace, "forget", dry_run) as revision:
        notes = list({note.id: note for note in map(workspace.find, prefixes)}.values())
        for note in notes:
            revision.retire(note, "rejected", "forgot")
    return notes


def edit(workspace: Workspace, note: Note, data: bytes) -> Note:
    """Save what a person made of a note in their editor, unless the file changed meanwhile."""
    decoded = decode(data)
    with revising(workspace, "edit") as revision:
        safe = redact(decoded.text)
        edited = revision.rewrite(note, data if safe == decoded.text else decoded.encode(safe))
        revision.log(edited, "edited")
    return edited


def adjust(
    workspace: Workspace,
    name: str,
    scope: Scope | None,
    is_pinned: bool | None,
    paths: Sequence[str] | None,
    symbols: Sequence[str] | None = None,
    guard: Mapping[str, Any] | None = None,
) -> tuple[Note, list[Step]]:
    """Change a note's scope, pin, paths, symbols or guard, where each is given, as one change."""
    with revising(workspace, "edit") as revision:
        note = workspace.find(name)
        if is_pinned is not None:
            note = pinned(revision, note, is_pinned)
        if paths is not None:
            note = limited_to(revision, note, paths)
        if symbols is not None:
            note = tied_to(revision, note, symbols)
        if guard:
            note = guarded(revision, note, guard)
        if scope:
            note = moved_to(revision, note, scope)
    return note, revision.change.steps
