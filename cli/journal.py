"""`tiers log` and `undo`: the changes to memory."""

from __future__ import annotations

import click

from tiers.state.undo import undo

from .common import dry_run_option, json_option, workspace
from .output import Output, dim, minute, step_lines, styled


@click.command("log")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=10, show_default=True)
@json_option
def log_command(limit: int) -> Output:
    """List the changes to memory, newest first."""
    with workspace() as memory:
        changes = memory.state.changes.entries(limit)
    lines = []
    for change in changes:
        about = dim(f"{minute(change.at)} UTC" + (" · undone" if change.undone else ""))
        lines.append(
            f"{styled(str(change.id), fg='cyan')} {styled(change.actor, bold=True)} {about}"
        )
        lines += step_lines(change.steps, indent="  ")
    return Output({"changes": changes}, lines, [] if changes else ["Nothing has changed yet."])


@click.command("undo")
@click.argument("change", type=click.IntRange(0, 2**62), required=False, metavar="[ID]")
@dry_run_option
@json_option
def undo_command(change: int | None, dry_run: bool) -> Output:
    """Revert the latest change to memory, or one from `log`.

    What is undone is not learned or proposed again. A file edited since is never overwritten.
    """
    with workspace() as memory:
        undone = undo(memory.project, memory.state, change, dry_run)
    heading = f"{'Would undo' if dry_run else 'Undid'} change {undone.id}, by {undone.actor}:"
    is_review = undone.actor == "optimize" and any(s.verb != "proposed" for s in undone.steps)
    return Output(
        data={"id": undone.id, "actor": undone.actor, "steps": undone.steps},
        lines=[heading, *step_lines(undone.steps, indent="  ")],
        next_step="`tiers optimize --reconsider` proposes these again." if is_review else "",
    )
