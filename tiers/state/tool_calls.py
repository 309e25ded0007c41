"""The project's recent commands and edits, redacted, which guards are learned from and tried on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tiers.state.sql import Queries

_KEPT = 30_000
_COLUMNS = "key, kind, subject, error, at, session, transcript, uuid, line"


@dataclass(frozen=True)
class ToolCall:
    """`subject` is a line of shell or an edited path, and `error` is None if the call passed.

    The error is empty if it showed only the state of the code, as a failing test's does.
    """

    key: str
    kind: Literal["command", "edit"]
    subject: str
    error: str | None
    at: str
    session: str
    transcript: str
    uuid: str | None
    line: int

    @property
    def order(self) -> tuple[str, int]:
        return self.at, self.line


class ToolCalls(Queries):
    def add(self, calls: Iterable[ToolCall]) -> None:
        marks = ", ".join(f":{name}" for name in _COLUMNS.split(", "))
        query = f"INSERT OR IGNORE INTO tool_calls ({_COLUMNS}) VALUES ({marks})"
        self._db.executemany(query, map(vars, calls))

    def newest_number(self) -> int:
        return int(self._value("SELECT max(number) FROM tool_calls") or 0)

    def failures(self, after: int = 0) -> list[ToolCall]:
        return self._select("kind = 'command' AND error IS NOT NULL AND number > ?", after)

    def passes_holding(self, parts: Sequence[str], after: int = 0) -> list[ToolCall]:
        """Return the commands that passed and have each of some texts in them."""
        holds = "".join(" AND instr(subject, ?)" for _ in parts)
        clause = f"kind = 'command' AND error IS NULL AND number > ?{holds}"
        return self._select(clause, after, *parts)

    def of_session(self, session: str, transcript: str) -> list[ToolCall]:
        return self._select("session = nullif(?, '') OR transcript = ?", session, transcript)

    def edited_paths(self) -> list[str]:
        return self._column("SELECT subject FROM tool_calls WHERE kind = 'edit' AND error IS NULL")

    def count_commands(self) -> int:
        return int(self._value("SELECT count(*) FROM tool_calls WHERE kind = 'command'"))

    def drop_old(self, before: str = "") -> None:
        query = "DELETE FROM tool_calls WHERE number <= ? OR at < ?"
        self._db.execute(query, (self.newest_number() - _KEPT, before))

    def _select(self, clause: str, *arguments: object) -> list[ToolCall]:
        query = f"SELECT {_COLUMNS} FROM tool_calls WHERE {clause} ORDER BY at, line"
        return [ToolCall(**row) for row in self._db.execute(query, arguments)]
