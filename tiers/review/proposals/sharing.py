"""Proposals that raise a memory's reach: loading it, or sharing it with the team."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tiers.language.meaning import claim_of
from tiers.language.relation import says_the_same
from tiers.language.rule_patterns import stands_alone
from tiers.notes.folders import is_sharing_ignored
from tiers.notes.note import Note
from tiers.reflexion.lesson import lesson_of
from tiers.review.effects import Load, Move, ShareAll
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.semantic.operation import HABIT, INFERRED, MENTIONED, RETRACTION, STATED
from tiers.state.sources import count_mentions, count_sessions
from tiers.system.processes import git
from tiers.text.markdown import statements_in
from tiers.text.width import shorten

_MOST_CANDIDATES = 5
# A note that was held back keeps its origin when the user loads it.
_SAID = (STATED, HABIT, MENTIONED, INFERRED)
_PERSONAL = re.compile(
    r"(?i)\b(?:me|my|mine|i am|i'm|i(?:'d| would)? (?:prefer|like|hate|rather)|personally"
    r"|the user|conmigo|mi|tôi)\b|나한테|我的|給我|给我|私[のに]"
    # How an agent is to talk is one person's taste.
    r"|\b(?:answer|reply|respond|speak|talk|explain)(?: \w+)? (?:in|briefly|less|more)\b"
    r"|\b(?:your|short|brief|long) (?:answers|replies|responses)\b|\bbe (?:brief|concise|terse)\b"
)


def rules_to_share(survey: Survey) -> Iterator[Proposal]:
    """Propose to share each local rule that came from the user."""
    if is_sharing_ignored(survey.project):
        return
    for note in survey.knowledge:
        is_withdrawal = note.overrides and claim_of(note.text).withdraws
        if note.scope != "local" or note.origin not in (STATED, HABIT, MENTIONED) or is_withdrawal:
            continue
        if note.is_decision:
            continue
        if not survey.is_not_lasting(note) and not survey.instructions.covers(note.text):
            doubt = _doubt_about(survey, note)
            yield Proposal(
                kind="share",
                subject=note.id,
                title=f"Share: {shorten(note.text, 500)}",
                evidence=(survey.said(note), *filter(None, [guard_warning(note), doubt])),
                risk="medium" if doubt else "low",
                effect=Move(note, "shared"),
                text=note.text,
                is_question=bool(doubt),
                weight=_weight(survey, note),
            )


def decisions_to_share(survey: Survey) -> Iterator[Proposal]:
    """Propose to share this branch's decisions together, and those of branches that are gone."""
    project = survey.project
    own = [
        n for n in survey.knowledge if n.is_decision and n.scope == "local" and n.origin in _SAID
    ]
    if not own or is_sharing_ignored(project):
        return
    branch = project.branch()
    live = (git(project.root, "branch", "--format=%(refname:short)") or "").split()
    groups = {
        f"made on {branch or 'this branch'}": [n for n in own if _branch(n) == branch],
        "from earlier work": [n for n in own if _branch(n) not in (*live, branch)],
    }
    for name, notes in groups.items():
        if not notes:
            continue
        what = "the decision" if len(notes) == 1 else f"the {len(notes)} decisions"
        yield Proposal(
            kind="decisions",
            subject=" ".join(sorted(note.id for note in notes)),
            title=f"Share {what} {name}, to be reviewed beside the code",
            evidence=[
                f"[{note.id}] {shorten(note.text, 140)} {guard_warning(note)}".strip()
                for note in notes
            ],
            effect=ShareAll(notes),
        )


def _branch(note: Note) -> str:
    return note.details.get("branch", "")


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
                *filter(None, [guard_warning(note)]),
            )
            yield Proposal(
                kind="share",
                subject=note.id,
                title=f"Share the lesson: {note.title}",
                evidence=evidence,
                effect=Move(note, "shared"),
                text=note.text,
                weight=min(tally.helped, 4),
            )


def candidates_to_load(survey: Survey) -> Iterator[Proposal]:
    """Propose to load what a model inferred, and the few candidates mentioned most often."""
    # A candidate that would put another note aside is proposed as that.
    fresh = [note for note in survey.candidates if not set(note.overrides) & survey.by_id.keys()]
    fresh = [n for n in fresh if n.origin != RETRACTION and not survey.instructions.covers(n.text)]
    inferred = [note for note in fresh if note.origin == INFERRED]
    mentioned = [note for note in fresh if note.origin != INFERRED and stands_alone(note.text)]
    mentioned = [note for note in mentioned if not survey.is_rejected(f"load {note.id}")]
    drafts, sources = survey.state.drafts.ids(), survey.sources
    guesses = {n.id for n in mentioned if n.id in drafts and count_sessions(sources[n.id]) < 2}
    mentioned.sort(key=lambda n: (n.id not in guesses, len(sources[n.id]), n.updated), reverse=True)
    for note in inferred + mentioned[:_MOST_CANDIDATES]:
        is_inferred = note.origin == INFERRED
        why = "You mentioned this in passing."
        if is_inferred:
            why = "A model inferred this; you did not say it."
        if held := note.details.get("held"):
            why = f"Held back: {held}."
        yield Proposal(
            kind="load",
            subject=note.id,
            title=f"Load at every spawn: {shorten(note.text, 500)}",
            evidence=(why, survey.said(note)),
            risk="medium",
            effect=Load(note),
            text=note.text,
            cites=[note.id] if is_inferred else [],
            is_question=not is_inferred,
            is_guess=note.id in guesses,
            weight=_weight(survey, note),
        )


def guard_warning(note: Note) -> str:
    """Say what a note's guard would do to teammates. A mined lesson's is left behind."""
    if not note.guard or note.origin == "mined":
        return ""
    kind = "strict guard" if note.guard.is_strict else "guard"
    return f"It brings a {kind}, which will stop your teammates' agents too: {note.guard}."


def _weight(survey: Survey, note: Note) -> float:
    uses = count_mentions(survey.sources[note.id]) - 1 + survey.tallies[note.id].heeded
    return min(max(uses, 0), 4) + note.importance + note.pinned


def _doubt_about(survey: Survey, note: Note) -> str:
    """Return why a rule of the user's may not be one for the team. It only makes Tiers ask."""
    if _PERSONAL.search(f"{note.text} {note.quote}"):
        return "It may be about you, and not the project."
    others = [*map(survey.by_id.get, (*note.overrides, *note.conflicts)), *survey.rivals[note.id]]
    for other in filter(None, others):
        whose = "the team's note" if other.scope == "shared" else "the note"
        is_sure = note.id in other.overrides or other.id in note.overrides
        # Word rules only doubted the others, and most such pairs are about different things.
        common = claim_of(note.text).words & claim_of(other.text).words
        if is_sure or (other.status == "active" and len(common) > 1):
            how = "is at odds" if is_sure else "may overlap"
            return f"It {how} with {whose} “{shorten(other.text, 120)}”."
    for said in survey.said_since(note):
        if dispute := next((s for s in statements_in(said) if _disputes(note.text, s)), None):
            return f"A later remark of yours may bear on it: “{shorten(dispute, 160)}”"
    return ""


def _disputes(rule: str, remark: str) -> bool:
    own, later = claim_of(rule), claim_of(remark)
    common = own.words & later.words
    if len(common) < min(2, len(own.words)) or len(common) * 2 < len(own.words):
        return False
    # To ask for what a rule bans, a remark must name all of it.
    is_turned = common & own.denied != common & later.denied and own.denied <= later.words
    is_changed = is_turned or later.withdraws or later.changes
    return is_changed and not says_the_same(rule, remark)
