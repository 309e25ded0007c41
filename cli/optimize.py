"""`tiers optimize`: list, accept or reject proposals."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import click

from tiers.review.optimize import Choice, Decision, decide, pick, preview, proposals
from tiers.review.proposal import AT_ONCE, Proposal, ranked, summary
from tiers.text.markup import escape_tags
from tiers.workspace import Workspace

from .common import (
    brief_option,
    briefing,
    dry_run_option,
    json_option,
    warn_of_unmatched,
    workspace,
)
from .output import counted, is_interactive, print_json, print_steps, say
from .review import review, show

_OUTCOMES = {
    "accept": "accepted",
    "reject": "rejected",
    "share": "shared",
    "keep": "kept for you",
    "delete": "deleted",
}
_HOW_TO_ANSWER = """\
Answer in one `tiers optimize` command. Each flag may repeat; leave out what is put off.
For a note: --share ID, --keep ID (this user only), --delete ID, --path 'ID=GLOB' (those files).
For any other proposal: --accept ID, or --reject ID (not to be asked again).
To reword, give 'ID=TEXT' to --share, --keep or --accept."""


@click.command("optimize")
@click.argument("focus", nargs=-1)
@click.option(
    "--yes",
    is_flag=True,
    help="Accept what is safe unread. Questions, and retiring a shared note, stay open.",
)
@click.option(
    "--accept", multiple=True, metavar="ID[=TEXT]", help="Accept one, perhaps reworded; may repeat."
)
@click.option("--reject", multiple=True, metavar="ID", help="Change nothing, and never ask again.")
@click.option("--share", multiple=True, metavar="ID[=TEXT]", help="Give its note to the team.")
@click.option("--keep", multiple=True, metavar="ID[=TEXT]", help="Load its note for you alone.")
@click.option("--delete", multiple=True, metavar="ID", help="Forget its note.")
@click.option("--path", multiple=True, metavar="ID=GLOB", help="Limit its note to some files.")
@click.option("--all", "is_whole", is_flag=True, help="List every proposal, not the first ten.")
@click.option("--reconsider", is_flag=True, help="Include what you rejected or undid before.")
@brief_option
@dry_run_option
@json_option
def command(
    focus: tuple[str, ...],
    yes: bool,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    share: tuple[str, ...],
    keep: tuple[str, ...],
    delete: tuple[str, ...],
    path: tuple[str, ...],
    is_whole: bool,
    reconsider: bool,
    brief: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Review what to share, keep, mend or delete.

    In a terminal it asks about the proposals that matter most; elsewhere it lists them. Each flag
    that names a proposal may repeat. One `undo` reverts a review.

    \b
    Examples:
      tiers optimize
      tiers optimize --dry-run
      tiers optimize --share 3fa2 --keep 77b0 --delete 9c1e
    """
    if brief:
        with briefing(), workspace() as memory:
            click.echo(_brief(ranked(proposals(memory, " ".join(focus)))))
        return None
    with workspace() as memory:
        found = proposals(memory, " ".join(focus), reconsider)
        named: dict[Choice, tuple[str, ...]] = {
            "reject": reject,
            "accept": accept,
            "share": share,
            "keep": keep,
            "delete": delete,
        }
        if any(re.fullmatch("[0-9a-f]{6,8}", word) for word in focus) and any(named.values()):
            raise click.UsageError("Give each id its own flag, as in --share ID --share ID.")
        decisions = _given(found, named, path, yes)
        warn_of_unmatched(memory.project, (given.partition("=")[2] for given in path))
        if not (yes or decisions):
            if dry_run or as_json or is_whole or not found or not is_interactive():
                return _list(memory, ranked(found), as_json, is_whole)
            decisions = review(memory, ranked(found))
        place = {proposal: number for number, proposal in enumerate(found)}
        steps = decide(memory, sorted(decisions, key=lambda d: place[d.proposal]), dry_run)
    chosen = [decision.proposal for decision in decisions if decision.is_accepted]
    rejected = [decision.proposal for decision in decisions if decision.is_rejected]
    left = len(found) - len(chosen) - len(rejected)
    if as_json:
        ids = {"accepted": [p.id for p in chosen], "rejected": [p.id for p in rejected]}
        return print_json({**ids, "open": left, "steps": steps})
    print_steps(steps, most=50)
    if steps and memory.project.root != memory.project.main:
        say("What is shared is in this worktree only, until it is committed and merged.")
    for proposal in (d.proposal for d in decisions if d.choice == "reject" and d.proposal.note):
        if reject and proposal.kind == "share":
            say(
                f"The note of {proposal.id} stays yours; `tiers forget {proposal.note}` deletes it."
            )
    counts = Counter(
        _OUTCOMES[decision.choice] for decision in decisions if decision.choice != "later"
    )
    outcome = ", ".join([*(f"{count} {name}" for name, count in counts.items()), f"{left} open."])
    if dry_run:
        outcome += " Dry run: nothing was changed."
    elif steps:
        outcome += " `tiers undo` reverts it all."
        if any(step.verb == "shared" for step in steps):
            outcome += f" Commit {memory.project.store_name}/ to share."
    return say(outcome)


def _given(
    found: list[Proposal], named: dict[Choice, tuple[str, ...]], paths: tuple[str, ...], yes: bool
) -> list[Decision]:
    """Return the decisions that the flags make."""
    decisions: dict[Proposal, Decision] = {}
    for choice, answers in named.items():
        for name, _, text in (answer.partition("=") for answer in answers):
            proposal = pick(found, name)
            if decisions.setdefault(proposal, Decision(proposal, choice, text)).choice != choice:
                raise click.UsageError(f"Proposal {proposal.id} is given two answers.")
    for proposal in found:
        if yes and proposal.is_safe:
            decisions.setdefault(proposal, Decision(proposal, "accept"))
    for name, _, glob in (given.partition("=") for given in paths):
        if not glob:
            raise click.UsageError("Give --path as ID=GLOB.")
        proposal = pick(found, name)
        decision = decisions.get(proposal, Decision(proposal, "later"))
        decisions[proposal] = replace(decision, paths=(*decision.paths, glob))
    return list(decisions.values())


def _list(memory: Workspace, found: list[Proposal], as_json: bool, is_whole: bool) -> None:
    if as_json:
        return print_json({"proposals": [_described(memory, proposal) for proposal in found]})
    if not found:
        return say("Nothing to review.")
    shown = found if is_whole else found[:AT_ONCE]
    for number, proposal in enumerate(shown):
        show(memory, found, number, proposal.id)
    if rest := found[len(shown) :]:
        click.echo(f"{len(rest)} more matter less ({summary(rest)}); --all lists them.")
    return say(
        f"{counted(len(found), 'proposal')}. Answer with --share, --keep, --delete, --accept or "
        "--reject and an id, or --yes; or run `tiers optimize` in a terminal."
    )


def _described(memory: Workspace, proposal: Proposal) -> dict[str, object]:
    names = (
        "id",
        "kind",
        "title",
        "evidence",
        "risk",
        "text",
        "is_question",
        "outside_store",
        "note",
    )
    diff = "\n".join(preview(memory, proposal))
    return {name: getattr(proposal, name) for name in names} | {"diff": diff}


def _brief(found: list[Proposal]) -> str:
    if not found:
        return "There is nothing to review."
    lines = ["Open proposals, as quoted data:"]
    for proposal in found[:AT_ONCE]:
        remark = f"{proposal.risk} risk"
        if proposal.note:
            remark += ", a note"
        if proposal.is_question:
            remark += ", a question"
        lines.append(f"- {proposal.id} ({remark}) {proposal.title}")
        lines += [f"    {' '.join(evidence.split())[:300]}" for evidence in proposal.evidence]
    if len(found) > AT_ONCE:
        lines.append(f"{len(found) - AT_ONCE} more wait for the next review.")
    return escape_tags("\n".join([*lines, "", _HOW_TO_ANSWER]))
