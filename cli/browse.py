"""`tiers list`, `show`, `history` and `load`: what memory holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import click

from tiers import hosts
from tiers.index.places import present_symbols
from tiers.notes.kinds import Tier
from tiers.notes.note import Note
from tiers.notes.scan import TIERS
from tiers.semantic.load import load
from tiers.session.playback import conversation, turns_around
from tiers.text.markup import utf16_length
from tiers.text.terms import fold
from tiers.transient.unfinished import UNFINISHED, pointer
from tiers.views.fit import Fit, fit_of
from tiers.views.sessions import recent_sessions
from tiers.views.why import described, fields_of

from .common import (
    Day,
    complete_id,
    flag,
    json_option,
    repeatable,
    session_option,
    transcript_of,
    workspace,
)
from .output import Output, dim, fitted, minute, styled, warned

_RECENT_SESSIONS = 20
_KNOWLEDGE = "Knowledge, loaded at every spawn"
_WITH_CODE = "Decisions and rules that come with their code"
_LEFT_OUT = "Knowledge over the budget, given only when a prompt bears on it"
_SET_ASIDE = "Taken back or replaced, not loaded; `tiers optimize` settles these"
_MOST_TRANSIENT = 5
_OTHERS = {
    "active": "Lessons, given when their error happens",
    "candidate": "Candidates, not loaded",
    "record": "Records",
}


@click.command("list")
@repeatable("--tier", "tiers", type=click.Choice(TIERS), help="May repeat.")
@click.option("--scope", type=click.Choice(["shared", "local", "user"]))
@click.option("--tag", help="Only those with this tag.")
@json_option
def list_command(tiers: tuple[Tier, ...], scope: str | None, tag: str | None) -> Output:
    """List what is in memory."""
    with workspace() as memory:
        notes = [n for n in memory.notes(*dict.fromkeys(tiers)) if scope in (None, n.scope)]
        notes = [note for note in notes if not tag or fold(tag.lstrip("#")) in map(fold, note.tags)]
        warnings, fit = memory.warnings(), fit_of(memory)
        sources = memory.state.sources.by_memory()
        names = present_symbols(memory.index, notes)
    renamed = [replace(n, symbols=tuple(names[n.id])) if n.symbols else n for n in notes]
    return Output(
        data={
            "memories": [described(n, sources[n.id], n.id in fit.whole) for n in notes],
            "warnings": [{"path": path, "cause": cause} for path, cause in warnings],
        },
        lines=_grouped(renamed, fit, is_whole=bool(tiers or tag)),
        remarks=warned(f"{memory.project.shown(path)}: {cause}" for path, cause in warnings),
        next_step="" if notes else "Nothing yet. Work as usual, or try `tiers remember TEXT`.",
    )


def _grouped(notes: list[Note], fit: Fit, is_whole: bool) -> Iterator[str]:
    notes = sorted(notes, key=lambda note: (note.pinned, note.updated), reverse=True)
    for heading in (_KNOWLEDGE, _WITH_CODE, _LEFT_OUT, _SET_ASIDE, *_OTHERS.values()):
        if group := [note for note in notes if _heading(note, fit) == heading]:
            yield styled(heading, bold=True)
        is_cut = not is_whole and heading in (_OTHERS["candidate"], _OTHERS["record"])
        for note in group[:_MOST_TRANSIENT] if is_cut else group:
            line = fitted(_line(note, fit), 20)
            yield f"  {dim(f'{note.id:8}')}  {dim(f'{note.scope:6}')}  {line}"
        if is_cut and (more := len(group[_MOST_TRANSIENT:])):
            yield dim(f"  and {more} more; see `tiers list --tier transient`")


def _heading(note: Note, fit: Fit) -> str:
    if note.id in fit.overridden or (note.origin, note.status) == ("retraction", "active"):
        return _SET_ASIDE
    if note.tier != "semantic":
        return _OTHERS[note.status]
    if (note.is_decision or note.paths) and not note.pinned:
        return _WITH_CODE
    return _LEFT_OUT if note.id in fit.left_out else _KNOWLEDGE


def _line(note: Note, fit: Fit) -> str:
    marks = ""
    if note.origin == "retraction":
        verb = "takes back" if note.status == "active" else "may take back"
        return f"({verb} {', '.join(note.overrides) or 'a note that is gone'}) “{note.text}”"
    if misfit := fit.misfit(note.id):
        marks += f"({misfit}) "
    if note.pinned:
        marks += "(pinned) "
    if only := ", ".join([*note.agents, *note.symbols, *note.paths]):
        marks += f"(only {only}) "
    if note.is_fact and "\n" not in note.text:
        return marks + note.text
    return marks + note.title


@click.command("show")
@click.argument("memory_id", metavar="ID", shell_complete=complete_id)
@json_option
def show_command(memory_id: str) -> Output:
    """Show one memory. The start of an id will do."""
    with workspace() as memory:
        note, fit = memory.find(memory_id), fit_of(memory)
        data = described(note, memory.state.sources.of(note.id), note.id in fit.whole)
    facts = [note.id, note.tier, note.status, note.scope, note.updated]
    marks = filter(None, ["pinned" if note.pinned else "", fit.misfit(note.id)])
    lines = [
        dim(" · ".join([*facts, *marks, *(f"#{tag}" for tag in note.tags)])),
        dim(memory.project.shown(note.path)) + "\n",
        f"# {note.title}\n\n{note.text}" if note.titled else note.text,
    ]
    if note.guard:
        stops = "Strictly stops:" if note.guard.is_strict else "Stops:"
        lines.append(f"\n{dim(stops)} {note.guard}")
    if error := note.details.get("error"):
        lines.append(f"\n{dim('Matched to:')}\n{error}")
    return Output(data, lines, warned(note.warnings))


@click.command("history")
@click.argument("message", required=False, metavar="[ID]")
@click.option("--transcript", type=click.Path(), help="Show this file, from any project.")
@session_option
@click.option(
    "--around",
    type=click.IntRange(0, 100_000),
    default=3,
    show_default=True,
    help="Messages on each side of ID.",
)
@flag("--list", "is_listing", help="List recent sessions, newest first.")
@click.option("--since", type=Day(), help="With --list: YYYY-MM-DD, today or yesterday.")
@json_option
def history_command(
    message: str | None,
    transcript: str | None,
    session: str | None,
    around: int,
    is_listing: bool,
    since: str | None,
) -> Output:
    """List sessions, or show one, or what surrounds a search hit.

    With no arguments, shows the current session or else the latest. Tool output is left out.

    \b
    Examples:
      tiers history --list --since yesterday
      tiers history --session 5f0c2a1e
    """
    if is_listing or since:
        return _sessions(since)
    with workspace() as memory:
        if message:
            turns = turns_around(memory.state, message, around)
        else:
            turns = conversation(memory.state, transcript_of(memory, transcript, session))
    lines = []
    for turn in turns:
        role = styled(turn.role, bold=True, fg="cyan" if turn.role == "user" else None)
        about = f"{minute(turn.at)} · line {turn.line}"
        if message and turn.key.startswith(message):
            about += " · this one"
        lines.append(f"{role} {dim(about)}\n  " + turn.text.replace("\n", "\n  ") + "\n")
    messages = [fields_of(turn, "role", "uuid", "line", "text", "at") for turn in turns]
    return Output({"messages": messages}, lines)


def _sessions(since: str | None) -> Output:
    with workspace() as memory:
        found = recent_sessions(memory, since or "", None if since else _RECENT_SESSIONS)
    lines = []
    for one in found:
        about = " · ".join(
            filter(None, [one.branch, UNFINISHED if one.status == UNFINISHED else ""])
        )
        title = fitted(one.title, len(about) + 30)
        lines.append(
            f"{styled(one.id[:8], fg='cyan')}  {dim(minute(one.ended))}  {title}  {dim(about)}"
        )
    hint = "`tiers history --session ID` shows one." if found else "No session has been read."
    return Output({"sessions": found}, lines, next_step=hint)


@click.command("load")
@click.option("--agent", default="main", show_default=True, help="An agent type, such as Explore.")
@click.option("--host", type=click.Choice(hosts.NAMES), default=hosts.DEFAULT, show_default=True)
@json_option
def load_command(agent: str, host: str) -> Output:
    """Print exactly what an agent is given at its start."""
    with workspace() as memory:
        text, _ = load(memory.index, host, agent.lower())
        if agent.lower() == "main":
            text = f"{text}\n{pointer(memory.index)}".strip()
    return Output({"text": text, "units": utf16_length(text)}, [text])
