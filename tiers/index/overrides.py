"""What is left of notes once the statements that newer ones override are taken out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from tiers.index.catalog import note_by_id, overriding_notes
from tiers.index.index import Index
from tiers.language.meaning import claim_of
from tiers.language.relation import overlap, relate
from tiers.notes.compose import with_passage
from tiers.notes.note import Note
from tiers.text.markdown import statements_in

_SECTIONS_OF = "SELECT row, text FROM sections WHERE note = (SELECT row FROM notes WHERE id = ?)"


def closest_statement(note: Note, text: str) -> str:
    """Return the statement of a note that a text bears on most."""
    claim = claim_of(text)
    statements = note.statements or [note.text]
    return min(statements, key=lambda s: (relate(s, text).value, -overlap(claim, claim_of(s))))


def named_statements(newer: Note, older: Note) -> list[str]:
    """Return the statements that a note is to override. One that was since reworded is not."""
    if not newer.was:
        return [closest_statement(older, newer.text)]
    return [s for s in older.statements or [older.text] if " ".join(s.split()) in newer.was]


def overridden_by(newer: Note, older: Note) -> list[str]:
    """Return the statements that do not load because of a note."""
    is_named = older.id in newer.overrides and newer.id not in older.overrides
    is_in_force = newer.status == "active" and is_named
    if not is_in_force or (older.is_protected and not newer.overrides_protected):
        return []
    return named_statements(newer, older)


def all_overridden(
    notes: Iterable[Note], by_id: Callable[[str], Note | None]
) -> dict[str, list[str]]:
    """Return the statements that some notes override, by the id of the note that has them."""
    found = defaultdict[str, list[str]](list)
    for newer in notes:
        for older in filter(None, map(by_id, newer.overrides)):
            found[older.id] += overridden_by(newer, older)
    return {name: statements for name, statements in found.items() if statements}


def overridden_in(index: Index) -> dict[str, list[str]]:
    return all_overridden(overriding_notes(index), partial(note_by_id, index))


def in_force(note: Note, passage: str, overridden: list[str]) -> str:
    """Return a passage of a note without some statements, or nothing if it has no others."""
    if overridden and note.is_one_statement:
        return ""
    left = passage
    for statement in overridden:
        if (shorter := with_passage(left, statement, "")) is not None:
            left = shorter.strip()
    return left if left == passage or statements_in(left) or "```" in left else ""


def apply_overrides(index: Index) -> None:
    """Work out what agents are `given` of each section of knowledge."""
    index.db.execute("UPDATE sections SET given = NULL WHERE given IS NOT NULL")
    for name, statements in overridden_in(index).items():
        note = note_by_id(index, name)
        for row, text in index.db.execute(_SECTIONS_OF, (name,)).fetchall():
            if note and (given := in_force(note, text, statements)) != text:
                index.db.execute("UPDATE sections SET given = ? WHERE row = ?", (given, row))
