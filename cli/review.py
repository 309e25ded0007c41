"""The interactive review of `optimize`."""

from __future__ import annotations

from dataclasses import replace

import click

from tiers.review.effects import Load, Move
from tiers.review.optimize import Choice, Decision, preview
from tiers.review.proposal import AT_ONCE, Proposal, summary
from tiers.system.errors import TiersError
from tiers.workspace import Workspace

from .common import unmatched
from .output import counted, dim, fitted, say, styled

_DIFF_LINES = 14
_DIFF_COLOURS = {"+": "green", "-": "red"}
_CHOICES: dict[str, Choice] = {
    "s": "share",
    "k": "keep",
    "d": "delete",
    "l": "later",
    "y": "accept",
    "n": "reject",
}


def card(memory: Workspace, found: list[Proposal], number: int, label: str) -> str:
    """Return one of some proposals as a person sees it, under its heading if it is the first."""
    proposal, lines = found[number], []
    if number % AT_ONCE == 0 or proposal.heading != found[number - 1].heading:
        lines.append(f"{styled(proposal.heading, underline=True)}\n")
    lines.append(f"{styled(label, fg='cyan')}  {styled(proposal.title, bold=True)}")
    lines += [f"    {styled(evidence)}" for evidence in proposal.evidence]
    if proposal.is_question:
        lines.append(dim("    Only you can tell, so --yes leaves it."))
    # Moving a note changes no text, so there is nothing to show.
    if not proposal.note:
        lines += [f"    {_coloured(line)}" for line in _diff(memory, proposal)]
    return "\n".join([*lines, ""])


def _diff(memory: Workspace, proposal: Proposal) -> list[str]:
    try:
        diff = [line for line in preview(memory, proposal) if not line.startswith(("+++", "@@"))]
    except TiersError as error:
        return [f"It cannot be applied: {error}"]
    # What goes into the agents' own files is to be read whole.
    if len(diff) > _DIFF_LINES and not proposal.outside_store:
        return [*diff[:_DIFF_LINES], "…"]
    return diff


def _coloured(line: str) -> str:
    if line.startswith("--- ") or line[0] not in _DIFF_COLOURS:
        return dim(line.removeprefix("--- "))
    return styled(line, fg=_DIFF_COLOURS[line[0]])


def review(memory: Workspace, found: list[Proposal]) -> list[Decision]:
    """Ask about each proposal in turn. Nothing is applied yet."""
    click.echo(f"{counted(len(found), 'proposal')} ({summary(found)}).\n")
    decisions: list[Decision] = []
    for number, proposal in enumerate(found):
        rest = found[number:]
        try:
            if number and number % AT_ONCE == 0 and (ending := _pause(rest)) is not None:
                return decisions + ending
            click.echo(card(memory, found, number, f"{number + 1}/{len(found)}"))
            made, is_last = _decide(memory, proposal, rest)
        except click.Abort:
            has_answers = any(decision.choice != "later" for decision in decisions)
            if has_answers and click.confirm("\nSave your answers so far?", default=True):
                return decisions
            say("\nNothing was changed.")
            raise
        decisions += made
        if is_last:
            break
    return decisions


def _pause(rest: list[Proposal]) -> list[Decision] | None:
    """Return the decisions that end the review, or None to go on."""
    click.echo(f"{len(rest)} more matter less ({summary(rest)}).")
    answer = _ask(["[m]ore", "[k]eep things as they are and stop asking", "save and [q]uit"], "q")
    if answer == "m":
        return None
    return [Decision(proposal, "reject") for proposal in rest if answer == "k"]


def _decide(
    memory: Workspace, proposal: Proposal, rest: list[Proposal]
) -> tuple[list[Decision], bool]:
    """Return what was decided, and whether that ends the review."""
    decision = Decision(proposal, "later")
    while (answer := _ask(_options(proposal), "l")) not in _CHOICES:
        if answer == "q":
            return [decision], True
        if answer == "r":
            edited = click.edit(decision.text or proposal.text, extension=".md") or ""
            decision = replace(decision, text=edited.strip() or decision.text)
            click.echo(f"    {styled(decision.text or proposal.text)}")
        elif answer == "p":
            globs = click.prompt(
                "Only for which files, such as web/**", default="", show_default=False
            )
            decision = replace(decision, paths=tuple(globs.split()))
            for warning in unmatched(memory.project, decision.paths):
                say(warning)
        elif accepted := _all_confirmed(rest):
            own = [replace(decision, choice="accept") if proposal in accepted else decision]
            return own + [Decision(p, "accept") for p in accepted if p is not proposal], True
    return [replace(decision, choice=_CHOICES[answer])], False


def _all_confirmed(rest: list[Proposal]) -> list[Proposal]:
    safe = [proposal for proposal in rest if proposal.is_safe]
    for proposal in safe[:AT_ONCE]:
        click.echo(f"    {fitted(proposal.title, 4)}")
    if len(safe) > AT_ONCE:
        click.echo(f"    and {len(safe) - AT_ONCE} more ({summary(safe[AT_ONCE:])})")
    if not safe:
        click.echo("All that is left needs your own answer.")
    elif click.confirm(f"Accept these {len(safe)}, and leave {len(rest) - len(safe)} for later?"):
        return safe
    return []


def _options(proposal: Proposal) -> list[str]:
    options = ["[y]es", "[n]ever"]
    if proposal.note:
        options = ["[s]hare", "[k]eep for me", "[d]elete"]
    if proposal.note and isinstance(proposal.effect, Move | Load) and proposal.effect.note.is_fact:
        options.append("limit to a [p]ath")
    if proposal.text:
        options.append("[r]eword")
    return [*options, "[l]ater", "[a]ll", "save and [q]uit"]


def _ask(options: list[str], default: str) -> str:
    keys = click.Choice([option.partition("[")[2][0] for option in options], case_sensitive=False)
    answer: str = click.prompt(", ".join(options), type=keys, default=default, show_choices=False)
    click.echo()
    return answer
