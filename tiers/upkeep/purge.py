"""Removing a text from everything that Tiers keeps, beyond undo."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from tiers.learning.revision import Revision, revising
from tiers.search.database import discard
from tiers.session.history import renew_copy
from tiers.store.decode import decode
from tiers.store.errors import TiersError
from tiers.store.locks import Lock
from tiers.store.note import Note
from tiers.store.private import remove
from tiers.store.project import Project
from tiers.store.sources import sources_of
from tiers.store.state import transaction
from tiers.upkeep.launch import WORKER_LOCK
from tiers.upkeep.story import live_or_retired
from tiers.upkeep.worker import LONG_WAIT
from tiers.workspace import Workspace, opened

_GONE = "[purged]"
_SHORTEST = 4
_TEXT_COLUMNS = {
    "messages": "text",
    "summaries": "text",
    "memories": "text",
    "sources": "quote",
    "errors": "error",
    "change_steps": "text",
    "stale": "reason",
    "fixes": "data",
    "cursors": "carried",
}


def purge(
    project: Project, prefixes: Sequence[str], texts: Sequence[str], dry_run: bool
) -> list[str]:
    """Purge memories by id, and any further texts. Returns the ids of the memories that went."""
    if any(len(text.strip()) < _SHORTEST for text in texts):
        raise TiersError(f"A text to purge needs at least {_SHORTEST} characters; give more of it.")
    with Lock(project.history_file(WORKER_LOCK), LONG_WAIT):
        with opened(project) as workspace:
            ids = [live_or_retired(workspace, prefix)[1] for prefix in prefixes]
            pattern = _pattern(
                [*texts, *(text for name in ids for text in _wordings(workspace, name))]
            )
            with revising(workspace, "purge", dry_run) as revision:
                for note in workspace.notes():
                    _purge_note(revision, note, pattern, note.id in ids)
            ids = list(dict.fromkeys([*ids, *revision.retired]))
            if dry_run:
                return ids
            _purge_history(workspace.state, ids, pattern, revision.change.id)
        _drop_caches(project, pattern)
    return ids


def _wordings(workspace: Workspace, note_id: str) -> list[str]:
    note, _ = live_or_retired(workspace, note_id)
    rows = workspace.state.execute("SELECT text FROM memories WHERE id = ?", (note_id,))
    found = [row[0] for row in rows] + [
        source.quote for source in sources_of(workspace.state, note_id)
    ]
    found += [note.text, note.quote, note.details.get("error", "")] if note else []
    lines = [
        line for text in found for line in text.split("\n") if len(line) > 20 and line[0] != "#"
    ]
    return found + lines


def _pattern(texts: list[str]) -> re.Pattern[str]:
    bare = {text.strip(" .…\n") for text in texts} - {_GONE}
    # Some columns hold JSON, where the same text is escaped.
    forms = {
        form for text in bare if len(text) >= _SHORTEST for form in (text, json.dumps(text)[1:-1])
    }
    choices = (
        r"\s+".join(map(re.escape, form.split())) for form in sorted(forms, key=len, reverse=True)
    )
    return re.compile("|".join(choices) or "(?!)", re.I)


def _purge_note(revision: Revision, note: Note, pattern: re.Pattern[str], is_named: bool) -> None:
    if not (current := revision.get(note.id)):
        return
    decoded = decode(revision.bytes_of(current))
    is_single = note.origin and note.status != "record"
    if is_named or (is_single and pattern.search(decoded.text)):
        revision.retire(current, "rejected", "purged")
    elif pattern.search(decoded.text):
        revision.rewrite(current, decoded.encode(pattern.sub(_GONE, decoded.text)))


def _purge_history(
    state: sqlite3.Connection, ids: list[str], pattern: re.Pattern[str], change: int
) -> None:
    state.create_function(
        "holds",
        1,
        lambda text: bool(
            text and pattern.search(text if isinstance(text, str) else decode(text).text)
        ),
    )
    state.create_function("purged", 1, lambda text: pattern.sub(_GONE, text))
    named = "(SELECT value FROM json_each(?1))"
    with transaction(state):
        # A change that cannot be undone whole is not undone at all, and its file names hold words
        # too.
        state.execute(
            "UPDATE changes SET state = 'purged' WHERE id = ?2 OR id IN (SELECT change FROM "
            "change_steps "
            f"WHERE memory IN {named}) OR id IN (SELECT change FROM change_files WHERE "
            "holds(before))",
            (json.dumps(ids), change),
        )
        state.execute(
            "DELETE FROM change_files WHERE change IN (SELECT id FROM changes WHERE state = "
            "'purged')"
        )
        for table, key, column in (
            ("memories", "id", "text"),
            ("sources", "memory", "quote"),
            ("change_steps", "memory", "text"),
            ("errors", "memory", "error"),
        ):
            state.execute(
                f"UPDATE {table} SET {column} = ?2 WHERE {key} IN {named}", (json.dumps(ids), _GONE)
            )
        for table, column in _TEXT_COLUMNS.items():
            state.execute(f"UPDATE {table} SET {column} = purged({column}) WHERE holds({column})")
        # Summaries quote the starts of messages, which the pattern may not know.
        state.execute("DELETE FROM summaries")
        renew_copy(state)
    state.execute("VACUUM")
    state.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _drop_caches(project: Project, pattern: re.Pattern[str]) -> None:
    history = Path(project.history)
    for path in (*history.rglob("index*.db"), history / "vectors.db"):
        discard(str(path))
    for path in (history / "notices", history / "errors.log", *history.glob("state.db.damaged-*")):
        if path.is_file() and (
            path.name == "notices" or pattern.search(path.read_text("utf-8", "replace"))
        ):
            remove(str(path))
