"""`tiers why`: what was decided about a file, and where a memory came from."""

from __future__ import annotations

import os
from collections.abc import Iterator

import click

from tiers.index.catalog import live_ids
from tiers.index.places import present_symbols
from tiers.project.paths import Project
from tiers.state.sources import Source
from tiers.text.width import shorten
from tiers.views.guards import GuardRecord, Meeting, met_by
from tiers.views.why import Provenance, described, notes_about, provenance_of
from tiers.workspace import Workspace, opened

from .common import complete_id, json_option, project_to_read
from .output import Output, counted, dim, fitted, minute, styled

_MOST_SOURCES = 10


@click.command("why")
@click.argument("memory_id", metavar="[ID | PATH]", required=False, shell_complete=complete_id)
@click.option("--command", "line", help="Say which guards this command would meet. It is not run.")
@json_option
def why_command(memory_id: str | None, line: str | None) -> Output:
    """Say what was decided about a file, or where a memory came from.

    \b
    Examples:
      tiers why pay/money.py
      tiers why 3fa2
    """
    if (memory_id is None) == (line is None):
        raise click.UsageError("Give either an ID or a path, or --command.")
    with opened(project_to_read()) as memory:
        if memory_id is None:
            meeting = met_by(memory, line or "")
            return Output(meeting, _meeting_lines(meeting))
        # An agent is told the path from the root, wherever it is working.
        for path in (os.path.abspath(memory_id), os.path.join(memory.project.root, memory_id)):
            if memory_id and os.path.exists(path) and not _is_an_id(memory, memory_id, path):
                return _about_file(memory, path)
        found = provenance_of(memory, memory_id)
    return Output(found.described(), [*_origin_lines(memory.project, found), *_later_lines(found)])


def _is_an_id(memory: Workspace, name: str, path: str) -> bool:
    """A folder may be called `db` or `e2e`, which is also how an id may start."""
    return os.path.isdir(path) and any(own.startswith(name) for own in live_ids(memory.index))


def _about_file(memory: Workspace, path: str) -> Output:
    about, name = notes_about(memory, path), memory.project.name_of(path)
    notes, lines = [note for note, _ in about], []
    renamed = present_symbols(memory.index, notes)
    for note, sources in about:
        subject = styled(", ".join(renamed.get(note.id) or note.paths) or name, bold=True)
        lines += [
            f"{subject} {dim(f'{note.id} · {note.scope} · {note.created}')}",
            styled(note.text),
        ]
        for source in sources[:1]:
            is_shown = source.quote in note.text or note.text in source.quote
            said = "" if is_shown else f"“{shorten(source.quote, 160)}” "
            lines.append(dim(f"  {said}{_where(source)}"))
        lines.append("")
    remarks = [] if about else [f"Nothing has been recorded about {name}."]
    memories = [described(note, sources, note.pinned) for note, sources in about]
    return Output({"path": name, "memories": memories}, lines[:-1], remarks)


def _where(source: Source) -> str:
    if source.commit:
        return f"commit {source.commit}"
    return f"{source.transcript}, line {source.line}" if source.line else "by command"


def _meeting_lines(meeting: Meeting) -> list[str]:
    if not meeting.guards:
        return ["It meets no guard, and would run."]
    guards = [f"{dim(guard.id)} {_guard_line(guard)}" for guard in meeting.guards]
    return [*guards, f"\nAn agent would be told:\n{styled(meeting.reason)}"]


def _guard_line(guard: GuardRecord) -> str:
    counts = (
        f"{counted(guard.stopped, 'stop')}, {guard.heeded} heeded, {guard.overridden} overridden"
    )
    return f"{'Strictly guards' if guard.strict else 'Guards'} {styled(guard.guard)}: {counts}."


def _origin_lines(here: Project, found: Provenance) -> Iterator[str]:
    note = found.note
    yield styled(note.title if note and "\n" in note.text else shorten(found.text, 400), bold=True)
    place = here.shown(note.path) if note else found.fate
    if found.successor:
        place += f", by {found.successor}"
    yield dim(f"{found.id} · {place} · strength {found.strength:.2f}")
    if sharer := found.shared_by:
        yield f"Shared by {sharer.name} on {sharer.day} {dim(f'(commit {sharer.commit})')}"
    for source in found.sources[:_MOST_SOURCES]:
        where = _where(source)
        if note and note.status == "record" and not source.line:
            where = f"session {source.session}"
        yield f"\n{minute(source.at)} UTC  “{styled(source.quote)}”\n  {dim(where)}"
    if len(found.sources) > _MOST_SOURCES:
        yield f"\nand {len(found.sources) - _MOST_SOURCES} more times"
    if note and not found.sources:
        who = "Written by Tiers in another clone" if note.origin else "Written by hand"
        yield f"\n{who}, {note.created}" + (f": “{note.quote}”" if note.quote else ".")
    for name, text in found.earlier:
        yield f"\nIt took the place of {dim(name)} {fitted(text, 30)}"


def _later_lines(found: Provenance) -> Iterator[str]:
    note, tally = found.note, found.tally
    if found.changes:
        yield "\nChanges"
    for change in found.changes:
        verbs = ", ".join(dict.fromkeys(step.verb for step in change.steps))
        when = dim(f"{minute(change.at)} UTC")
        yield f"  {when}  {verbs} by {change.actor} {dim(f'(change {change.id})')}"
    if note and note.tier == "reflexion":
        yield f"\nShown {tally.shown}, helped {tally.helped}, failed {tally.failed}."
        if found.is_hidden:
            yield "It is not working, so it is hidden until you edit it."
    if found.is_dropped:
        yield "\nIt was a guess by word rules, which a model or a later success did not bear out."
    if note and note.status == "candidate":
        yield (
            "\nIt is a candidate, and does not load: it may have been meant for one task. "
            f"`tiers edit {note.id} --local` loads it."
        )
    if found.guard:
        yield f"\n{_guard_line(found.guard)}"
    if found.repeated:
        sessions = counted(found.repeated, "later session")
        yield f"\nYou had to say it again in {sessions}, although agents had it."
    if since := found.recurrence:
        yield (
            f"\nApplied to {since.target} on {since.applied[:10]}, after {since.before} sessions. "
            f"Since then it has come up in {since.again} of {counted(since.sessions, 'session')}."
        )
    if found.stale:
        yield f"\nIt {found.stale}."
