"""The lesson whose symptom a prompt describes. It runs with every prompt, so it imports little."""

from __future__ import annotations

from tiers.index.index import Index
from tiers.index.refresh import refresh
from tiers.text.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.index.lessons import PreparedLesson

# One sentence must have this many of a symptom's terms, and this share of them.
_LEAST_TERMS, _LEAST_SHARE = 3, 0.45
_MOST_CHARS = 2000


def refresh_lessons(index: Index, by_folders: bool = False) -> None:
    refresh(index, "reflexion", by_folders=by_folders)
    if index.get("prepared") != index.get("generation") and not index.behind:
        from tiers.reflexion.prepare import prepare_lessons

        prepare_lessons(index)


def described_in(index: Index, prompt: str) -> list[PreparedLesson]:
    """Return the one lesson with no error text that a prompt describes best, or none."""
    if not (symptoms := index.get("symptoms")):
        return []
    said = [set(terms(part)) for part in prompt[:_MOST_CHARS].replace(". ", "\n").split("\n")]
    fits = {}
    for row, symptom in symptoms.items():
        wanted = set(symptom.split())
        shared = max(len(wanted & sentence) for sentence in said)
        if shared >= max(min(_LEAST_TERMS, len(wanted)), 2, _LEAST_SHARE * len(wanted)):
            fits[row] = shared / len(wanted)
    if not fits:
        return []
    from tiers.index.lessons import lesson_at

    lesson = lesson_at(index, max(fits, key=fits.__getitem__))
    return [] if lesson.is_hidden else [lesson]
