"""`tiers upkeep`, `watch` and `prune`: the worker's jobs, done in the foreground."""

from __future__ import annotations

import signal
import threading

import click

from tiers.revision import revising
from tiers.transient.prune import prune
from tiers.worker.learn import Learned
from tiers.worker.run import upkeep

from .common import Number, dry_run_option, json_option, project, workspace
from .output import (
    Output,
    counted,
    learned_result,
    model_progress,
    print_result,
    progress,
    say,
    step_lines,
)


@click.command("upkeep")
@json_option
def upkeep_command() -> Output:
    """Do the worker's job now: read, learn and index."""
    with model_progress() as advance:
        learned = upkeep(project(), progress, advance=advance)
    result = learned_result(learned)
    if not (learned.steps or learned.failure):
        result.next_step = "Up to date."
    return result


@click.command("watch")
@json_option
def watch_command() -> Output:
    """Follow transcripts and hand edits until Ctrl-C.

    The hooks do the same work unseen; this is for watching it, or for a host without hooks.
    """
    from tiers.worker.watch import watch

    def report(learned: Learned) -> None:
        data = {"change": learned.change, "steps": learned.steps} if learned.steps else None
        print_result(Output(data, step_lines(learned.steps), notices=[learned.failure]))

    here, stop = project(), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    say(f"Watching {here.root}. Ctrl-C stops.")
    watch(here, stop, report)
    return Output()


@click.command("prune")
@click.option(
    "--older-than",
    type=Number(0),
    metavar="DAYS",
    help="Remove all of tier 4 that is at least this old.",
)
@dry_run_option
@json_option
def prune_command(older_than: float | None, dry_run: bool) -> Output:
    """Remove old records and faded candidates.

    Knowledge and lessons are never pruned. The worker does this by itself.
    """
    from tiers.review.optimize import cited_records

    with workspace() as memory, revising(memory, "prune", dry_run) as revision:
        pruned = [note.id for note in prune(revision, cited_records(memory), older_than)]
    total = f"{'Would prune' if dry_run else 'Pruned'} {counted(len(pruned), 'file')}."
    return Output({"pruned": pruned}, step_lines(revision.change.steps), [total])
