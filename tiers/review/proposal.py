"""A change that waits for a person's approval."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.text.digests import short_digest


@dataclass(frozen=True)
class Proposal:
    """`act` is given the `text`, which the person may have edited first. Previews run it too.

    A rejection is remembered by `kind` and `subject`, so they must be the same at each run. `cites`
    are the ids of the notes concerned, and `outside_store` is for an edit to a file of the team's.

    A question is a proposal that Tiers cannot recommend either way, so `--yes` leaves it.
    `note` is the id of a note of the user's own, which they may also keep, limit or delete.
    `retires` is the id of a note that it takes away, in whole or in part.
    `weight` is how much more this matters than others of its kind, from 0 to about 5.
    """

    kind: str
    subject: str
    title: str
    evidence: tuple[str, ...]
    risk: str
    act: Callable[[Revision, str], None]
    text: str = ""
    cites: tuple[str, ...] = ()
    is_question: bool = False
    outside_store: bool = False
    note: str = ""
    retires: str = ""
    is_lesson: bool = False
    weight: float = 0

    @property
    def is_safe(self) -> bool:
        """Whether it may be accepted along with all the others, unread."""
        return not (self.is_question or self.outside_store)

    @property
    def id(self) -> str:
        return short_digest(f"{self.kind} {self.subject}")[:6]


def reworded(revision: Revision, note: Note, text: str) -> Note:
    if text and text != note.text:
        return revision.replace_text(note, note.text, text)
    return note
