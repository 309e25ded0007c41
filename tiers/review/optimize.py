"""Gathering proposals, showing what each would do, and carrying out a person's decisions."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace

from tiers.redaction.redact import redact
from tiers.review.decision import Decision, carry_out
from tiers.review.proposal import Proposal
from tiers.review.proposals import guarding, guidance, machine, prevention, sharing, tidying
from tiers.review.survey import Survey
from tiers.revision import revising
from tiers.state.changes import Step
from tiers.system.errors import TiersError
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.terms import terms
from tiers.workspace import Workspace

# What takes away comes first, so that nothing is shared only to be retired.
_FINDERS = (
    tidying.not_lasting,
    tidying.overrides,
    tidying.conflicts,
    tidying.stale_notes,
    tidying.failing_lessons,
    guarding.overridden_guards,
    guarding.guards_without_a_line,
    guarding.guards_for_guides,
    machine.lessons_for_all_projects,
    sharing.rules_to_share,
    guarding.guards_to_share,
    sharing.lessons_to_share,
    prevention.from_lessons,
    prevention.from_validations,
    sharing.candidates_to_load,
    guidance.outdated_guidance,
    guidance.repeated_rules,
)


def proposals(workspace: Workspace, focus: str = "", reconsider: bool = False) -> list[Proposal]:
    survey, wanted = Survey(workspace), set(terms(focus))
    found: dict[str, Proposal] = {}
    for proposal in (proposal for finder in _FINDERS for proposal in finder(survey)):
        if reconsider or not survey.is_rejected(proposal.kind, proposal.subject):
            found.setdefault(proposal.id, proposal)
    unsettled = [p for p in found.values() if p.kind == "conflict" and p.is_question]
    in_dispute = {name for proposal in unsettled for name in proposal.cites}
    found |= {p.id: replace(p, is_question=True) for p in found.values() if p.note in in_dispute}
    protected = {note.id for note in survey.knowledge if note.is_protected}
    found |= {p.id: replace(p, is_question=True) for p in found.values() if p.retires in protected}
    offered = machine.without_rivals(list(found.values()))
    if not wanted:
        return offered
    return [p for p in offered if wanted & set(terms(" ".join([p.kind, p.title, *p.evidence])))]


def cited_records(workspace: Workspace) -> set[str]:
    """What open proposals cite in tier 4, which pruning must spare."""
    survey = Survey(workspace)
    # Only these two finders cite tier 4, and the others are too slow for every run of the worker.
    open_ones = (*prevention.from_validations(survey), *sharing.candidates_to_load(survey))
    cited = (p.cites for p in open_ones if not survey.is_rejected(p.kind, p.subject))
    return {note.id for note in survey.candidates if note.overrides}.union(*cited)


def pick(found: Sequence[Proposal], prefix: str) -> Proposal:
    matching = [proposal for proposal in found if prefix and proposal.id.startswith(prefix)]
    if not matching and prefix:
        # A proposal about one note also goes by that note's id, or by its words.
        words = set(terms(prefix))
        matching = [p for p in found if p.note.startswith(prefix)]
        matching = matching or [
            p for p in found if p.note and words and words <= set(terms(p.text))
        ]
    if len(matching) != 1:
        raise TiersError(
            f"No single open proposal has the id `{prefix}`; `tiers optimize --dry-run` lists them."
        )
    return matching[0]


def preview(workspace: Workspace, proposal: Proposal) -> list[str]:
    """The diff of a proposal, from a rehearsal of the very change."""
    with revising(workspace, "optimize", dry_run=True) as revision:
        proposal.act(revision, proposal.text)
    files = {workspace.project.shown(path): file for path, file in revision.change.files.items()}
    gone = [name for name, file in files.items() if file.after is None]
    new = [name for name, file in files.items() if file.before is None]
    lines = []
    if len(gone) == len(new) == 1:
        files[new[0]].before = files.pop(gone[0]).before
        lines.append(f"move {gone[0]} → {new[0]}")
    # A long diff is cut short, and the team's files matter most.
    for name, file in sorted(files.items(), key=lambda item: "/local/" in item[0]):
        before, after = (
            redact(clean(decode(data or b"").text)).splitlines()
            for data in (file.before, file.after)
        )
        lines += difflib.unified_diff(before, after, name, name, n=1, lineterm="")
    return lines


def decide(
    workspace: Workspace, decisions: Sequence[Decision], dry_run: bool = False
) -> list[Step]:
    """Carry out decisions as one change, and remember the proposals that were turned down."""
    with revising(workspace, "optimize", dry_run) as revision:
        for decision in decisions:
            carry_out(revision, decision)
        change = revision.change
        for decision in decisions:
            key = f"{decision.proposal.kind} {decision.proposal.subject}"
            if decision.is_accepted and change.steps:
                workspace.state.decisions.accept(key, change.id)
            elif decision.is_rejected and decision.choice != "delete":
                workspace.state.decisions.reject(key)
            if decision.choice == "keep":
                workspace.state.decisions.reject(f"share {decision.proposal.note}")
    return change.steps
