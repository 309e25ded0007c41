"""`tiers optimize`: list, accept or reject proposals."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import click

from tiers.learning.jobs.themes import (
    ThemesReply,
    evidence_in,
    is_worth_reading,
    keep_themes,
    themes_brief,
)
from tiers.learning.replies import read_reply
from tiers.learning.thinkers.model import parse_json
from tiers.review.optimize import Choice, Decision, decide, pick, preview, proposals
from tiers.review.proposal import AT_ONCE, Proposal, ranked, summary
from tiers.revision import revising
from tiers.system.templates import render
from tiers.text.markup import escape_tags
from tiers.views.why import fields_of
from tiers.workspace import Workspace

from .common import (
    brief_of,
    brief_option,
    dry_run_option,
    flag,
    json_option,
    repeatable,
    unmatched,
    workspace,
)
from .output import Output, counted, is_interactive, step_lines, wants_json, warned
from .review import card, review

_OUTCOMES: dict[Choice, str] = {
    "reject": "rejected",
    "accept": "accepted",
    "share": "shared",
    "keep": "kept for you",
    "delete": "deleted",
}
_HOW_TO_ANSWER = """\
Answer in one `tiers optimize` command. Each flag may repeat; leave out what is put off.
For a note: --share ID, --keep ID (this user only), --delete ID, --path 'ID=GLOB' (those files).
For any other proposal: --accept ID, or --reject ID (not to be asked again).
To reword, give 'ID=TEXT' to --share, --keep or --accept."""
_HOW_TO_PROPOSE = """\
Read a file before you propose to change it. Send any themes first, on one line, with an apostrophe
as \\u0027: tiers optimize --propose '{"themes": [...]}'
That changes no file. It prints each one's id and diff, for you to put to the user with the rest."""
# Longer output of a skill's inline command is spilled to a file.
_EVIDENCE_TOKENS = 3500


@click.command("optimize")
@click.argument("focus", nargs=-1)
@flag("--yes", help="Accept what is safe unread. Questions, and retiring a shared note, stay open.")
@repeatable("--accept", metavar="ID[=TEXT]", help="Accept one, perhaps reworded; may repeat.")
@repeatable("--reject", metavar="ID", help="Change nothing, and never ask again.")
@repeatable("--share", metavar="ID[=TEXT]", help="Give its note to the team.")
@repeatable("--keep", metavar="ID[=TEXT]", help="Load its note for you alone.")
@repeatable("--delete", metavar="ID", help="Forget its note.")
@repeatable("--path", metavar="ID=GLOB", help="Limit its note to some files.")
@flag("--all", "is_whole", help="List every proposal, the unlikely ones too.")
@flag("--reconsider", help="Include what you rejected or undid before.")
@brief_option
@click.option(
    "--propose", metavar="JSON", help="Save the agent's themes as proposals, to be approved."
)
@dry_run_option
@json_option
def optimize_command(
    focus: tuple[str, ...],
    yes: bool,
    path: tuple[str, ...],
    is_whole: bool,
    reconsider: bool,
    brief: bool,
    propose: str | None,
    dry_run: bool,
    **answers: tuple[str, ...],
) -> Output:
    """Review what to share, mend or delete, and improve the agents.

    In a terminal it asks about the proposals that matter most; elsewhere it lists them. Each flag
    that names a proposal may repeat. One `undo` reverts a review.

    \b
    Examples:
      tiers optimize
      tiers optimize --dry-run
      tiers optimize --share 3fa2 --keep 77b0 --delete 9c1e
    """
    if brief:
        return brief_of(lambda memory: _brief(memory, " ".join(focus)))
    if propose is not None:
        return _propose(propose, dry_run)
    if any(re.fullmatch("[0-9a-f]{6,8}", word) for word in focus) and any(answers.values()):
        raise click.UsageError("Give each id its own flag, as in --share ID --share ID.")
    with workspace() as memory:
        found = proposals(memory, " ".join(focus), reconsider)
        decisions = _given(found, answers, path, yes)
        if not (yes or decisions):
            to_ask = ranked(_without_guesses(found))
            if dry_run or wants_json() or is_whole or not to_ask or not is_interactive():
                return _list(memory, ranked(found), is_whole)
            decisions = review(memory, to_ask)
        place = {proposal: number for number, proposal in enumerate(found)}
        steps = decide(memory, sorted(decisions, key=lambda d: place[d.proposal]), dry_run)
    accepted = [decision.proposal.id for decision in decisions if decision.is_accepted]
    rejected = [decision.proposal.id for decision in decisions if decision.is_rejected]
    left = [proposal for proposal in found if proposal.id not in (*accepted, *rejected)]
    here = memory.project
    result = Output(
        data={"accepted": accepted, "rejected": rejected, "open": len(left), "steps": steps},
        lines=step_lines(steps, most=50),
        notices=unmatched(here, (given.partition("=")[2] for given in path)),
    )
    if any(step.verb == "shared" for step in steps):
        result.remarks.append(
            "What is shared now goes with git: commit it. Your other branches and worktrees will "
            "have it once it is merged into them."
        )
    for proposal in (d.proposal for d in decisions if d.choice == "reject"):
        if answers["reject"] and proposal.kind == "share":
            result.remarks.append(
                f"The note of {proposal.id} stays yours; `tiers forget {proposal.note}` deletes it."
            )
    counts = Counter(_OUTCOMES[d.choice] for d in decisions if d.choice != "later")
    result.remarks.append(
        ", ".join(
            [*(f"{n} {name}" for name, n in counts.items()), f"{len(_without_guesses(left))} open."]
        )
    )
    if steps:
        result.next_step = "`tiers undo` reverts it all."
    for decision in decisions:
        if decision.is_accepted and decision.proposal.kind == "improve" and not dry_run:
            result.remarks.append(
                f"`tiers why {decision.proposal.id}` will say if it still recurs."
            )
    changed = [step.text for step in steps if not step.memory and step.verb in ("edited", "added")]
    changed += [f"{here.store_name}/" for step in steps if step.verb == "shared"]
    if changed:
        result.next_step += f" Commit {', '.join(dict.fromkeys(changed))} to share."
    return result


def _given(
    found: list[Proposal], answers: dict[str, tuple[str, ...]], paths: tuple[str, ...], yes: bool
) -> list[Decision]:
    """Return the decisions that the flags make."""
    decisions: dict[Proposal, Decision] = {}
    for choice in _OUTCOMES:
        for name, _, text in (answer.partition("=") for answer in answers[choice]):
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


def _without_guesses(found: list[Proposal]) -> list[Proposal]:
    return [proposal for proposal in found if not proposal.is_guess]


def _list(memory: Workspace, found: list[Proposal], is_whole: bool) -> Output:
    # Each diff takes a rehearsal, so only the form that was asked for is made.
    if wants_json():
        return Output({"proposals": [_described(memory, proposal) for proposal in found]})
    guesses = []
    if not is_whole and (count := sum(proposal.is_guess for proposal in found)):
        found = ranked(_without_guesses(found))
        guesses = [f"--all also lists {counted(count, 'remark')} that word rules picked out."]
    if not found:
        return Output(remarks=["Nothing to review.", *guesses])
    shown = found if is_whole else found[:AT_ONCE]
    lines = [card(memory, found, number, proposal.id) for number, proposal in enumerate(shown)]
    if rest := found[len(shown) :]:
        lines.append(f"{len(rest)} more matter less ({summary(rest)}); --all lists them.")
    remark = (
        f"{counted(len(found), 'proposal')}. Answer with --share, --keep, --delete, --accept or "
        "--reject and an id, or --yes; or run `tiers optimize` in a terminal."
    )
    return Output(lines=lines, remarks=[remark, *guesses])


def _described(memory: Workspace, proposal: Proposal) -> dict[str, object]:
    names = "id kind title evidence risk text is_question outside_store note".split()
    return fields_of(proposal, *names) | {"diff": "\n".join(preview(memory, proposal))}


def _propose(answer: str, dry_run: bool) -> Output:
    reply = read_reply(parse_json(answer), ThemesReply)
    with workspace() as memory:
        found = evidence_in(memory)
        with revising(memory, "optimize", dry_run) as revision:
            refusals = keep_themes(revision, found, reply)
        new = [p for p in proposals(memory) if any(n.startswith(p.id) for n in revision.written)]
        result = _list(memory, new, is_whole=True)
    result.notices += warned(refusals)
    return result


def _brief(memory: Workspace, focus: str) -> str:
    parts = [_open_proposals(ranked(_without_guesses(proposals(memory, focus))))]
    if is_worth_reading(found := evidence_in(memory)):
        evidence = escape_tags(themes_brief(memory, found, _EVIDENCE_TOKENS, has_files=False))
        parts += [render("prompts/themes.md"), _HOW_TO_PROPOSE, evidence]
    return "\n\n".join(parts)


def _open_proposals(found: list[Proposal]) -> str:
    if not found:
        return "There is nothing to review yet."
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
