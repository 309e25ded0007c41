"""The `tiers` command, and its one error boundary."""

from __future__ import annotations

import io
import os
import sqlite3
import sys
from collections.abc import Callable
from importlib import import_module

import click

from tiers import __version__
from tiers.state.healing import again_if_healed, naming_refusals
from tiers.system.errors import ReadOnly, TiersError
from tiers.text.clean import clean

from .output import print_result

SECTIONS = {
    "Every day": ("status", "remember", "forget", "list", "search", "optimize"),
    "Set up": ("init", "doctor", "uninstall"),
    "Look closer": ("show", "why", "history", "load", "log", "report"),
    "Learn from a task": ("reflect", "reflexion", "validate"),
    "Look after": ("edit", "undo", "lint", "prune", "upkeep", "watch"),
    "Connect": ("import", "export", "mcp"),
}
_NAMES = [name for names in SECTIONS.values() for name in names]
# A command is `NAME_command` in the file of its name, unless it shares one of these.
_SHARED_FILES = {
    "browse": ("list", "show", "history", "load"),
    "connect": ("import", "export", "mcp"),
    "diagnose": ("doctor", "lint"),
    "init": ("uninstall",),
    "journal": ("log", "undo"),
    "remember": ("edit",),
    "status": ("report",),
    "upkeep": ("watch", "prune"),
}
_EXAMPLES = """\b
Examples:
  tiers init
  tiers remember "Prices are stored as integer cents."
  make 2>&1 | tiers reflexion match
  tiers optimize

\b
Run `tiers COMMAND --help` for more. For completion, add to ~/.bashrc:
  eval "$(_TIERS_COMPLETE=bash_source tiers)"
"""


class LazyGroup(click.Group):
    """A group that imports a command only when it is run, since most of a run's time is imports."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        file = next((file for file, names in _SHARED_FILES.items() if cmd_name in names), cmd_name)
        module = import_module(f".{file}", __package__)
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _NAMES and not ctx.resilient_parsing:
            from rapidfuzz import fuzz, process

            close = process.extractOne(args[0], _NAMES, scorer=fuzz.ratio, score_cutoff=60)
            message = f"No such command '{args[0]}'."
            if close:
                message += f" Did you mean '{close[0]}'?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(f"{n:9}", c.get_short_help_str(66)) for n, c in commands if c])


@click.group(
    cls=LazyGroup,
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
    result_callback=print_result,
)
@click.version_option(__version__, message="tiers %(version)s")
def tiers() -> None:
    """A four-tier memory for coding agents, in plain Markdown."""


def run() -> None:
    run_guarded(_run)


def _run() -> int | None:
    try:
        with naming_refusals():
            code: int | None = tiers.main(prog_name="tiers", standalone_mode=False)
    except ReadOnly as refusal:
        from .handover import hand_over_command

        hand_over_command(sys.argv[1:], refusal)
        return 0
    return code


def run_guarded(action: Callable[[], int | None]) -> None:
    """Exit with an action's code, or with a sentence on why it failed."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = again_if_healed(action)()
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except Exception as error:  # noqa: BLE001 - the boundary
        from tiers.redaction.redact import redact

        click.echo(f"tiers: {redact(clean(_explained(error)))}", err=True)
        code = 1
    sys.exit(code)


def _explained(error: Exception) -> str:
    if isinstance(error, TiersError):
        return str(error)
    if isinstance(error, OSError):
        where = error.filename or "the disk"
        return (
            f"Cannot use {where} ({error.strerror or error}); check its permissions and free space."
        )
    if isinstance(error, sqlite3.OperationalError):
        return f"Cannot use the history database ({error}); check permissions and free space."
    from tiers.project.activity import log_failure
    from tiers.project.paths import find_project

    project = find_project(os.getcwd())
    if not project.initialised:
        raise error
    return (
        f"This is a bug ({error!r}); the traceback is in {log_failure(project, 'command', error)}."
    )
