"""Proposals that raise a memory's reach: loading it, or sharing it with the team."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tiers.language.meaning import claim_of
from tiers.language.rule_patterns import stands_alone
from tiers.notes.folders import is_sharing_ignored
from tiers.notes.note import Note
from tiers.reflexion.lesson import lesson_of
from tiers.review.doubts import doubt_about
from tiers.review.proposal import Proposal, reworded
from tiers.review.survey import Survey
from tiers.revision import Revision
from tiers.semantic.moves import moved_to
from tiers.semantic.operation import HABIT, INFERRED, MENTIONED, RETRACTION, STATED
from tiers.semantic.update import Updater
from tiers.state.sources import count_mentions
from tiers.text.width import shorten

_MOST_CANDIDATES = 5


def rules_to_share(survey: Survey) -> Iterator[Proposal]:
    """Propose to share each local rule that came from the user."""
    if is_sharing_ignored(survey.project):
        return
    for note in survey.knowledge:
        is_withdrawal = note.overrides and claim_of(note.text).withdraws
        if note.scope != "local" or note.origin not in (STATED, HABIT, MENTIONED) or is_withdrawal:
            continue
        if not survey.is_not_lasting(note) and not survey.instructions.covers(note.text):
            doubt = doubt_about(survey, note)
            yield Proposal(
                kind="share",
                subject=note.id,
                title=f"Share: {shorten(note.text, 200)}",
                evidence=(*survey.said(note), *filter(None, [doubt])),
                risk="medium" if doubt else "low",
                act=partial(share, note.id),
                text=note.text,
                cites=(note.id,),
                is_question=bool(doubt),
                note=note.id,
                weight=_weight(survey, note),
            )


def lessons_to_share(survey: Survey) -> Iterator[Proposal]:
    """Propose to share each local lesson that has helped."""
    if is_sharing_ignored(survey.project, "reflexion"):
        return
    for note in survey.lessons:
        tally = survey.tallies[note.id]
        if note.scope == "local" and tally.helped and not survey.is_hidden(note):
            evidence = (
                f"The retry passed {tally.helped} of the {tally.shown} times it was shown.",
                lesson_of(note).solution,
            )
            act = partial(share, note.id)
            yield Proposal(
                kind="share",
                subject=note.id,
                title=f"Share the lesson: {note.title}",
                evidence=evidence,
                risk="low",
                act=act,
                text=note.text,
                cites=(note.id,),
                note=note.id,
                is_lesson=True,
                weight=min(tally.helped, 4),
            )


def candidates_to_load(survey: Survey) -> Iterator[Proposal]:
    """Propose to load what a model inferred, and the few candidates mentioned most often."""
    # A candidate that would put another note aside is proposed as that.
    fresh = [note for note in survey.candidates if not set(note.overrides) & survey.by_id.keys()]
    fresh = [n for n in fresh if n.origin != RETRACTION and not survey.instructions.covers(n.text)]
    inferred = [note for note in fresh if note.origin == INFERRED]
    mentioned = [note for note in fresh if note.origin != INFERRED and stands_alone(note.text)]
    mentioned = [note for note in mentioned if not survey.is_rejected("load", note.id)]
    mentioned.sort(key=lambda note: (len(survey.sources[note.id]), note.updated), reverse=True)
    for note in inferred + mentioned[:_MOST_CANDIDATES]:
        is_inferred = note.origin == INFERRED
        cites: tuple[str, ...] = ()
        why = "You mentioned this in passing."
        if is_inferred:
            cites = (note.id,)
            why = "A model inferred this; you did not say it."
        if held := note.details.get("held"):
            why = f"Held back: {held}."
        yield Proposal(
            kind="load",
            subject=note.id,
            title=f"Load at every spawn: {shorten(note.text, 200)}",
            evidence=(why, *survey.said(note)),
            risk="medium",
            act=partial(_load, note.id),
            text=note.text,
            cites=cites,
            is_question=not is_inferred,
            note=note.id,
            weight=_weight(survey, note),
        )


def _weight(survey: Survey, note: Note) -> float:
    uses = count_mentions(survey.sources[note.id]) - 1 + survey.tallies[note.id].heeded
    return min(max(uses, 0), 4) + note.importance + note.pinned


def share(note_id: str, revision: Revision, text: str) -> None:
    if note := revision.get(note_id):
        moved_to(revision, reworded(revision, note, text), "shared")


def _load(note_id: str, revision: Revision, text: str) -> None:
    # The proposal names no other note, so accepting it is no leave to weaken one.
    if note := revision.get(note_id):
        Updater(revision).promote(reworded(revision, note, text), "model", {})
