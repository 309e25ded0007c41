"""Printing. Data goes to stdout and messages to stderr, and stored text cannot steer a terminal."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from tiers.text.clean import clean
from tiers.text.width import shorten

if TYPE_CHECKING:
    from tiers.state.changes import Step
    from tiers.worker.learn import Learned

_MOST_STEPS = 12
_ORDER = ("learned", "promoted", "recorded", "shared")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=asdict))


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
        return iter(transcripts)
    return _tracked(transcripts)


def _tracked(transcripts: list[str]) -> Iterator[str]:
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


def print_steps(steps: Sequence[Step], most: int = _MOST_STEPS, indent: str = "") -> None:
    """Print the steps of a change, beginning with those that made something load or apply."""
    ranked = sorted(steps, key=lambda s: _ORDER.index(s.verb) if s.verb in _ORDER else len(_ORDER))
    width = max((len(step.verb) for step in ranked[:most]), default=0)
    for step in ranked[:most]:
        verb = styled(f"{step.verb:{width}}", fg="green" if step.verb in _ORDER else None)
        click.echo(
            f"{indent}{verb}  {dim(f'{step.memory:8}')}  "
            f"{fitted(step.text, width + 12 + len(indent))}"
        )
    if len(steps) > most:
        click.echo(dim(f"{indent}and {len(steps) - most} more"))


def print_learned(learned: Learned) -> None:
    new = {step.memory for step in learned.steps if step.verb != "reinforced"}
    print_steps([s for s in learned.steps if s.verb != "reinforced" or s.memory not in new])
    if any(step.verb == "noted" for step in learned.steps):
        say("What is noted is a candidate, and does not load; `tiers edit ID --local` loads one.")
    if learned.change:
        say(f"Undo with `tiers undo {learned.change}`, or drop one with `tiers forget ID`.")
