"""Saying why something was not done: to the user, and to the model or agent that asked for it."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import Final

from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.operation import RETRACTION, Operation
from tiers.text.width import shorten

DECLINED: Final = "declined"
# What was said longer ago than this is from a backlog, and waits for `optimize` without a word.
_RECENT = timedelta(days=1)


def weakens(note: Note) -> str:
    how = "pinned" if note.pinned else "guarded"
    return f"it would weaken a {how} note ({note.id}), which only the user may do"


def held_back(note: Note) -> str:
    """Return why a candidate has no effect, and how to give it one."""
    reason = note.details.get("held", "it is only a candidate")
    command = f"tiers edit {note.id} --local"
    if note.origin == RETRACTION:
        return f"“{shorten(note.was[0], 120)}” was not taken back: {reason} (confirm: {command})"
    return f"“{shorten(note.text, 120)}” does not load: {reason} (load it: {command})"


def tell_held(revision: Revision, note: Note, operation: Operation | None = None) -> None:
    if not operation or datetime.now(UTC) - datetime.fromisoformat(operation.last_said) < _RECENT:
        revision.for_user.append(held_back(note))


def tell_passed_over(revision: Revision, text: str) -> None:
    revision.for_user.append(
        f"“{shorten(text, 120)}” was not learned, because you removed it before. "
        "To bring it back, say it again after “remember:”"
    )


def decline(revision: Revision, note: Note, reason: str) -> None:
    """Record why a change to a note was not made. The next brief shows it beside the note."""
    revision.change.record(note.id, DECLINED, reason)
