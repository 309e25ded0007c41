"""`tiers import`, `export` and `mcp`: the ways to and from other tools."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

import click

from tiers import hosts
from tiers.exchange.archive import export, import_path
from tiers.exchange.publish import publish
from tiers.exchange.targets import name_of
from tiers.project.paths import Project
from tiers.semantic.instructions import given_to
from tiers.system.errors import TiersError

from .common import dry_run_option, json_flag, json_option, repeatable, workspace
from .output import Output, counted, warned


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@dry_run_option
@json_option
def import_command(path: Path, dry_run: bool) -> Output:
    """Bring in notes from another tool, or from `export`.

    PATH is an auto-memory folder, a Serena folder, CLAUDE.md, AGENTS.md, Cursor rules, or an
    export. Imports are local, and the source is left untouched.

    \b
    Examples:
      tiers import ~/.claude/projects/-home-me-shop/memory
      tiers import .cursor/rules
    """
    with workspace() as memory:
        done = import_path(memory, path, dry_run)
    added = f"{'Would import' if dry_run else 'Imported'} {counted(len(done.added), 'note')}"
    return Output(
        data=vars(done) | {"skipped": [{"path": name, "cause": why} for name, why in done.skipped]},
        lines=[f"{added}, {len(done.updated)} updated, {done.known} already known."],
        remarks=warned(f"{name} {why}" for name, why in done.skipped),
        next_step="`tiers undo` reverts it." if done.added or done.updated else "",
    )


@click.command("export")
@repeatable(
    "--to",
    "start",
    type=click.Path(),
    metavar="FILE",
    help="Keep shared memory in this file or rules folder; may repeat.",
)
@repeatable(
    "--stop",
    type=click.Path(),
    metavar="FILE",
    help="Stop exporting there, and take out what Tiers wrote; may repeat.",
)
@dry_run_option
@json_flag(help="With --to or --stop, print JSON.")
def export_command(start: tuple[str, ...], stop: tuple[str, ...], dry_run: bool) -> Output:
    """Print every memory as JSON lines, or write out shared rules.

    With --to, shared notes reach agents that run without Tiers. FILE is a Markdown file, which gets
    a marked block, or .claude/rules, .cursor/rules or .github/instructions.

    \b
    Examples:
      tiers export > memory.jsonl
      tiers export --to AGENTS.md
      tiers export --stop AGENTS.md
    """
    with workspace() as memory:
        if not start and not stop:
            lines = (json.dumps(record, ensure_ascii=False) for record in export(memory))
            return Output(lines=list(lines))
        started = [name_of(memory.project, path) for path in start]
        stopped = [name_of(memory.project, path) for path in stop]
        if set(started) & set(stopped):
            raise click.UsageError("Give a file to --to or to --stop, not both.")
        done = publish(memory, started, stopped, dry_run)
    result = Output(
        data={"rules": done.rules, "changed": done.changed},
        lines=[f"{'Would change' if dry_run else 'Changed'} {name}" for name in done.changed],
        next_step=f"Commit this with {memory.project.store_name}/, so that teammates get it.",
        notices=warned(done.warnings),
    )
    if started and not dry_run:
        result.remarks += [
            f"Exporting {counted(done.rules, 'shared rule')} to {', '.join(started)}."
        ]
        if done.rules:
            result.remarks += warned(_hosts_that_miss(memory.project))
    if stopped and not dry_run:
        result.remarks += [f"No longer exporting to {', '.join(stopped)}."]
    return result


def _hosts_that_miss(here: Project) -> Iterator[str]:
    """Name each host that the team has an instruction file for, and that gets no export."""
    for host in hosts.NAMES:
        main = hosts.instructions(host).main[0]
        if os.path.isfile(os.path.join(here.root, main)):
            given = given_to(here, host, "main")
            if not (given.exported or given.exported_by_path):
                yield f"{host} does not read that here; for it, run `tiers export --to {main}`."


@click.command("mcp")
def mcp_command() -> Output:
    """Serve the memory over MCP on stdio. Needs the mcp extra.

    \b
    Example:
      claude mcp add tiers -- tiers mcp
    """
    try:
        from tiers.mcp import build_server
    except ImportError:
        raise TiersError(
            "The MCP server needs its SDK; install Tiers with the `mcp` extra."
        ) from None
    build_server(hosts.mcp_folder()).run("stdio")
    return Output()
