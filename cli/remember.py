"""`tiers remember`: add or correct one memory."""

from __future__ import annotations

import click

from tiers.index.overrides import overridden_by
from tiers.notes.guard import Guard
from tiers.notes.note import Note
from tiers.redaction.redact import MASK
from tiers.semantic.notices import held_back
from tiers.semantic.remember import remember
from tiers.semantic.update import Applied
from tiers.system import limits
from tiers.system.errors import TiersError
from tiers.text.width import shorten
from tiers.workspace import Workspace

from .common import Number, json_option, scope_of, workspace
from .output import dim, fitted, print_json, say, styled
from .piped import piped_text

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
@click.option(
    "--guard",
    "commands",
    multiple=True,
    metavar="COMMAND",
    help="Stop this command once; may repeat.",
)
@click.option(
    "--guard-before",
    "before",
    multiple=True,
    metavar="COMMAND",
    help="Give it as a step that is due before this command; may repeat.",
)
@click.option("--unless", multiple=True, metavar="WORD", help="But not with this word; may repeat.")
@click.option(
    "--guard-path",
    "guard_paths",
    multiple=True,
    metavar="GLOB",
    help="Stop an edit of such a file once; may repeat.",
)
@click.option(
    "--guard-text",
    multiple=True,
    metavar="TEXT",
    help="Stop an edit that adds this once; may repeat.",
)
@click.option("--strict", is_flag=True, help="Stop it every time.")
@click.option(
    "--quote",
    metavar="WORDS",
    help="For agents: the user's exact words. Unless they said them, TEXT is only a candidate.",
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
    commands: tuple[str, ...],
    before: tuple[str, ...],
    unless: tuple[str, ...],
    guard_paths: tuple[str, ...],
    guard_text: tuple[str, ...],
    strict: bool,
    quote: str | None,
    as_json: bool,
) -> None:
    """Remember something for every later agent.

    A repeat reinforces, and a correction replaces. TEXT of - reads stdin.

    \b
    Examples:
      tiers remember "Use pnpm, not npm."
      tiers remember --user "Answer in Spanish."
      tiers remember "Push with a lease." --guard "git push --force"
      tiers remember --path "db/**" "Never edit a merged migration."
    """
    fields = {
        "pinned": pin,
        "importance": importance,
        "tags": tags,
        "agents": agents,
        "paths": paths,
    }
    guard = Guard(
        commands=commands,
        before=before,
        unless=unless,
        paths=guard_paths,
        text=guard_text,
        is_strict=strict,
    )
    if problem := guard.problem():
        raise click.UsageError(f"Nothing was saved: {problem}.")
    is_widened = shared or user or pin or strict or importance is not None or tags or agents
    if quote is not None and is_widened:
        raise click.UsageError("With --quote, a note can have only paths and a guard, not strict.")
    if text == ("-",):
        words = piped_text(limits.STATEMENT_CHARS)
    else:
        words = " ".join(text)
    with workspace() as memory:
        if quote is None:
            outcome = remember(memory, words, scope_of(shared, user), fields, guard)
        else:
            outcome = _remember_quoted(memory, words, quote, paths, guard)
        if as_json:
            links = {
                name: getattr(outcome, name) for name in ("conflicts", "replaced", "overrides")
            }
            print_json(
                {"op": outcome.op, "id": outcome.note.id, "status": outcome.note.status, **links}
            )
        else:
            _print(memory, outcome)


def _remember_quoted(
    memory: Workspace, text: str, quote: str, paths: tuple[str, ...], guard: Guard
) -> Applied:
    from tiers.learning.remember_quote import remember_quoted

    if outcome := remember_quoted(memory, text, quote, paths, guard):
        return outcome
    raise TiersError(
        "Not saved: the user removed or changed this before. Tell them that saying it again after "
        "“remember:” brings it back."
    )


def _print(memory: Workspace, outcome: Applied) -> None:
    note = outcome.note
    if note.status == "candidate" and outcome.op != "DELETE":
        click.echo(f"noted  {dim(note.id)}  {fitted(note.text, 22)}")
        say(f"It is a candidate. {held_back(note)}")
        return
    text = note.was[0] if outcome.op == "DELETE" and outcome.overrides else note.text
    click.echo(f"{styled(_VERBS[outcome.op], fg='green')}  {dim(note.id)}  {fitted(text, 22)}")
    if note.guard and outcome.op != "DELETE":
        say(f"It stops {note.guard}.")
    if MASK in note.text:
        say("A secret in it was left out.")
    if outcome.op == "UPDATE" and outcome.replaced:
        say(f"It replaces {', '.join(outcome.replaced)}; `tiers undo` brings that back.")
    for other in map(memory.find, outcome.overrides):
        was = shorten(" ".join(overridden_by(note, other)) or other.text, 80)
        say(f"“{was}” ({other.id}) no longer loads for you{_settle(other)}.")
    for other in map(memory.find, outcome.conflicts):
        say(f"It may contradict “{shorten(other.text, 80)}” ({other.id}){_settle(other)}.")


def _settle(other: Note) -> str:
    return "" if other.scope == "user" else "; settle that in `tiers optimize`"
