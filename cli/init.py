from __future__ import annotations

import os
import shlex
import shutil

import click

from tiers.hosts import NAMES
from tiers.index.embed_model import DEFAULT_MODEL, load_embedder
from tiers.project.paths import Project, find_project
from tiers.project.settings import THINKERS, save_setting
from tiers.setup.detect import hosts_to_wire, importable
from tiers.setup.install import install
from tiers.system.files import is_within

from .common import json_option
from .first_read import learn_the_past, print_the_past
from .output import counted, is_interactive, print_json, say


@click.command("init")
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice([*NAMES, "none"]),
    help="The agent to wire up; may repeat. Default: Claude Code, and the others that are "
    "installed. Use none with the plugin.",
)
@click.option(
    "--user",
    "for_user",
    is_flag=True,
    help="Register hooks and skills for you, so that they reach every worktree.",
)
@click.option("--thinker", type=click.Choice(THINKERS), help="Who learns from your messages.")
@click.option(
    "--embed",
    is_flag=False,
    flag_value=DEFAULT_MODEL,
    metavar="[MODEL]",
    help="Use embeddings, from a model's name or folder. Needs the embed extra.",
)
@json_option
def command(
    hosts: tuple[str, ...], for_user: bool, thinker: str | None, embed: str | None, as_json: bool
) -> None:
    """Set up this project, and learn from its past sessions.

    It is safe to run again, and does not touch your other settings.

    \b
    Examples:
      tiers init
      tiers init --host codex
      tiers init --thinker claude --embed
    """
    project = find_project(os.getcwd(), for_setup=True)
    names = [host for host in hosts if host in NAMES]
    passed_over: list[str] = []
    if not hosts:
        names, passed_over = hosts_to_wire(project, for_user)
    done = install(project, names, for_user)
    project = done.project
    say(f"The memory is in {project.store_name}/.")
    for path in done.settings:
        say(f"Hooks are registered in {project.shown(path)}.")
    for reason in passed_over:
        say(reason)
    for path in done.kept_skills:
        say(f"{project.shown(path)} is your own skill, so it was left alone.")
    may_ask = is_interactive() and not as_json
    if embed:
        _use_embeddings(project, embed)
    learned = learn_the_past(project, thinker, may_ask)
    others = importable(project)
    if as_json:
        return print_json(
            {
                "store": project.store,
                "settings": done.settings,
                "steps": learned.steps,
                "importable": others,
            }
        )
    print_the_past(project, learned)
    for other in others:
        command = f"tiers import {shlex.quote(_from_here(project, other.path))}"
        say(f"Found {counted(other.notes, 'note')} in {other.name}; to import: {command}")
    for step in done.next_steps:
        say(step)
    if not shutil.which("tiers"):
        say("The slash commands need `tiers` on your PATH; install it with pipx or uv.")
    return say(
        "Ready. Start a new session and work as usual; `tiers status` shows what is learned."
    )


def _from_here(project: Project, path: str) -> str:
    """Return a path that works in the folder where `init` was run."""
    if is_within(path, project.root):
        return os.path.relpath(path)
    return path


def _use_embeddings(project: Project, model: str) -> None:
    if os.path.isdir(model):
        name = os.path.abspath(model)
    else:
        name = model
    load_embedder(project, name).close()
    save_setting(project.settings_files()[2], "embed_model", name)
