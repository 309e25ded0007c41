"""The record that `reflect` writes of a conversation."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from datetime import date

from tiers.language.own_words import gist
from tiers.notes.compose import compose
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.state.messages import Turn
from tiers.state.sources import Source
from tiers.system.clock import now
from tiers.system.templates import render
from tiers.text.digests import short_digest
from tiers.text.terms import terms
from tiers.text.width import shorten

RECORD_SECTIONS = ("tasks", "lessons", "patterns", "blockers", "suggestions", "next_steps")
_MOST_ITEMS = 15
_NEXT = re.compile(
    r"(?im)^[^\w\n]*+(?:next steps?|remaining|still to do|todo|follow-ups?)\b.*+\n"
    r"((?:\s*+(?:[-*]|\d++\.) .*+\n?)+)"
)

Sections = Mapping[str, list[str]]


def write_reflection(
    revision: Revision, transcripts: list[str], focus: str, found: Sections, written: Sections
) -> Note | None:
    """One record for a set of transcripts, brought up to date if they have grown.

    `found` are sections that Tiers worked out, and `written` those that a model wrote.
    """
    state = revision.state
    turns = [turn for path in transcripts for turn in state.messages.said_by("user", path)]
    note_id = short_digest("\n".join([*sorted(map(os.path.basename, transcripts)), focus]))
    key = short_digest(f"{len(turns)} {sorted(found.items())}")
    previous = revision.get(note_id)
    if previous and previous.details.get("key") == key and not written:
        return previous
    if _was_removed(revision, note_id) and not written:
        return None
    sections = _offline(revision, transcripts, turns, focus) | dict(found) | dict(written)
    title = f"Reflection: {shorten(focus or next(iter(sections['tasks']), 'a session'), 70)}"
    lists = {name: _bullets(sections.get(name, [])) for name in RECORD_SECTIONS}
    text = render(
        "records/reflection.md", title=title, summary=" ".join(sections["summary"]), **lists
    )
    fields = {
        "id": note_id,
        "created": date.today(),
        "origin": "reflect",
        "task": focus,
        "key": key,
    }
    if previous:
        is_edited = not revision.workspace.is_ours(previous)
        if is_edited:
            return previous
        return revision.regenerate(previous, compose(fields, text), "reflected")
    folder = os.path.join(revision.project.local_store, "reflection")
    source = Source(note_id, note_id, turns[0].session if turns else None, transcripts[0], at=now())
    return revision.create(folder, f"{date.today()}", fields, text, "reflected", source)


def _was_removed(revision: Revision, note_id: str) -> bool:
    memory = revision.state.memories.get(note_id)
    return bool(memory and memory.fate == "rejected")


def _offline(
    revision: Revision, transcripts: list[str], turns: list[Turn], focus: str
) -> dict[str, list[str]]:
    wanted = set(terms(focus))
    relevant = [turn for turn in turns if wanted and wanted & set(terms(turn.text))]
    requests = (gist(turn.text) for turn in (relevant or turns)[: 10 * _MOST_ITEMS])
    tasks = list(dict.fromkeys(text for text in requests if len(text) > 20))
    refused = [turn for turn in turns if turn.context == "rejection"][:_MOST_ITEMS]
    last = revision.state.messages.latest_by("assistant", transcripts[-1], 1)
    closing = "".join(turn.text for turn in last)
    planned = _NEXT.search(closing)
    count = f"{len(turns)} {'message' if len(turns) == 1 else 'messages'} from the user"
    count += f" in {len(transcripts)} transcripts." if len(transcripts) > 1 else "."
    by_model = revision.settings.thinker != "rules" and revision.state.summaries.get(
        transcripts[-1]
    )
    ending = f"The agent ended with: “{shorten(closing, 300)}”" if closing else ""
    return {
        "summary": [count, by_model or ending],
        "tasks": tasks,
        "blockers": [f"The user stopped a tool call: “{gist(turn.text)}”" for turn in refused],
        "next_steps": re.findall(r"(?:[-*]|\d+\.) (.*)", planned[1]) if planned else [],
    }


def _bullets(items: list[str]) -> str:
    lines = [f"- {shorten(item, 400)}" for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        lines.append(f"- and {len(items) - _MOST_ITEMS} more")
    return "\n".join(lines) or "None."
