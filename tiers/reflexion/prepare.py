"""Preparing every lesson for the failure hook, so that the hook only has to compare."""

from __future__ import annotations

import re

from tiers.index.catalog import unprepared_lessons
from tiers.index.index import Index
from tiers.index.indexer import transaction_on
from tiers.index.lessons import (
    PreparedLesson,
    add_lesson,
    drop_outdated_lessons,
    lesson_patterns,
    lesson_symptoms,
)
from tiers.notes.note import Note
from tiers.reflexion.error_words import is_absence, message, tokens, words
from tiers.reflexion.key_lines import key_line, key_lines
from tiers.reflexion.lesson import Lesson, lesson_of, review_status
from tiers.reflexion.patterns import pattern_problem
from tiers.text.markup import escape_tags
from tiers.text.terms import joined_terms
from tiers.text.width import shorten


def prepare_lessons(index: Index) -> None:
    with transaction_on(index):
        drop_outdated_lessons(index)
        for row, note in unprepared_lessons(index).items():
            _add(index, row, note)
        index.put("patterns", lesson_patterns(index))
        index.put("symptoms", lesson_symptoms(index))
        index.put("prepared", index.get("generation"))


def _add(index: Index, row: int, note: Note) -> None:
    lesson = lesson_of(note)
    ready = prepared(note, lesson)
    terms = joined_terms(message(key_line(lesson.error)) or ready.description)
    symptom = joined_terms(lesson.issue) if ready.description else ""
    add_lesson(index, row, ready, _usable(lesson.pattern), terms, symptom)


def prepared(note: Note, lesson: Lesson) -> PreparedLesson:
    lines, description = key_lines(lesson.error), ""
    if not lines and not lesson.pattern:
        description = f"{lesson.issue}\n{lesson.cause}"
    return PreparedLesson(
        id=note.id,
        lines=[found for line in lines if (found := _known_tokens(line, lesson))],
        description=description,
        advice=f"{lesson.solution} {lesson.prevention}",
        card=_card(lesson),
        status=review_status(note),
        version=note.version,
        updated=note.updated,
    )


def _known_tokens(line: str, lesson: Lesson) -> list[str]:
    """Return a line's tokens, with `<at>` for the command's operand in `operand: complaint`."""
    found = tokens(line)
    if is_absence(line):
        return found
    written = words(f"{lesson.solution} {lesson.prevention}")
    for operand in lesson.command.split()[1:][-1:]:
        is_place = re.search(rf"{re.escape(operand)}[\"'’]?: ", line)
        if is_place and operand[0] != "-" and operand not in written and operand in found[1:]:
            found[found.index(operand, 1)] = "<at>"
    return found


def _usable(pattern: str) -> str:
    if pattern and pattern_problem(pattern):
        return re.escape(pattern)
    # A leading wildcard changes nothing about what matches, and squares the time.
    return re.sub(r"^\.\*[?+]?", "", pattern)


def _card(lesson: Lesson) -> list[str]:
    parts = (
        ("Issue", lesson.issue, 300 if lesson.solution else 1200),
        ("Cause", lesson.cause, 400),
        ("Solution", lesson.solution, 1200),
        ("Prevention", lesson.prevention, 300),
    )
    entries = (f"{label}: {_within(text, most)}" for label, text, most in parts if text)
    return [f"> {escape_tags(line)}" for entry in entries for line in entry.split("\n")[:20]]


def _within(text: str, most: int) -> str:
    """Return text within a length. Text that fits keeps its line breaks."""
    if len(text) <= most:
        return text
    return shorten(text, most)
