"""`tiers status` and `report`: the whole memory, on one screen or one page."""

from __future__ import annotations

import os
from collections.abc import Iterator

import click

from tiers.views.report import write_report
from tiers.views.status import Status, status_of

from .common import flag, json_option, workspace
from .output import Output, counted, dim, fitted, styled

_BAR = 20
_COLOURS = {"note": "yellow", "problem": "red"}


@click.command("status")
@json_option
def status_command() -> Output:
    """Show what has helped, what needs you, and what is in memory."""
    with workspace() as memory:
        status = status_of(memory)
    return Output(status, _screen(status))


@click.command("report")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False),
    help="Where to write it; by default, beside the history and out of git.",
)
@flag("--open", "launch", help="Open it in the browser.")
@json_option
def report_command(output: str | None, launch: bool) -> Output:
    """Write one HTML page of the whole memory, and print its path."""
    with workspace() as memory:
        path = os.path.abspath(output or memory.project.state_file("report.html"))
        write_report(memory, path)
    if launch:
        click.launch(path)
    return Output({"path": path}, [path])


def _screen(status: Status) -> Iterator[str]:
    rules = sum(status.knowledge.values()) - status.decisions
    shared = status.knowledge["shared"]
    budget = [_budget(status)] if rules else []
    rows = {
        "Hooks": _hooks(status),
        "Helped": list(_helped(status)) or ["nothing to show yet"],
        "Needs you": list(_attention(status)) or ["nothing"],
        "Rules": [f"{rules:,}, given to every agent or with their files", *budget],
        "Decisions": [f"{status.decisions:,}, given with their code"],
        "Fixes": [f"{sum(status.lessons.values()):,}, given when their error comes back"],
        "Guards": _guards(status),
        "Shared": [
            f"{counted(shared + status.lessons['shared'], 'note')} in git; the rest are yours"
        ],
        "Sessions": [f"{status.sessions:,}, with {counted(status.messages, 'message')} to search"],
        "Model": _model(status),
    }
    for label, lines in rows.items():
        if value := ("\n" + " " * 13).join(lines):
            yield f"{styled(f'{label:12}', bold=True)} {value}"
        if label == "Needs you":
            yield ""


def _helped(status: Status) -> Iterator[str]:
    if heeded := sum(guard.heeded for guard in status.guards):
        best = max(status.guards, key=lambda guard: guard.heeded)
        yield f"agents heeded {counted(heeded, 'stop')} by a guard"
        yield _times(best.heeded, best.title)
    if status.lessons_helped:
        shown = counted(status.lessons_shown, "time")
        yield f"a known fix worked {status.lessons_helped} of {shown}"
        yield from (_times(best.helped, best.title) for best in status.most_helpful[:1])
    if (week := status.week).briefed or week.recalled:
        yield (
            f"this week {counted(week.briefed, 'agent')} started with your rules, and "
            f"{counted(week.recalled, 'note')} came when needed"
        )


def _attention(status: Status) -> Iterator[str]:
    if status.contradictions:
        yield styled(counted(status.contradictions, "contradiction"), fg="yellow") + dim(
            " → tiers lint"
        )
    if away := status.on_other_branches:
        lacking = f"this branch lacks {counted(len(away), 'note')} that you shared on another"
        yield styled(lacking, fg="yellow") + dim(" → merge or rebase")
    if status.warnings:
        yield counted(status.warnings, "warning") + dim(" → tiers lint")
    waiting = {"proposal": status.proposals, "question": status.questions}
    if counts := [counted(number, noun) for noun, number in waiting.items() if number]:
        yield ", ".join(counts) + dim(" → tiers optimize")
    if status.left_out:
        count = styled(f"no room for {counted(len(status.left_out), 'note')}", fg="yellow")
        yield count + dim(" → tiers list, then pin, forget, or raise budget")
        yield dim(fitted(" · ".join(note.title for note in status.left_out[:2]), 14))
    if rules := status.repeated:
        yield f"you had to say {counted(len(rules), 'rule')} again" + dim(
            " → tiers edit ID --guard COMMAND"
        )
        yield _times(rules[0].times, f"{rules[0].id} {rules[0].title}")


def _hooks(status: Status) -> Iterator[str]:
    """Name the hosts that are served, or else the worst trouble; `doctor` has the rest."""
    troubles = [wiring for wiring in status.hooks if wiring.status != "ok"]
    working = [wiring.host for wiring in status.hooks if wiring.status == "ok"]
    # Trouble that names no host is everyone's.
    if working and all(wiring.host for wiring in troubles):
        yield f"on for {', '.join(working)}"
    if troubles:
        worst = min(troubles, key=lambda wiring: wiring.status != "problem")
        alike = [wiring.host for wiring in troubles if wiring.detail == worst.detail]
        detail = f"{', '.join(alike)}: {worst.detail}" if worst.host else worst.detail
        yield styled(detail, fg=_COLOURS[worst.status])
        yield dim(f"→ {worst.remedy}")
        if others := len(troubles) - len(alike):
            yield f"and {others} more" + dim(" → tiers doctor")


def _guards(status: Status) -> Iterator[str]:
    guards = status.guards
    stopped, overridden = sum(g.stopped for g in guards), sum(g.overridden for g in guards)
    if not stopped:
        yield f"{len(guards):,} in force"
        return
    heeded = sum(guard.heeded for guard in guards)
    stops = f"{counted(stopped, 'stop')}, {heeded} heeded, {overridden} overridden"
    yield f"{len(guards):,} in force; {stops}"


def _model(status: Status) -> Iterator[str]:
    if status.thinker == "rules":
        remedy = dim(" → tiers init --thinker claude")
        yield f"none, so most corrections and habits are missed{remedy}"
        return
    yield f"{status.thinker}: {status.spend} in 30 days"
    if status.token_share:
        yield f"learning has used {status.token_share:.2%} as many tokens as the sessions it read"
    if status.messages_waiting:
        yield f"{counted(status.messages_waiting, 'message')} not yet read by it" + dim(
            " → tiers upkeep"
        )
    if status.messages_passed_over:
        passed_over = counted(status.messages_passed_over, "message")
        yield f"{passed_over} that it kept failing on went to the word rules"
    if status.thinker_error:
        yield styled(f"failing: {status.thinker_error}", fg="red") + dim(" → tiers upkeep")


def _budget(status: Status) -> str:
    filled = round(_BAR * status.budget_used / (status.budget or 1))
    bar = styled("█" * filled, fg="green") + dim("░" * (_BAR - filled))
    return f"{bar} {status.budget_used:,} of {status.budget:,} characters at an agent's start"


def _times(count: int, text: str) -> str:
    return f"{dim(f'{count}×')} {fitted(text, 18)}"
