"""Proposals for new knowledge, from what keeps going wrong."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from tiers.language.relation import says_the_same
from tiers.reflexion.lesson import lesson_of, review_status
from tiers.review.effects import Prevent
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.text.digests import short_digest
from tiers.text.width import shorten
from tiers.transient.validate import failed_checks

_PREVENTS = "This prevents: "


def from_lessons(survey: Survey) -> Iterator[Proposal]:
    """Propose a rule for each lesson that a person wrote or read, and whose error keeps happening.

    A mined lesson quotes tool output, which must not become a standing order.
    """
    for note in survey.lessons:
        times = survey.tallies[note.id].occurrences(survey.sources[note.id])
        is_usable = not review_status(note) and not survey.is_hidden(note)
        if times < survey.settings.lesson_recurrences or not is_usable:
            continue
        lesson = lesson_of(note)
        text = shorten(f"{lesson.prevention or lesson.solution} ({_PREVENTS}{lesson.issue})", 500)
        if not _is_known(survey, note.id, text):
            yield Proposal(
                kind="prevent",
                subject=note.id,
                title=f"Prevent, at every spawn: {text}",
                evidence=(f"The error of lesson [{note.id}] has happened {times} times.",),
                effect=Prevent(note.id),
                text=text,
                risk="medium",
            )


def from_validations(survey: Survey) -> Iterator[Proposal]:
    """Propose a rule for each check that keeps failing in `validate`."""
    failures = defaultdict(list)
    for record in survey.validations:
        for command in set(failed_checks(record.text)):
            failures[command].append(record.id)
    for command, records in failures.items():
        key = short_digest(command)
        text = f"Run `{command}` and make it pass before saying that work is done."
        if len(records) >= survey.settings.lesson_recurrences and not _is_known(survey, key, text):
            yield Proposal(
                kind="prevent",
                subject=key,
                title=f"Prevent, at every spawn: {text}",
                evidence=(f"It failed in {len(records)} validations.",),
                effect=Prevent(key),
                text=text,
                risk="medium",
                cites=records,
            )


def _is_known(survey: Survey, key: str, text: str) -> bool:
    return any(
        note.details.get("key") == key
        or (note.text[:12] == text[:12] and says_the_same(note.text, text))
        for note in survey.knowledge
    ) or survey.instructions.says(text.partition(f" ({_PREVENTS}")[0])
