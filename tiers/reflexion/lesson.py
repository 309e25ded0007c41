"""The parts of a lesson, out of its note."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tiers.notes.note import Note
from tiers.text.markdown import CODE_BLOCK, mask_code

_NAMES = {
    "issue": "known issue|issue|problem|symptoms?|error",
    "cause": "root cause|cause|why",
    "solution": "solution|fix|resolution|workaround",
    "prevention": "prevention|prevent",
}
_ANY = "|".join(f"(?P<{part}>{names})" for part, names in _NAMES.items())
# A heading, a bold label, or a label with a colon.
_SECTION = re.compile(rf"(?im)^(?:#+ *|[-*] )?[*_]*(?:{_ANY})(?:[*_]*:[*_]*|[*_]* *#* *$)")
# The `status` of a mined lesson that no person has read: word rules wrote it, or a model did.
UNREVIEWED, BY_MODEL = "unreviewed", "model-written"


@dataclass(frozen=True)
class Lesson:
    issue: str
    solution: str
    cause: str = ""
    prevention: str = ""
    command: str = ""
    error: str = ""
    pattern: str = ""


def lesson_of(note: Note) -> Lesson:
    """Split a note into a lesson's parts, by its headings or labels such as `Fix:`."""
    masked = mask_code(note.text)
    marks = list(_SECTION.finditer(masked))
    # Where there are headings, "Error: ..." in the text is a quotation and no label.
    marks = [mark for mark in marks if mark[0].startswith("#")] or marks
    parts: dict[str, str] = {}
    starts = [*(mark.start() for mark in marks), len(note.text)]
    for mark, end in zip(marks, starts[1:], strict=True):
        text = note.text[mark.end() : end].strip()
        name = str(mark.lastgroup)
        parts[name] = f"{parts.get(name, '')}\n{text}".strip()
    opening = note.text[: starts[0]].lstrip("# ").strip()
    issue = parts.get("issue") or opening or note.title
    error = note.details.get("error", "")
    if not error and (quoted := CODE_BLOCK.search(issue)):
        error = "\n".join(quoted[0].split("\n")[1:-1])
    return Lesson(
        issue=CODE_BLOCK.sub("", issue).strip() or note.title,
        solution=parts.get("solution", ""),
        cause=parts.get("cause", ""),
        prevention=parts.get("prevention", ""),
        command=note.details.get("command", ""),
        error=error,
        pattern=note.details.get("pattern", ""),
    )


def review_status(note: Note) -> str:
    """Return how a lesson that no person has reviewed is marked, or nothing."""
    status = note.details.get("status", "").lower()
    return status if status in (UNREVIEWED, BY_MODEL) else ""
