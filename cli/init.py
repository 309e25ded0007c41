"""`tiers init` and `uninstall`."""

from __future__ import annotations

import os
import shlex
import shutil

import click

from tiers.exchange.targets import recorded
from tiers.hosts import NAMES
from tiers.index.embed_model import DEFAULT_MODEL, load_embedder
from tiers.project.paths import find_project, user_store
from tiers.project.settings import THINKERS, save_setting
from tiers.setup.detect import hosts_to_wire, importable
from tiers.setup.install import install, uninstall
from tiers.system.files import is_within

from .common import flag, json_option, project, repeatable
from .first_read import learn_the_past, what_was_learned
from .output import Output, counted, is_interactive, say, wants_json


@click.command("init")
@repeatable(
    "--host",
    "hosts",
    type=click.Choice([*NAMES, "none"]),
    help="The agent to wire up; may repeat. Default: Claude Code, and the others that are "
    "installed. Use none with the plugin.",
)
@flag(
    "--user",
    "for_user",
    help="Register hooks and skills for you, so that they reach every worktree.",
)
@click.option("--thinker", type=click.Choice(THINKERS), help="Who learns from your messages.")
@click.option("--model", metavar="NAME", help="The thinker's model. Default: a mid-sized one.")
@click.option(
    "--embed",
    is_flag=False,
    flag_value=DEFAULT_MODEL,
    metavar="[MODEL]",
    help="Use embeddings, from a model's name or folder. Needs the embed extra.",
)
@json_option
def init_command(
    hosts: tuple[str, ...],
    for_user: bool,
    thinker: str | None,
    model: str | None,
    embed: str | None,
) -> Output:
    """Set up this project, and learn from its past sessions.

    It is safe to run again, and does not touch your other settings.

    \b
    Examples:
      tiers init
      tiers init --host codex
      tiers init --thinker claude --embed
    """
    here = find_project(os.getcwd(), for_setup=True)
    names, passed_over = [host for host in hosts if host in NAMES], list[str]()
    if not hosts:
        names, passed_over = hosts_to_wire(here, for_user)
    done = install(here, names, for_user)
    here = done.project
    # Said at once, since what follows may ask a question or take minutes.
    say(f"The memory is in {here.store_name}/.")
    for path in done.settings:
        say(f"Hooks are registered in {here.shown(path)}.")
    for reason in done.passed_over + passed_over:
        say(reason)
    for path in done.kept_skills:
        say(f"{here.shown(path)} is your own skill, so it was left alone.")
    if embed:
        name = os.path.abspath(embed) if os.path.isdir(embed) else embed
        load_embedder(here, name).close()
        save_setting(here.settings_files()[2], "embed_model", name)
    learned = learn_the_past(here, thinker, model, may_ask=is_interactive() and not wants_json())
    if learned.turns and not wants_json():
        say(f"Read {counted(learned.turns, 'past message')} of yours.")
    others = importable(here)
    lines, remarks = what_was_learned(here, learned)
    for other in others:
        path = os.path.relpath(other.path) if is_within(other.path, here.root) else other.path
        command = f"tiers import {shlex.quote(path)}"
        remarks.append(
            f"Found {counted(other.notes, 'note')} in {other.name}; to import: {command}"
        )
    remarks += done.next_steps
    if not shutil.which("tiers"):
        remarks.append("The slash commands need `tiers` on your PATH; install it with pipx or uv.")
    data = {"store": here.store, "settings": done.settings, "steps": learned.steps}
    ready = "Ready. Start a new session and work as usual; `tiers status` shows what is learned."
    return Output(data | {"importable": others}, lines, remarks, next_step=ready)


@click.command("uninstall")
@flag("--user", "for_user", help="Also remove what `init --user` added, for all projects.")
@json_option
def uninstall_command(for_user: bool) -> Output:
    """Remove the hooks and skills. Memories stay."""
    here = project()
    removed = uninstall(here, for_user)
    lines = [f"removed {'from ' if p.endswith('.json') else ''}{here.shown(p)}" for p in removed]
    left = [
        "This stays, and you can delete it once no agent is running:",
        f"  {here.shown(here.store)}/  the notes, some of which git may hold for your team",
        f"  {here.shown(here.state_folder)}/  the history, with a copy of your conversations",
        f"  {user_store()}/  your own notes and history, for all projects",
        "Delete the history too if you delete the notes, or it will restore them.",
    ]
    left += [
        f"To take the rules out of {name}: tiers export --stop {name}" for name in recorded(here)
    ]
    return Output({"removed": removed}, lines, left)
