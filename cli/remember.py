from __future__ import annotations

import sys

import click

from tiers.learning.remember import remember
from tiers.learning.update import Outcome
from tiers.store.note import shorten
from tiers.store.redact import MASK
from tiers.workspace import Workspace

from .common import Number, json_option, scope_of, workspace
from .output import dim, fitted, print_json, say, styled

_VERBS = {"ADD": "learned", "UPDATE": "updated", "DELETE": "retracted", "NOOP": "reinforced"}


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option("--shared", is_flag=True, help="Put it where git shares it.")
@click.option("--user", is_flag=True, help="Keep it for all your projects.")
@click.option("--pin", is_flag=True, help="Load it before all else.")
@click.option("--importance", type=Number(0, 1), help="From 0 to 1; the default is 0.5.")
@click.option("--tag", "tags", multiple=True, help="May repeat.")
@click.option(
    "--agent", "agents", multiple=True, help="Load it only for this agent type; may repeat."
)
@click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="GLOB",
    help="Give it only when such a file comes up; may repeat.",
)
@json_option
def command(
    text: tuple[str, ...],
    shared: bool,
    user: bool,
    pin: bool,
    importance: float | None,
    tags: tuple[str, ...],
    agents: tuple[str, ...],
    paths: tuple[str, ...],
    as_json: bool,
) -> None:
    """Remember something for every later agent.

    A repeat reinforces, and a correction replaces. TEXT of - reads stdin.

    \b
    Examples:
      tiers remember "Use pnpm, not npm."
      tiers remember --user "Answer in Spanish."
      tiers remember --path "db/**" "Never edit a merged migration."
    """
    fields = {
        "pinned": pin,
        "importance": importance,
        "tags": tags,
        "agents": agents,
        "paths": paths,
    }
    with workspace() as memory:
        outcome = remember(
            memory,
            sys.stdin.read() if text == ("-",) else " ".join(text),
            scope_of(shared, user),
            fields,
        )
        if as_json:
            links = {
                name: getattr(outcome, name) for name in ("conflicts", "replaced", "overrides")
            }
            print_json({"op": outcome.op, "id": outcome.note.id, **links})
        else:
            _print(memory, outcome)


def _print(memory: Workspace, outcome: Outcome) -> None:
    note = outcome.note
    click.echo(f"{styled(_VERBS[outcome.op], fg='green')}  {dim(note.id)}  {fitted(note.text, 22)}")
    if MASK in note.text:
        say("A secret in it was left out.")
    if outcome.op == "UPDATE" and outcome.replaced:
        say(f"It replaces {', '.join(outcome.replaced)}; `tiers undo` brings that back.")
    for verb, ids in (("overrides", outcome.overrides), ("may contradict", outcome.conflicts)):
        for other in map(memory.find, ids):
            text = note.details.get("was") if other.id in outcome.overrides else ""
            advice = "" if other.scope == "user" else "; settle that in `tiers optimize`"
            say(f"It {verb} “{shorten(text or other.text, 80)}” ({other.id}){advice}.")
