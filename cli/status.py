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
    """Show the state of the memory on one screen."""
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
    week = status.week
    rows = {
        "Hooks": _hooks(status),
        "This week": [
            f"learned {week.learned:,}, briefed {counted(week.briefed, 'agent')}, "
            f"recalled {week.recalled:,}, stopped {counted(week.stopped, 'call')}"
        ],
        "1 Session": [_counts(transcript=status.transcripts, message=status.messages)],
        "2 Semantic": [_by_scope(status.knowledge, "note")],
        "3 Reflexion": [_by_scope(status.lessons, "lesson")],
        "4 Transient": [_counts(candidate=status.candidates, record=status.records)],
        "Budget": _budget(status),
        "Review": [_review(status)],
        "Lessons": _lessons(status),
        "Guards": _guards(status),
        "Said again": _repeated(status),
        "Model": _model(status),
    }
    for label, lines in rows.items():
        if value := ("\n" + " " * 13).join(lines):
            yield f"{styled(f'{label:12}', bold=True)} {value}"
        if label in ("This week", "4 Transient"):
            yield ""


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


def _lessons(status: Status) -> Iterator[str]:
    yield f"shown {counted(status.lessons_shown, 'time')}, helped {status.lessons_helped}"
    for best in status.most_helpful[:1]:
        yield _times(best.helped, best.title)


def _guards(status: Status) -> Iterator[str]:
    guards = status.guards
    stopped, overridden = sum(g.stopped for g in guards), sum(g.overridden for g in guards)
    if not stopped:
        yield f"{len(guards):,} in force"
        return
    heeded = sum(guard.heeded for guard in guards)
    stops = f"{counted(stopped, 'stop')}, {heeded} heeded, {overridden} overridden"
    yield f"{len(guards):,} in force; {stops}"
    yield _times(guards[0].stopped, f"{guards[0].guard} ({guards[0].heeded} heeded)")


def _repeated(status: Status) -> Iterator[str]:
    if rules := status.repeated:
        total = f"{counted(len(rules), 'rule')} that agents already had"
        yield total + dim(" → tiers remember TEXT --guard COMMAND")
        yield _times(rules[0].times, rules[0].title)


def _model(status: Status) -> Iterator[str]:
    if status.thinker == "rules":
        remedy = dim(" → tiers init --thinker claude")
        yield f"none, so most corrections and habits are missed{remedy}"
        return
    yield f"{status.thinker}: {status.spend} in 30 days"
    if status.token_share is not None:
        yield f"learning has used {status.token_share:.2%} as many tokens as the sessions it read"
    if status.messages_waiting:
        yield f"{counted(status.messages_waiting, 'message')} not yet read by it"
    if status.messages_passed_over:
        passed_over = counted(status.messages_passed_over, "message")
        yield f"{passed_over} that it kept failing on went to the word rules"
    if status.thinker_error:
        yield styled(f"failing: {status.thinker_error}", fg="red") + dim(" → tiers upkeep")


def _budget(status: Status) -> Iterator[str]:
    filled = round(_BAR * status.budget_used / (status.budget or 1))
    bar = styled("█" * filled, fg="green") + dim("░" * (_BAR - filled))
    yield f"{bar} {status.budget_used:,} of {status.budget:,} at each spawn"
    if status.left_out:
        count = styled(f"no room for {counted(len(status.left_out), 'note')}", fg="yellow")
        yield count + dim(" → tiers list, then pin, forget, or raise budget")
        yield dim(fitted(" · ".join(note.title for note in status.left_out[:2]), 14))


def _review(status: Status) -> str:
    waiting = {"proposal": status.proposals, "question": status.questions}
    parts = []
    if counts := [counted(number, noun) for noun, number in waiting.items() if number]:
        parts.append(", ".join(counts) + dim(" → tiers optimize"))
    if status.warnings:
        parts.append(counted(status.warnings, "warning") + dim(" → tiers lint"))
    return "; ".join(parts) or "nothing waits"


def _by_scope(counts: dict[str, int], noun: str) -> str:
    parts = ", ".join(f"{count:,} {scope}" for scope, count in counts.items() if count)
    return counted(sum(counts.values()), noun) + (dim(f" ({parts})") if parts else "")


def _counts(**numbers: int) -> str:
    return ", ".join(counted(number, noun) for noun, number in numbers.items())


def _times(count: int, text: str) -> str:
    return f"{dim(f'{count}×')} {fitted(text, 18)}"
