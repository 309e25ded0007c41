"""Keeping in the index where the code of each decision is, so that hooks need only look it up."""

from __future__ import annotations

from tiers.code.places import Place, places_of, symbols_now
from tiers.index.catalog import each_note
from tiers.index.index import Index
from tiers.index.indexer import subject_of, transaction_on
from tiers.index.knowledge import git_stamp, placed_files
from tiers.index.refresh import refresh
from tiers.notes.note import Note
from tiers.system.clock import now
from tiers.system.files import stamps


def place_decisions(index: Index, is_forced: bool = False) -> None:
    """Look for their code, if they, git's index or a file that held it has changed this hour."""
    refresh(index, "semantic")
    if not is_forced and all(index.get(key) == value for key, value in _inputs(index).items()):
        return
    decisions = [note for note in each_note(index, "semantic") if note.is_decision]
    places = places_of(index.project, decisions)
    subjects = [(subject_of(note, own), note.id) for note, own in symbols_now(decisions, places)]
    with transaction_on(index):
        index.db.execute("DELETE FROM places")
        index.db.executemany("INSERT INTO places VALUES (?, ?, ?)", places)
        index.db.executemany("UPDATE sections SET subject = ? WHERE id = ?", subjects)
        for key, value in _inputs(index).items():
            index.put(key, value)


def present_symbols(index: Index, notes: list[Note]) -> dict[str, list[str]]:
    """Return by id each note's symbols, under the names that they now have in the code."""
    place_decisions(index)
    places = [Place(*row) for row in index.db.execute("SELECT note, file, name FROM places")]
    return {note.id: own for note, own in symbols_now(notes, places)}


def _inputs(index: Index) -> dict[str, object]:
    return {
        "placed": (index.get("files:semantic"), now()[:13]),
        "placed:git": git_stamp(index),
        "placed:files": stamps(placed_files(index)),
    }
