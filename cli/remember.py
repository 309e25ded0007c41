"""`tiers remember` and `edit`: add, correct or adjust one memory."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args

import click

from tiers.code.definitions import own_name
from tiers.code.places import files_of
from tiers.index.overrides import overridden_by
from tiers.index.places import place_decisions
from tiers.notes.compose import is_set
from tiers.notes.guard import Guard
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.notes.read import read_bytes
from tiers.redaction.redact import MASK
from tiers.semantic.notices import held_back
from tiers.semantic.remember import adjust, edit, remember
from tiers.semantic.update import Applied
from tiers.system import limits
from tiers.system.errors import TiersError
from tiers.system.files import read_limited
from tiers.text.width import shorten
from tiers.workspace import Workspace

from .common import (
    Number,
    complete_id,
    flag,
    json_option,
    repeatable,
    scope_of,
    unmatched,
    workspace,
)
from .output import Output, is_interactive, step_line, step_lines, warned
from .piped import piped_text

_SYMBOL_HELP = "Make it a decision that comes with this function, class or constant; may repeat"
_VERBS = {"ADD": "learned", "UPDATE": "updated", "DELETE": "retracted", "NOOP": "reinforced"}

# For each field of a guard: its flag, what that takes, and its help.
_GUARD_OPTIONS = {
    "commands": ("--guard", "COMMAND", "Stop this command"),
    "before": ("--guard-before", "COMMAND", "Give it as a step that is due before this command"),
    "needs": ("--needs", "COMMAND", "The step is done if this has passed since the last edit"),
    "needs_paths": ("--needs-path", "GLOB", "The step is done if such a file has changed"),
    "unless": ("--unless", "WORD", "But not with this word"),
    "paths": ("--guard-path", "GLOB", "Stop an edit of such a file"),
    "text": ("--guard-text", "TEXT", "Stop an edit that adds this"),
}


def _guard_options(command: Callable[..., Output]) -> Callable[..., Output]:
    for name, (option, takes, does) in reversed(_GUARD_OPTIONS.items()):
        command = repeatable(option, name, metavar=takes, help=f"{does}; may repeat.")(command)
    return command


@click.command("remember")
@click.argument("words", nargs=-1, required=True, metavar="TEXT...")
@flag("--shared", help="Put it where git shares it.")
@flag("--user", help="Keep it for all your projects.")
@flag("--pin", help="Load it before all else.")
@click.option("--importance", type=Number(0, 1), help="From 0 to 1; the default is 0.5.")
@repeatable("--tag", "tags", help="May repeat.")
@repeatable("--agent", "agents", help="Load it only for this agent type; may repeat.")
@repeatable(
    "--path", "globs", metavar="GLOB", help="Give it only when such a file comes up; may repeat."
)
@repeatable("--symbol", "symbols", metavar="NAME", help=f"{_SYMBOL_HELP}.")
@_guard_options
@flag("--strict", help="Stop it every time, even if it is sent again.")
@click.option(
    "--quote",
    metavar="WORDS",
    help="For agents: the user's exact words. Unless they said them, TEXT is only a candidate.",
)
@json_option
def remember_command(
    words: tuple[str, ...],
    shared: bool,
    user: bool,
    pin: bool,
    importance: float | None,
    tags: tuple[str, ...],
    agents: tuple[str, ...],
    globs: tuple[str, ...],
    symbols: tuple[str, ...],
    strict: bool,
    quote: str | None,
    **guarded: Any,
) -> Output:
    """Remember something for every later agent.

    A repeat reinforces, and a correction replaces. TEXT of - reads stdin.

    \b
    Examples:
      tiers remember "Use pnpm, not npm."
      tiers remember --user "Answer in Spanish."
      tiers remember "Push with a lease." --guard "git push --force"
      tiers remember --path "db/**" "Never edit a merged migration."
      tiers remember "Verify first." --guard-before "git push" --needs "make verify"
      tiers remember --symbol round_half "Half cents go down, as at the bank."
    """
    guard = Guard(is_strict=strict, **guarded)
    if problem := guard.problem():
        raise click.UsageError(f"Nothing was saved: {problem}.")
    _check_symbols(symbols)
    fields = {"pinned": pin, "importance": importance, "tags": tags, "agents": agents}
    if quote is not None and (shared or user or strict or any(map(is_set, fields.values()))):
        raise click.UsageError(
            "With --quote, a note can have only paths, symbols and a guard, not strict."
        )
    text = piped_text(limits.STATEMENT_CHARS) if words == ("-",) else " ".join(words)
    with workspace() as memory:
        if quote is None:
            scope = scope_of(shared, user)
            return _described(
                memory, remember(memory, text, scope, fields | {"paths": globs}, guard, symbols)
            )
        from tiers.learning.remember_quote import remember_quoted

        if outcome := remember_quoted(memory, text, quote, globs, guard, symbols):
            return _described(memory, outcome)
    raise TiersError(
        "Not saved: the user removed or changed this before. Tell them that saying it again after "
        "“remember:” brings it back."
    )


def _check_symbols(symbols: Iterable[str]) -> None:
    for symbol in symbols:
        if not own_name(symbol) or "/" in symbol or " " in symbol.partition("(")[0]:
            raise click.UsageError(f"`{symbol}` is not a name in code; for a file, use --path.")


def _where_it_comes(memory: Workspace, note: Note) -> Iterator[str]:
    if note.symbols:
        place_decisions(memory.index, is_forced=True)
        files = files_of(memory.project, [note])[note.id]
        nowhere = (
            f"It comes with no code yet: {', '.join(note.symbols)} is defined nowhere, or in many "
            f"files. Check the spelling, or give `tiers edit {note.id}` a --symbol or --path."
        )
        yield f"It comes with {', '.join(files)}." if files else nowhere


def _described(memory: Workspace, outcome: Applied) -> Output:
    note, is_retraction = outcome.note, outcome.op == "DELETE"
    links = {name: getattr(outcome, name) for name in ("conflicts", "replaced", "overrides")}
    data = {"op": outcome.op, "id": note.id, "status": note.status, **links}
    if note.status == "candidate" and not is_retraction:
        remark = f"It is a candidate. {held_back(note)}"
        return Output(data, [step_line("noted", note.id, note.text)], [remark])
    text = note.was[0] if is_retraction and outcome.overrides else note.text
    line = step_line(_VERBS[outcome.op], note.id, text)
    return Output(data, [line], list(_consequences(memory, outcome)))


def _consequences(memory: Workspace, outcome: Applied) -> Iterator[str]:
    note = outcome.note
    if note.guard and outcome.op != "DELETE":
        yield f"It stops {note.guard}."
    yield from _where_it_comes(memory, note)
    if MASK in note.text:
        yield "A secret in it was left out."
    if outcome.op == "UPDATE" and outcome.replaced:
        yield f"It replaces {', '.join(outcome.replaced)}; `tiers undo` brings that back."
    for other in map(memory.find, outcome.overrides):
        was = shorten(" ".join(overridden_by(note, other)) or other.text, 80)
        yield f"“{was}” ({other.id}) no longer loads for you{_settle(other)}."
    for other in map(memory.find, outcome.conflicts):
        yield (
            f"It is worded like “{shorten(other.text, 80)}” ({other.id}), which also loads. "
            f"If that no longer holds, `tiers forget {other.id}`."
        )


def _settle(other: Note) -> str:
    return "" if other.scope == "user" else "; settle that in `tiers optimize`"


@click.command("edit")
@click.argument("memory_id", metavar="ID", shell_complete=complete_id)
@flag("--shared", help="Move it to where git shares it.")
@flag("--local", help="Keep it to this clone.")
@flag("--user", help="Keep it for all your projects.")
@click.option("--pin/--unpin", default=None, help="Load it before all else, or stop doing so.")
@repeatable(
    "--path",
    "globs",
    metavar="GLOB",
    help="Give it only when such a file comes up; may repeat. '' lifts the limit.",
)
@repeatable("--symbol", "symbols", metavar="NAME", help=f"{_SYMBOL_HELP}. '' unties it.")
@_guard_options
@click.option("--strict/--no-strict", "is_strict", default=None, help="Stop it every time, or not.")
def edit_command(
    memory_id: str, pin: bool | None, globs: tuple[str, ...], symbols: tuple[str, ...], **flags: Any
) -> Output:
    """Share, pin, limit or guard a memory, or open it in your editor.

    A guard's flag replaces what that flag had, and '' clears it. Editing the file directly works
    just as well, but is not in `tiers log`.

    \b
    Examples:
      tiers edit "integer cents" --shared --pin
      tiers edit 3fa2 --path "web/**"
      tiers edit "use pnpm" --guard npm --guard yarn
    """
    scopes = [scope for scope in get_args(Scope) if flags.pop(scope)]
    if len(scopes) > 1:
        raise click.UsageError("Give only one of --shared, --local and --user.")
    _check_symbols(filter(None, symbols))
    guard = {name: value for name, value in flags.items() if value not in (None, ())}
    if not scopes and pin is None and not (globs or symbols or guard):
        return _open_in_editor(memory_id)
    with workspace() as memory:
        scope = next(iter(scopes), None)
        note, steps = adjust(memory, memory_id, scope, pin, globs or None, symbols or None, guard)
        placed = list(_where_it_comes(memory, note)) if symbols else []
    if scope == "shared":
        from tiers.review.proposals.sharing import guard_warning

        placed += filter(None, [guard_warning(note)])
    if not steps:
        return Output(remarks=["Nothing changed."])
    return Output(
        lines=step_lines(steps),
        remarks=[*unmatched(memory.project, globs), *placed],
        next_step=f"It is in {memory.project.shown(note.path)}; `tiers undo` reverts this.",
    )


def _open_in_editor(memory_id: str) -> Output:
    with workspace() as memory:
        note = memory.find(memory_id)
        if not is_interactive() and not (os.getenv("VISUAL") or os.getenv("EDITOR")):
            raise TiersError(
                f"There is no terminal for an editor; set EDITOR, or edit {note.path}."
            )
        original = read_bytes(note.path)
        handle, name = tempfile.mkstemp(
            suffix=".md", prefix="edit-", dir=memory.project.state_folder
        )
        with open(handle, "wb") as file:
            file.write(original)
        try:
            click.edit(filename=name)
            edited = read_limited(name)
            remarks = ["Nothing changed."]
            if edited != original:
                remarks = warned(edit(memory, note, edited).warnings)
                remarks.append(f"Saved {memory.project.shown(note.path)}")
        except TiersError as error:
            raise TiersError(f"{error} Your version is in {name}.") from None
        except click.ClickException:
            os.unlink(name)
            raise
        os.unlink(name)
    return Output(remarks=remarks)
