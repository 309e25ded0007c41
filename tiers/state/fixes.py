"""The fixes that mining found, and the error that each lesson is for."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from tiers.state.sql import AMONG, Queries, listed

# The values of `learned`. Only a model can make a lesson of a fix that the rules passed over.
_WAITING, _DONE, _PASSED_OVER = 0, 1, 2


@dataclass(frozen=True)
class StoredFix:
    transcript: str
    data: dict[str, Any]


class Fixes(Queries):
    def add(self, call: str, fix: StoredFix, is_lesson: bool) -> None:
        row = {
            "transcript": fix.transcript,
            "data": json.dumps(fix.data),
            "learned": _stage(is_lesson),
        }
        self._insert("INSERT OR IGNORE", "fixes", call=call, **row)

    def update(self, call: str, data: dict[str, Any], is_lesson: bool) -> None:
        update = "UPDATE fixes SET data = ?, learned = ? WHERE call = ? AND learned != ?"
        self._db.execute(update, (json.dumps(data), _stage(is_lesson), call, _DONE))

    def undecided(self, most: int) -> list[StoredFix]:
        """Return the fixes that wait, and then the latest of those that were passed over."""
        chosen = "SELECT rowid FROM fixes WHERE learned != ? ORDER BY learned, rowid DESC LIMIT ?"
        return self._select(f"rowid IN ({chosen})", _DONE, most)

    def unlearned(self) -> list[StoredFix]:
        return self._select("learned = ?", _WAITING)

    def in_transcripts(self, transcripts: list[str]) -> list[StoredFix]:
        return self._select(f"transcript IN {AMONG}", listed(transcripts))

    def of_calls(self, calls: list[str]) -> list[StoredFix]:
        return self._select(f"call IN {AMONG}", listed(calls))

    def mark_learned(self, call: str) -> None:
        self._db.execute("UPDATE fixes SET learned = ? WHERE call = ?", (_DONE, call))

    def save_error(self, lesson: str, error: str) -> None:
        """Keep a lesson's error, so that it is not mined again if the lesson is removed."""
        self._insert("REPLACE", "errors", memory=lesson, error=error)

    def errors(self) -> dict[str, str]:
        return {row["memory"]: row["error"] for row in self._db.execute("SELECT * FROM errors")}

    def _select(self, clause: str, *arguments: object) -> list[StoredFix]:
        query = f"SELECT transcript, data FROM fixes WHERE {clause} ORDER BY rowid"
        rows = self._db.execute(query, arguments)
        return [StoredFix(row["transcript"], json.loads(row["data"])) for row in rows]


def _stage(is_lesson: bool) -> int:
    if is_lesson:
        return _WAITING
    return _PASSED_OVER
