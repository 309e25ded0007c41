"""The failures that mining found, with what followed, and the error that each lesson is for."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from tiers.state.sql import AMONG, Queries, listed

# The values of `learned`: its fix is plain and awaits its lesson; it has one; only a model could
# make a lesson of it; a model has read it.
_PLAIN, _WRITTEN, _UNCLEAR, _JUDGED = 0, 1, 2, 3


@dataclass(frozen=True)
class StoredFix:
    transcript: str
    data: dict[str, Any]
    is_judged: bool = False


class Fixes(Queries):
    def save(self, call: str, fix: StoredFix, is_plain: bool) -> None:
        """Add a failure, or bring up to date one that was still open."""
        self._db.execute(
            "INSERT INTO fixes VALUES (?1, ?2, ?3, ?4) ON CONFLICT (call) DO UPDATE "
            f"SET data = ?3, learned = ?4 WHERE learned = {_UNCLEAR} "
            "AND json_extract(data, '$.passed') = ''",
            (call, fix.transcript, json.dumps(fix.data), _PLAIN if is_plain else _UNCLEAR),
        )

    def latest(self, most: int) -> list[StoredFix]:
        """Return the latest failures, and all that a lesson was written from with no model."""
        recent = "SELECT rowid FROM fixes ORDER BY rowid DESC LIMIT ?"
        return self._select(f"learned = {_WRITTEN} OR rowid IN ({recent})", most)

    def unlearned(self) -> list[StoredFix]:
        return self._select(f"learned = {_PLAIN}")

    def in_transcripts(self, transcripts: list[str]) -> list[StoredFix]:
        return self._select(f"transcript IN {AMONG}", listed(transcripts))

    def of_calls(self, calls: list[str]) -> list[StoredFix]:
        return self._select(f"call IN {AMONG}", listed(calls))

    def mark_learned(self, call: str) -> None:
        self._db.execute(f"UPDATE fixes SET learned = {_WRITTEN} WHERE call = ?", (call,))

    def mark_judged(self, calls: list[str]) -> None:
        update = f"UPDATE fixes SET learned = {_JUDGED} WHERE call IN {AMONG}"
        self._db.execute(update, (listed(calls),))

    def count_failure(self, call: str) -> None:
        """Record that a model gave no answer about a failure."""
        self._db.execute(
            "UPDATE fixes SET data = json_set(data, '$.failures', "
            "coalesce(json_extract(data, '$.failures'), 0) + 1) WHERE call = ?",
            (call,),
        )

    def save_error(self, lesson: str, error: str) -> None:
        """Keep a lesson's error, so that it is not mined again if the lesson is removed."""
        self._insert("REPLACE", "errors", memory=lesson, error=error)

    def errors(self) -> dict[str, str]:
        return {row["memory"]: row["error"] for row in self._db.execute("SELECT * FROM errors")}

    def _select(self, clause: str, *arguments: object) -> list[StoredFix]:
        rows = self._db.execute(f"SELECT * FROM fixes WHERE {clause} ORDER BY rowid", arguments)
        return [
            StoredFix(row["transcript"], json.loads(row["data"]), row["learned"] == _JUDGED)
            for row in rows
        ]
