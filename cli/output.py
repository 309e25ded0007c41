"""Printing. Data goes to stdout and messages to stderr, and stored text cannot steer a terminal."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import click

from tiers.system.errors import TiersError
from tiers.text.clean import clean
from tiers.text.width import shorten

if TYPE_CHECKING:
    from tiers.state.changes import Step
    from tiers.worker.learn import Learned

_MOST_STEPS = 12
_ORDER = ("retired", "learned", "promoted", "recorded", "shared")


@dataclass
class Output:
    """The result of a command. With --json, `data` is printed in place of the next three.

    `lines` are for stdout, and `remarks` for stderr, as is `next_step`, for which a dry run says
    that it was one. `notices` go to stderr even with --json. A `failure` is told last, and exits 1.
    """

    data: object = None
    lines: Iterable[str] = ()
    remarks: list[str] = field(default_factory=list)
    next_step: str = ""
    notices: list[str] = field(default_factory=list)
    failure: str = ""
    code: int = 0


def print_result(result: Output) -> None:
    """Print what a command returned. One that has several results calls this for each."""
    if wants_json() and result.data is not None:
        lines: Iterable[str] = [json.dumps(result.data, default=asdict)]
        messages = result.notices
    else:
        is_dry_run = click.get_current_context().meta.get("dry_run")
        ending = "Dry run: no memory was changed." if is_dry_run else result.next_step
        lines, messages = result.lines, [*result.notices, *result.remarks, ending]
    for line in lines:
        click.echo(line)
    for message in filter(None, messages):
        say(message)
    if result.failure:
        raise TiersError(result.failure)
    if result.code:
        raise click.exceptions.Exit(result.code)


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def warned(causes: Iterable[str]) -> list[str]:
    return [f"warning: {cause}" for cause in causes]


def minute(at: str) -> str:
    return at[:16].replace("T", " ")


def styled(text: str, **style: Any) -> str:
    if os.getenv("NO_COLOR"):
        return clean(text)
    return click.style(clean(text), **style)


def dim(text: str) -> str:
    return styled(text, dim=True)


def say(message: str) -> None:
    click.echo(clean(message), err=True)


def fitted(text: str, used: int) -> str:
    """Cut text to fit a line of which `used` columns are taken. A pipe gets 200 columns."""
    room = 200
    if sys.stdout.isatty():
        import shutil

        room = shutil.get_terminal_size().columns - used
    return shorten(clean(text), max(room, 20))


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: `1 memory`, `1,200 memories`."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y"):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}s"


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def progress(transcripts: list[str]) -> Iterator[str]:
    if len(transcripts) < 2 or not sys.stderr.isatty():
        yield from transcripts
        return
    with click.progressbar(transcripts, label="Reading transcripts", file=sys.stderr) as bar:
        yield from bar


@contextmanager
def model_progress() -> Iterator[Callable[[int, int], None]]:
    """A function that shows, in a terminal, how many of how many messages a model has read."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if not total or not sys.stderr.isatty():
                return
            if bar is None:
                label = "The model is reading"
                bar = stack.enter_context(
                    click.progressbar(length=total, label=label, file=sys.stderr, show_pos=True)
                )
            bar.update(done - bar.pos)

        yield advance


def step_lines(steps: Sequence[Step], most: int = _MOST_STEPS, indent: str = "") -> Iterator[str]:
    """Yield the steps of a change, beginning with those that changed what loads or applies."""
    ranked = sorted(steps, key=lambda s: _ORDER.index(s.verb) if s.verb in _ORDER else len(_ORDER))
    width = max((len(step.verb) for step in ranked[:most]), default=0)
    for step in ranked[:most]:
        yield indent + step_line(f"{step.verb:{width}}", step.memory, step.text, len(indent))
    if len(steps) > most:
        yield dim(f"{indent}and {len(steps) - most} more")


def step_line(verb: str, memory: str, text: str, used: int = 0) -> str:
    shown = styled(verb, fg="green" if verb.strip() in _ORDER else None)
    return f"{shown}  {dim(f'{memory:8}')}  {fitted(text, len(verb) + 12 + used)}"


def learned_result(learned: Learned) -> Output:
    new = {step.memory for step in learned.steps if step.verb != "reinforced"}
    result = Output(
        data={"change": learned.change, "steps": learned.steps},
        lines=step_lines(
            [s for s in learned.steps if s.verb != "reinforced" or s.memory not in new]
        ),
        failure=learned.failure,
    )
    if any(step.verb == "noted" for step in learned.steps):
        result.remarks.append(
            "What is noted is a candidate, and does not load; `tiers edit ID --local` loads one."
        )
    if learned.change:
        result.next_step = (
            f"Undo with `tiers undo {learned.change}`, or drop one with `tiers forget ID`."
        )
    return result
