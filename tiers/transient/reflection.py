"""The record of a session: its facts, and what a model or its agent said of it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from datetime import date
from itertools import islice

from tiers.notes.compose import compose
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.state.sources import Source
from tiers.system.clock import days_ago
from tiers.text.digests import short_digest
from tiers.text.width import fit_tokens, shorten
from tiers.transient.unfinished import DAYS, UNFINISHED
from tiers.transient.work import MOST_WORDED, Work, asked_in, work_in
from tiers.workspace import Workspace

REFLECT = "reflect"
# The lists that a model or an agent may write, in the order of the record.
WRITTEN_LISTS = ("tasks", "next_steps", "blockers", "suggestions", "lessons", "patterns")
# What is said of how a session ended holds only until it goes on.
_OF_THE_ENDING = ("status", "tasks", "next_steps")
_FACTS = ("files", "commits", "last_test_run", "last_reply")
_MOST_ITEMS, _LATER_REQUESTS, _LEAST_REQUEST = 15, 4, 60

# Lists of lines by name: the headings in lower case, and `title` and `status`.
Sections = Mapping[str, list[str]]


def reflection_id(work: Work) -> str:
    return short_digest(f"session {work.session.id or work.session.transcript}")


def due_for_facts(workspace: Workspace) -> list[Work]:
    """Return the sessions that have grown and are recent enough for a record, oldest first."""
    settings, sessions = workspace.settings, workspace.state.sessions.latest()
    if not settings.keep_conversations:
        return []
    cutoff = days_ago(settings.prune_days)
    grown = [session for session in sessions[: settings.prune_records] if not session.is_reflected]
    recent = list(work_in(workspace, [session for session in grown if session.ended >= cutoff]))
    older = work_in(workspace, [session for session in grown if session.ended < cutoff])
    return [*recent, *islice(older, max(0, MOST_WORDED - len(recent)))][::-1]


def write_reflection(
    revision: Revision, work: Work, written: Sections, focus: str = ""
) -> Note | None:
    """Write or bring up to date a session's one record, unless the user edited or removed it."""
    session, note_id = work.session, reflection_id(work)
    previous, memory = revision.get(note_id), revision.state.memories.get(note_id)
    if previous and not revision.workspace.is_ours(previous):
        return previous
    if memory and not previous and not written:
        return None
    if written:
        revision.state.sessions.mark_worded(session.transcript, work.mark)
    elif previous and session.worded:
        written = _still_true(previous, is_current=session.worded == work.mark)
    sections = _facts(work) | {name: lines for name, lines in written.items() if lines}
    if "summary" in sections:
        del sections["last_reply"]
    focus = focus or (previous.details.get("task", "") if previous else "")
    title = shorten(focus or sections["title"][0], 80)
    fields = {
        "id": note_id,
        "created": date.fromisoformat(session.ended[:10]),
        "origin": REFLECT,
        "session": session.id,
        "branch": session.branch,
        "status": "".join(sections["status"]),
        "task": focus,
    }
    text = _text(title, session.branch, sections)
    if not previous:
        folder = os.path.join(revision.project.local_store, "reflection")
        source = Source(note_id, note_id, session.id, session.transcript, at=session.ended)
        # The file is named by its day, since a purge can take words out of its text alone.
        return revision.create(folder, session.ended[:10], fields, text, "reflected", source)
    if (data := compose(fields, text)) == revision.bytes_of(previous):
        return previous
    return revision.regenerate(previous, data, "reflected")


def close_continued(revision: Revision) -> None:
    """Unfinished work passes to the next session on its branch, unless that edits other files."""
    sessions = revision.state.sessions.latest(days_ago(DAYS))
    works = [Work(revision.workspace, session) for session in sessions]
    for number, work in enumerate(works):
        note = revision.get(reflection_id(work))
        if not note or note.details.get("status") != UNFINISHED:
            continue
        for later in works[:number]:
            if later.session.branch != work.session.branch:
                continue
            is_mended = work.ends_failing and later.test_result == "passed"
            is_same_work = set(work.files) & set(later.files) or (later.commits and not later.files)
            if is_mended or is_same_work or (later.files and not work.files):
                revision.set_fields(note, {"status": "continued"})
                if not later.names_its_task and not later.session.worded:
                    write_reflection(revision, later, {}, note.title)
                break


def sections_in(note: Note) -> dict[str, list[str]]:
    """Return the items under each heading of a reflection, whoever wrote it."""
    _, *parts = re.split(r"(?m)^#{2,3} +(.+?)[ :]*$", note.text)
    found = {}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        items = (" ".join(item.split()) for item in re.split(r"(?m)^(?:[-*]|\d+\.) +", body))
        found[heading.lower().replace(" ", "_")] = [i for i in items if i not in ("", "None.")]
    return found


def _still_true(previous: Note, is_current: bool) -> Sections:
    kept = {name: lines for name, lines in sections_in(previous).items() if name not in _FACTS}
    kept |= {"title": [previous.title], "status": [previous.details.get("status", "")]}
    return {name: lines for name, lines in kept.items() if is_current or name not in _OF_THE_ENDING}


def _facts(work: Work) -> dict[str, list[str]]:
    asked = dict.fromkeys(map(asked_in, work.requests[:1] + work.requests[1:][-50:]))
    later = [text for text in asked if text != work.task and len(text) >= _LEAST_REQUEST]
    tests = []
    if test := work.last_test:
        tests = [f"`{shorten(test.subject, 200)}` {work.test_result}."]
    return {
        "title": [work.title],
        "status": [UNFINISHED] if work.ends_failing else [],
        "tasks": list(filter(None, [work.task, *later[-_LATER_REQUESTS:]])),
        "files": [f"`{name}`" for name in work.files],
        "commits": work.commits,
        "last_test_run": tests,
        "last_reply": [fit_tokens(" ".join(work.last_reply.split()), 170)]
        if work.last_reply
        else [],
    }


def _text(title: str, branch: str, sections: Sections) -> str:
    state = {UNFINISHED: "Not finished.", "finished": "Finished."}.get("".join(sections["status"]))
    place = branch and f"On branch `{branch}`."
    parts = [f"# {title}", " ".join(filter(None, [place, state]))]
    for name in ("summary", *WRITTEN_LISTS, *_FACTS):
        if items := sections.get(name):
            parts += [f"## {name.replace('_', ' ').capitalize()}", _body(name, items)]
    return "\n\n".join(filter(None, parts))


def _body(name: str, items: list[str]) -> str:
    if name == "summary":
        return shorten(" ".join(items), 2000).lstrip("# ")
    lines = [f"- {shorten(item, 700)}" for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        lines.append(f"- and {len(items) - _MOST_ITEMS} more")
    return "\n".join(lines)
