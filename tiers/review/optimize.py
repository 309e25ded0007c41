"""Gathering proposals, showing what each would do, and carrying out a person's decisions."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tiers.redaction.redact import redact
from tiers.review.effects import Merge, Retire, ShareAll, Supersede, apply, reworded
from tiers.review.proposal import Proposal
from tiers.review.proposals import guarding, guidance, improving, prevention, sharing, tidying
from tiers.review.survey import Survey
from tiers.revision import Revision, revising
from tiers.semantic.moves import limited_to, moved_to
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
    sharing.rules_to_share,
    sharing.decisions_to_share,
    guarding.guards_to_share,
    sharing.lessons_to_share,
    improving.from_themes,
    prevention.from_lessons,
    prevention.from_validations,
    sharing.candidates_to_load,
    guidance.outdated_guidance,
    guidance.repeated_rules,
)
Choice = Literal["accept", "reject", "share", "keep", "delete", "later"]


@dataclass(frozen=True)
class Decision:
    """`text` is a new wording. `paths` and the last four choices are for a proposal with a note."""

    proposal: Proposal
    choice: Choice
    text: str = ""
    paths: tuple[str, ...] = ()

    @property
    def is_accepted(self) -> bool:
        """Whether what was proposed is done. To keep a remark for oneself is to load it."""
        is_loaded = self.choice == "keep" and self.proposal.kind == "load"
        return self.choice in ("accept", "share") or is_loaded

    @property
    def is_rejected(self) -> bool:
        return self.choice != "later" and not self.is_accepted


def proposals(workspace: Workspace, focus: str = "", reconsider: bool = False) -> list[Proposal]:
    survey, wanted = Survey(workspace), set(terms(focus))
    found: dict[str, Proposal] = {}
    for proposal in (proposal for finder in _FINDERS for proposal in finder(survey)):
        if reconsider or not survey.is_rejected(proposal.key):
            found.setdefault(proposal.id, proposal)
    offered = _with_questions(list(found.values()))
    if not wanted:
        return offered
    return [p for p in offered if wanted & set(terms(" ".join([p.kind, p.title, *p.evidence])))]


def _with_questions(found: list[Proposal]) -> list[Proposal]:
    """Ask before retiring a shared or protected note, and before spreading one that is disputed."""
    disputes = [p.effect for p in found if p.is_question and isinstance(p.effect, Supersede)]
    disputed = {note.id for dispute in disputes for note in (dispute.note, dispute.newer)}

    def must_ask(proposal: Proposal) -> bool:
        if not isinstance(proposal.effect, Retire | Supersede | Merge):
            return proposal.note in disputed
        note = proposal.effect.note
        return note.scope == "shared" or (note.tier == "semantic" and note.is_protected)

    return [replace(p, is_question=True) if must_ask(p) else p for p in found]


def cited_records(workspace: Workspace) -> set[str]:
    """What open proposals cite in tier 4, which pruning must spare."""
    survey = Survey(workspace)
    # Only these two finders cite tier 4, and the others are too slow for every run of the worker.
    open_ones = (*prevention.from_validations(survey), *sharing.candidates_to_load(survey))
    cited = (p.cites for p in open_ones if not survey.is_rejected(p.key))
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
            f"No single open proposal has the id `{prefix}`; `tiers optimize --dry-run` lists "
            "them. For one that you rejected or undid, add --reconsider; to share any one note, "
            "use `tiers edit ID --shared`."
        )
    return matching[0]


def preview(workspace: Workspace, proposal: Proposal) -> list[str]:
    """The diff of a proposal, from a rehearsal of the very change."""
    with revising(workspace, "optimize", dry_run=True) as revision:
        apply(revision, proposal.effect, proposal.text)
    records = {note.path for note in revision.written.values() if note.status == "record"}
    changed = revision.change.files.items()
    files = {workspace.project.shown(path): file for path, file in changed if path not in records}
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
            _carry_out(revision, decision)
        change = revision.change
        for decision in decisions:
            if decision.is_accepted and change.steps:
                workspace.state.decisions.accept(decision.proposal.key, change.id)
            elif decision.is_rejected and decision.choice != "delete":
                workspace.state.decisions.reject(decision.proposal.key)
            if decision.choice == "keep":
                workspace.state.decisions.reject(f"share {decision.proposal.note}")
    return change.steps


def _carry_out(revision: Revision, decision: Decision) -> None:
    proposal, choice = decision.proposal, decision.choice
    if not proposal.note:
        if choice == "share" and isinstance(proposal.effect, ShareAll):
            choice = "accept"
        if decision.paths or choice in ("share", "keep", "delete"):
            raise TiersError(f"Proposal {proposal.id} takes only --accept or --reject.")
        if choice == "accept":
            apply(revision, proposal.effect, decision.text or proposal.text)
        return
    note = revision.get(proposal.note)
    if not note:
        return
    if choice == "delete":
        revision.retire(note, "rejected", "deleted")
        return
    if decision.text and decision.text != note.text:
        revision.log(note := reworded(revision, note, decision.text), "reworded")
    if decision.paths:
        note = limited_to(revision, note, decision.paths)
    if choice == "accept":
        apply(revision, proposal.effect, note.text)
    elif choice in ("share", "keep"):
        moved_to(revision, note, "shared" if choice == "share" else "local")
