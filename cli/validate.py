"""`tiers validate`: run the project's checks and record the result."""

from __future__ import annotations

import os
from contextlib import suppress

import click

from tiers.hosts.reader import check_readable, current_session
from tiers.session.locate import current_transcript, with_subagents
from tiers.system.errors import TiersError
from tiers.transient.checks import LEVELS
from tiers.transient.plan import approve, configured_checks
from tiers.transient.validate import FAIL, CheckResult, ValidationRequest, validate
from tiers.workspace import Workspace

from .common import Number, json_option, repeatable, workspace
from .output import Output, dim, is_interactive, styled, wants_json

_COLOURS = {"pass": "green", "fail": "red", "unchecked": "yellow", "partial": "yellow"}


@click.command("validate")
@click.argument("focus", nargs=-1)
@click.option(
    "--level",
    type=click.Choice(list(LEVELS)),
    help=(
        "quick is lint and types; full, the default, adds tests; pre-deploy adds the build and a "
        "clean tree."
    ),
)
@repeatable(
    "--run",
    "commands",
    metavar="COMMAND",
    help="Run this in place of the project's checks; may repeat.",
)
@repeatable(
    "--criterion",
    "criteria",
    metavar="'TEXT :: COMMAND'",
    help="Something that must hold, and what proves it; may repeat.",
)
@click.option("--timeout", type=Number(0, min_open=True), metavar="SECONDS", help="For each check.")
@click.option(
    "--transcript", type=click.Path(), help="Check this transcript's claims, not the current one's."
)
@json_option
def validate_command(
    focus: tuple[str, ...],
    level: str | None,
    commands: tuple[str, ...],
    criteria: tuple[str, ...],
    timeout: float | None,
    transcript: str | None,
) -> Output:
    """Check the work, and record the result.

    The status is pass, fail, or partial if something was not checked. Only fail exits 1. Inside a
    package it runs that package's checks; at the root, also those of the packages that changed.

    \b
    Examples:
      tiers validate
      tiers validate --level quick
      tiers validate --criterion "The CLI starts :: ./shop --help"
    """
    if not all(map(str.strip, commands)):
        raise click.UsageError("--run needs a command.")
    if not level and focus and focus[0] in LEVELS:
        level, focus = focus[0], focus[1:]
    with workspace() as memory:
        if transcript:
            check_readable(transcript)
        # With --run the caller asks about those commands alone.
        elif not commands:
            with suppress(TiersError):
                transcript = current_transcript(memory.project)
        if not (commands or wants_json()):
            _ask_about_team_checks(memory)
        request = ValidationRequest(
            level=level or "full",
            commands=commands,
            criteria=criteria,
            transcripts=with_subagents(os.path.abspath(transcript)) if transcript else [],
            focus=" ".join(focus),
            timeout=timeout,
        )
        done = validate(memory, request, _show_progress)
    status = styled(done.status, fg=_COLOURS[done.status], bold=True)
    result = Output(done, [f"Status: {status}"], code=int(done.status == FAIL))
    if done.path:
        result.remarks.append(f"The record is {memory.project.shown(done.path)}")
    else:
        from .handover import hand_over_validation

        result.notices.append(hand_over_validation(request, done.findings))
    return result


def _show_progress(finding: CheckResult) -> None:
    """Checks can take minutes, so each is shown as it ends."""
    if wants_json():
        return
    status = styled(f"{finding.status:9}", fg=_COLOURS[finding.status])
    heading = f"{status}  {finding.name}"
    if finding.detail:
        heading += dim(f" ({finding.detail})")
    click.echo(heading)
    for line in finding.output.splitlines():
        click.echo(f"           {dim(line)}")


def _ask_about_team_checks(memory: Workspace) -> None:
    """There is no flag for this, since `/validate` may give any flag with no permission prompt."""
    _, waiting = configured_checks(memory)
    # Some hosts give their agent's commands a terminal.
    if not waiting or not is_interactive() or current_session():
        return
    source = memory.project.shown(memory.project.settings_files()[0])
    click.echo(f"{_visible(source)} has checks that you have not approved:")
    for name, command in waiting.items():
        click.echo(f"  {_visible(name)}: {_visible(command)}")
    if click.confirm("Run these commands, now and until they change?"):
        approve(memory.project, waiting)


def _visible(text: str) -> str:
    """Spell out control characters, which could hide a part of a command."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
