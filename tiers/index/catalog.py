"""Notes out of the index."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tiers.index.index import Index
from tiers.notes.guard import Guard
from tiers.notes.kinds import Tier
from tiers.notes.note import Note
from tiers.notes.scan import TIERS
from tiers.system.errors import TiersError
from tiers.system.files import stamp_of
from tiers.text.terms import terms
from tiers.text.width import shorten


@dataclass(frozen=True)
class GuardedNote:
    """A note's own guard, or one that a model gave to the part of it that is `text`."""

    note: Note
    guard: Guard
    text: str


def all_notes(index: Index, *tiers: Tier) -> list[Note]:
    return [note for tier in tiers or TIERS for note in each_note(index, tier)]


def each_note(index: Index, tier: Tier) -> Iterator[Note]:
    query = "SELECT data FROM notes WHERE tier = ? AND data IS NOT NULL ORDER BY path"
    return (to_note(data) for (data,) in index.db.execute(query, (tier,)))


def note_by_id(index: Index, note_id: str) -> Note | None:
    row = index.db.execute("SELECT data FROM notes WHERE id = ?", (note_id,)).fetchone()
    if row:
        return to_note(row[0])
    return None


def find_note(index: Index, prefix: str) -> Note:
    """The note with this id, or the only one whose id starts so or that has these words."""
    words = prefix
    prefix = prefix.strip("[]").partition("/")[0]
    if note := note_by_id(index, prefix):
        return note
    matching = sorted(name for name in live_ids(index) if prefix and name.startswith(prefix))
    if len(matching) == 1:
        return find_note(index, matching[0])
    if matching:
        raise TiersError(f"`{prefix}` starts {', '.join(matching[:5])}; give more of the id.")
    # What looks like an id is never read as words, which might name some other note.
    if not re.fullmatch(r"[0-9a-f]*\d[0-9a-f]*|[0-9a-f]{8}", prefix) and (
        note := _note_saying(index, words)
    ):
        return note
    raise TiersError(f"No memory has the id or the words `{words}`; `tiers list` shows the ids.")


def _note_saying(index: Index, words: str) -> Note | None:
    wanted = set(terms(words))
    rows = index.db.execute("SELECT id, terms FROM sections")
    ids = dict.fromkeys(name for name, own in rows if wanted and wanted <= set(own.split()))
    notes = [note for name in ids if (note := note_by_id(index, name))]
    # A record repeats much that was said, so it is meant only if nothing else fits.
    notes = [note for note in notes if note.status != "record"] or notes
    if len(notes) > 1:
        # The whole of one note's text or title names it, even if another note says more.
        whole = words.strip(". ")
        notes = [n for n in notes if whole in (n.text.strip(". "), n.title.strip(". "))] or notes
    if len(notes) > 1:
        listed = "".join(f"\n  {note.id}  {shorten(note.title, 80)}" for note in notes[:8])
        raise TiersError(f"`{words}` fits {len(notes)} notes; give an id or more words.{listed}")
    return next(iter(notes), None)


def file_warnings(index: Index) -> list[tuple[str, str]]:
    rows = index.db.execute("SELECT path, warnings FROM notes WHERE warnings != '' ORDER BY path")
    found = [(path, cause) for path, causes in rows for cause in causes.split("\n")]
    return found + [pair for tier in TIERS for pair in index.get(f"refused:{tier}") or []]


def section_note(index: Index, row: int) -> Note:
    query = "SELECT data FROM notes WHERE row = (SELECT note FROM sections WHERE row = ?)"
    return to_note(index.db.execute(query, (row,)).fetchone()[0])


# Learning meets the same neighbours again and again.
@lru_cache(maxsize=1024)
def to_note(data: str) -> Note:
    stored: dict[str, Any] = json.loads(data)
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    fields["guard"] = Guard.stored(fields["guard"])
    return Note(**fields)


def live_ids(index: Index) -> set[str]:
    return {name for (name,) in index.db.execute("SELECT id FROM notes WHERE id IS NOT NULL")}


def ids_mentioning(index: Index, text: str) -> list[str]:
    query = "SELECT id FROM notes WHERE id IS NOT NULL AND instr(data, ?)"
    return [name for (name,) in index.db.execute(query, (text,))]


def unprepared_lessons(index: Index) -> dict[int, Note]:
    """Return the lessons that are not yet in the form for matching, by their row."""
    rows = index.db.execute(
        "SELECT row, data FROM notes WHERE tier = 'reflexion' AND data IS NOT NULL "
        "AND row NOT IN (SELECT note FROM signatures)"
    )
    return {row: to_note(data) for row, data in rows}


def guarded_notes(index: Index) -> list[GuardedNote]:
    rows = index.db.execute("SELECT data, guard, text FROM guards JOIN notes ON row = note")
    return [
        GuardedNote(to_note(data), Guard.stored(json.loads(guard)), text)
        for data, guard, text in rows
    ]


def stamps_of_guarded(index: Index) -> dict[str, int]:
    """Return the files that hold guards, as they were when they were read."""
    query = "SELECT path, stamp FROM notes WHERE row IN (SELECT note FROM guards)"
    # A second file with one id has no stamp of its own in the index.
    return {path: stamp or stamp_of(path) for path, stamp in index.db.execute(query)}


def overriding_notes(index: Index) -> list[Note]:
    query = "SELECT data FROM notes WHERE is_overriding"
    return [to_note(data) for (data,) in index.db.execute(query)]


def overridden_passages(index: Index) -> dict[str, dict[str, str]]:
    """Return what is left of each passage that is overridden, by its note's id and its text."""
    found: dict[str, dict[str, str]] = {}
    query = "SELECT id, text, given FROM sections WHERE given IS NOT NULL"
    for name, text, given in index.db.execute(query):
        found.setdefault(name, {})[text] = given
    return found
