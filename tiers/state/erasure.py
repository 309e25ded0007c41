"""Erasing memories and text from every table, beyond undo."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tiers.state.memories import PURGED
from tiers.state.sql import AMONG, Meta, Queries, listed, transaction
from tiers.text.decode import decode


class _Column(NamedTuple):
    """A column that holds text. `place` is its name for people.

    `memory` is the column, if any, that names the memory whose text it is.
    """

    place: str
    table: str
    name: str
    memory: str = ""
    erased_by: Literal["scrub", "scrub_json", "deleting", "sealing"] = "scrub"


_COLUMNS = (
    _Column("the conversation copy", "messages", "text"),
    _Column("the conversation copy", "sessions", "branch"),
    _Column("summaries", "summaries", "text", erased_by="deleting"),
    _Column("memories' history", "memories", "text", memory="id"),
    _Column("memories' history", "errors", "error", memory="memory"),
    _Column("memories' history", "stale", "reason", memory="memory"),
    _Column("memories' history", "annotations", "triggers", erased_by="deleting"),
    _Column("memories' history", "annotations", "guard", erased_by="deleting"),
    _Column("sources", "sources", "quote", memory="memory"),
    _Column("the journal", "change_steps", "text", memory="memory"),
    _Column("the journal", "change_files", "before", erased_by="sealing"),
    _Column("tool calls", "tool_calls", "subject"),
    _Column("tool calls", "tool_calls", "error"),
    _Column("tool calls", "fixes", "data", erased_by="scrub_json"),
    _Column("tool calls", "cursors", "carried", erased_by="scrub_json"),
    _Column("logs", "calls", "error"),
)
Scrub = Callable[[str], str]


class Erasure(Queries):
    def erase(self, ids: list[str], scrub: Scrub, spared: list[str], change: int) -> None:
        """Blank some memories, and pass all other text through a function, except that of `spared`.

        `change` is the one that did the same to the notes. Neither it nor any other that saved
        the words can be undone afterwards.
        """
        with transaction(self._db):
            self._db.create_function("scrub", 1, lambda text: text and scrub(text))
            self._seal(listed(ids), scrub, listed(spared), change)
            self._blank(listed(ids))
            self._scrub(scrub, listed(spared))
            Meta(self._db).renew("identity")
        # Nothing may be left in free pages or the write-ahead log.
        self._db.execute("VACUUM")
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def texts(self) -> Iterator[tuple[str, str]]:
        """Yield all stored text, each with the name of its place."""
        for place, table, column, _, erased_by in _COLUMNS:
            for (value,) in self._db.execute(f"SELECT {column} FROM {table} WHERE {column} != ''"):
                if erased_by == "scrub_json":
                    yield from ((place, text) for text in _strings(json.loads(value)))
                else:
                    yield place, decode(value).text if isinstance(value, bytes) else value

    def _seal(self, ids: str, scrub: Scrub, spared: str, change: int) -> None:
        def is_dirty(path: str, data: bytes | None) -> bool:
            # Tiers names its files after their first words.
            texts = (os.path.basename(os.fsdecode(path)), decode(data or b"").text)
            return any(scrub(text) != text for text in texts)

        self._db.create_function("is_dirty", 2, is_dirty)
        self._db.execute(
            "UPDATE changes SET state = 'purged' WHERE id = ?"
            " OR id IN (SELECT change FROM change_files WHERE is_dirty(path, before))"
            f" OR id IN (SELECT change FROM change_steps WHERE memory IN {AMONG}"
            "  OR memory IN (SELECT memory FROM change_steps WHERE change = ?)"
            f"  OR (memory NOT IN {AMONG} AND (text != scrub(text)"
            "   OR memory IN (SELECT id FROM memories WHERE text != scrub(text)))))",
            (change, ids, change, spared),
        )
        sealed = "SELECT id FROM changes WHERE state = 'purged'"
        self._db.execute(f"DELETE FROM change_files WHERE change IN ({sealed})")

    def _blank(self, ids: str) -> None:
        for _, table, column, memory, _ in _COLUMNS:
            if memory:
                update = f"UPDATE {table} SET {column} = ? WHERE {memory} IN {AMONG}"
                self._db.execute(update, (PURGED, ids))
        self._db.execute(f"DELETE FROM annotations WHERE memory IN {AMONG}", (ids,))
        # Summaries quote the starts of messages, which no pattern may know.
        self._db.execute("DELETE FROM summaries")

    def _scrub(self, scrub: Scrub, spared: str) -> None:
        db = self._db
        db.create_function("scrub_json", 1, lambda t: json.dumps(_within(json.loads(t), scrub)))
        for _, table, column, memory, erased_by in _COLUMNS:
            if erased_by == "deleting":
                db.execute(f"DELETE FROM {table} WHERE {column} != scrub({column})")
            elif erased_by != "sealing":
                clean = f"{erased_by}({column})"
                update = f"UPDATE {table} SET {column} = {clean} WHERE {column} != {clean}"
                if memory:
                    db.execute(f"{update} AND {memory} NOT IN {AMONG}", (spared,))
                else:
                    db.execute(update)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _within(value: object, scrub: Scrub) -> object:
    if isinstance(value, dict):
        return {key: _within(item, scrub) for key, item in value.items()}
    if isinstance(value, list):
        return [_within(item, scrub) for item in value]
    if isinstance(value, str):
        return scrub(value)
    return value
