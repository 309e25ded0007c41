"""What the commands have in common: the project, and a few options."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import partial
from math import isfinite
from typing import Any

import click
from click.shell_completion import CompletionItem

from tiers.notes.kinds import Scope
from tiers.project.paths import Project, find_project, require_project
from tiers.system.errors import TiersError
from tiers.workspace import Workspace, opened

from .output import Output, say, warned


def _note_for_printing(context: click.Context, option: click.Parameter, is_given: bool) -> bool:
    context.meta[str(option.name)] = is_given
    return is_given


flag = partial(click.option, is_flag=True)
repeatable = partial(click.option, multiple=True)
json_flag = partial(flag, "--json", callback=_note_for_printing, expose_value=False)
json_option = json_flag(help="Print JSON.")
dry_run_option = flag(
    "--dry-run", callback=_note_for_printing, help="Say what would change, and change no memory."
)
session_option = click.option("--session", metavar="ID", help="Use this session's transcript.")
brief_option = flag("--brief", help="Print a brief for the agent in a slash command.")


class Number(click.FloatRange):
    """A range that refuses `nan`, which is neither inside nor outside one."""

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number = float(super().convert(value, param, ctx))
        if not isfinite(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class Day(click.ParamType):  # type: ignore[type-arg]
    """A day, as YYYY-MM-DD."""

    name = "day"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if (back := {"today": 0, "yesterday": 1}.get(value.lower())) is not None:
            return (date.today() - timedelta(days=back)).isoformat()
        try:
            return datetime.strptime(value, "%Y-%m-%d").date().isoformat()
        except ValueError:
            self.fail(f"{value} is not YYYY-MM-DD, today or yesterday.", param, ctx)


def project() -> Project:
    return require_project(os.getcwd())


@contextmanager
def workspace() -> Iterator[Workspace]:
    from tiers.exchange.targets import keeping_current

    here = project()
    with keeping_current(here, say), opened(here) as memory:
        yield memory


def project_to_read() -> Project:
    """Return the project, even before `init`, if a team has committed notes to it."""
    here = find_project(os.getcwd())
    return here if os.path.isdir(here.store) else project()


def brief_of(write: Callable[[Workspace], str]) -> Output:
    """Give an expected error in place of a brief, since failing would abort the slash command."""
    try:
        with workspace() as memory:
            return Output(lines=[write(memory)])
    except TiersError as error:
        return Output(lines=[f"There is no brief: {error}"])


def transcript_of(memory: Workspace, path: str | None, session: str | None) -> str:
    from tiers.session.locate import current_transcript

    return os.path.abspath(path) if path else current_transcript(memory.project, session)


def scope_of(shared: bool, user: bool) -> Scope:
    if shared and user:
        raise click.UsageError("Give --shared or --user, not both.")
    if shared:
        return "shared"
    if user:
        return "user"
    return "local"


def complete_id(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    try:
        with workspace() as memory:
            return [
                CompletionItem(n.id, help=n.title) for n in memory.notes() if n.id.startswith(start)
            ]
    except TiersError:
        return []


def unmatched(project: Project, globs: Iterable[str]) -> list[str]:
    """Warn of each glob that covers no file: a mistyped path would keep a note from every agent."""
    from tiers.notes.globs import covers
    from tiers.system.processes import git

    listed = git(project.root, "ls-files", "-z", "-co", "--exclude-standard")
    return warned(
        f"`{glob}` matches no file here, so no agent is given the note yet."
        for glob in globs
        if glob and listed and not any(covers(glob, name) for name in listed.split("\0"))
    )
