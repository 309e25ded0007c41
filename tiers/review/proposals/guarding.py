"""Proposals to guard the checkable lines of CLAUDE.md and AGENTS.md, and to take guards off."""

from __future__ import annotations

from collections.abc import Iterator

from tiers.guards.from_rules import spelled_out_guard
from tiers.guards.replay import is_too_broad, times_broken
from tiers.notes.folders import is_sharing_ignored
from tiers.review.effects import Disarm, Enforce, Mend, Move
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.semantic.instructions import lines_for_every_agent
from tiers.text.width import shorten

_OVERRIDES = 3


def guards_for_guides(survey: Survey) -> Iterator[Proposal]:
    guarded = {note.details.get("line") or note.text for note in survey.knowledge if note.guard}
    for line, path in lines_for_every_agent(survey.project).items():
        if line in guarded:
            continue
        said = survey.annotation_of_text(line)
        is_models = bool(said and not said.failures)
        guard = spelled_out_guard(line, survey.project, survey.state)
        if said and is_models:
            guard = said.guard
        if not guard:
            continue
        name, broken = survey.project.shown(path), times_broken(survey.state, survey.project, guard)
        evidence = [f"Your agents would be stopped before {guard}."]
        if broken:
            evidence.append(f"Past calls that broke it: {broken}.")
        elif guard.commands or (guard.paths and not guard.text):
            evidence.append("No call that Tiers has logged broke it.")
        yield Proposal(
            kind="guard",
            subject=line,
            title=f"Enforce {name}: {shorten(line, 200)}",
            evidence=evidence,
            effect=Enforce(name, line, guard),
            text=line,
            weight=min(broken, 4),
            is_question=is_too_broad(survey.state, guard) or not (is_models or broken),
        )


def guards_to_share(survey: Survey) -> Iterator[Proposal]:
    """Propose to share each such guard, since the line that it enforces is the team's."""
    for note in survey.knowledge:
        name = note.details.get("enforces")
        is_said = name and survey.instructions.says(note.details.get("line") or note.text)
        if is_said and note.scope == "local" and not is_sharing_ignored(survey.project):
            yield Proposal(
                kind="share",
                subject=note.id,
                title=f"Share the guard on {note.guard}",
                evidence=(f"It enforces a line of {name}, but only for your agents.",),
                effect=Move(note, "shared"),
                text=note.text,
                is_question=not survey.tallies[note.id].heeded,
            )


def overridden_guards(survey: Survey) -> Iterator[Proposal]:
    """Propose to take off each guard that agents mostly override. Its note stays."""
    for note in (*survey.knowledge, *survey.lessons):
        tally = survey.tallies[note.id]
        is_ignored = tally.overridden >= max(_OVERRIDES, 2 * tally.heeded)
        if note.guard and is_ignored and not survey.is_read_only(note):
            yield Proposal(
                kind="retire",
                subject=f"{note.id} guard",
                title=f"Take off the guard on {note.guard}",
                evidence=(
                    f"Agents overrode {tally.overridden} of its {tally.stopped} stops.",
                    f"[{note.id}] may be out of date too: {shorten(note.text, 200)}",
                ),
                risk="medium",
                effect=Disarm(note),
                is_question=True,
            )


def guards_without_a_line(survey: Survey) -> Iterator[Proposal]:
    """Propose to remove each such guard once its line has left the file."""
    for note in survey.knowledge:
        name, line = note.details.get("enforces"), note.details.get("line", "")
        if name and survey.may_change(note) and not survey.instructions.says(line or note.text):
            yield Proposal(
                kind="retire",
                subject=note.id,
                title=f"Stop enforcing: {shorten(note.text, 200)}",
                evidence=(f"{name} no longer says this.",),
                effect=Mend(note, note.text),
            )
