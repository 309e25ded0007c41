"""Lessons in the index, in the form that matching an error needs. On the hook path."""

from __future__ import annotations

import marshal

from tiers.index.index import Index
from tiers.text.terms import fts_query


class PreparedLesson:
    """`lines` are the tokens of the error's key lines; a lesson with none has a `description`.

    `advice` is its solution and prevention, and `card` the lines that an agent is shown. It has a
    `status` if no person has reviewed it.
    """

    def __init__(
        self,
        *,
        id: str,
        lines: list[list[str]],
        description: str,
        advice: str,
        card: list[str],
        status: str,
        version: str,
        updated: str,
        helped: int = 0,
        is_hidden: bool = False,
    ) -> None:
        self.id = id
        self.lines = lines
        self.description = description
        self.advice = advice
        self.card = card
        self.status = status
        self.version = version
        self.updated = updated
        self.helped = helped
        self.is_hidden = is_hidden


def lesson_at(index: Index, row: int) -> PreparedLesson:
    query = (
        "SELECT data, helped, hidden FROM signatures LEFT JOIN rankings USING (id) WHERE note = ?"
    )
    data, helped, hidden_version = index.db.execute(query, (row,)).fetchone()
    lesson = PreparedLesson(**marshal.loads(data))
    lesson.helped, lesson.is_hidden = helped or 0, hidden_version == lesson.version
    return lesson


def rows_with_terms(index: Index, wanted: list[str], limit: int) -> list[int]:
    query = "SELECT rowid FROM signature_terms WHERE signature_terms MATCH ? ORDER BY rank LIMIT ?"
    return [row for (row,) in index.db.execute(query, (fts_query(wanted), limit))]


def add_lesson(
    index: Index, row: int, lesson: PreparedLesson, pattern: str, terms: str, symptom: str
) -> None:
    index.db.execute(
        "INSERT INTO signatures (note, id, pattern, symptom, data) VALUES (?, ?, ?, ?, ?)",
        (row, lesson.id, pattern, symptom, marshal.dumps(vars(lesson))),
    )
    index.db.execute("INSERT INTO signature_terms (rowid, terms) VALUES (?, ?)", (row, terms))


def drop_outdated_lessons(index: Index) -> None:
    gone = "FROM signatures WHERE note NOT IN (SELECT row FROM notes)"
    index.db.execute(f"DELETE FROM signature_terms WHERE rowid IN (SELECT note {gone})")
    index.db.execute(f"DELETE {gone}")


def lesson_patterns(index: Index) -> dict[int, str]:
    return dict(index.db.execute("SELECT note, pattern FROM signatures WHERE pattern != ''"))


def lesson_symptoms(index: Index) -> dict[int, str]:
    """Return the terms of the issue of each lesson that quotes no output."""
    return dict(index.db.execute("SELECT note, symptom FROM signatures WHERE symptom != ''"))
