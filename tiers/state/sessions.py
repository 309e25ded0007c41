"""What is known of each transcript as a session, and how far it has been reflected on."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.state.sql import Queries


@dataclass(frozen=True)
class Session:
    """A main agent's conversation. `ended` is the time of its last record so far.

    It `is_over` if its host said so. `worded` marks the work that a model last wrote about.
    """

    transcript: str
    id: str
    branch: str
    ended: str
    is_over: bool = False
    is_reflected: bool = False
    worded: str = ""
    failures: int = 0


class Sessions(Queries):
    def save(self, session: Session, is_main: bool, tokens: int) -> None:
        """Record that a transcript has grown. A subagent's is kept only for its tokens."""
        self._db.execute(
            "INSERT INTO sessions (transcript, id, branch, ended, is_main, tokens) "
            "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (transcript) DO UPDATE "
            "SET branch = iif(?3 = '', branch, ?3), ended = max(ended, ?4), "
            "is_main = max(is_main, ?5), tokens = ?6, is_over = 0, is_reflected = 0",
            (session.transcript, session.id, session.branch, session.ended, is_main, tokens),
        )

    def get(self, transcript: str) -> Session | None:
        return next(iter(self._select("transcript = ?", transcript)), None)

    def latest(self, since: str = "") -> list[Session]:
        return self._select("is_main AND ended >= ? ORDER BY ended DESC, rowid DESC", since)

    def mark_over(self, transcript: str) -> None:
        self._update("is_over = 1", transcript)

    def mark_reflected(self, transcript: str) -> None:
        self._update("is_reflected = 1", transcript)

    def mark_worded(self, transcript: str, work: str) -> None:
        self._update("worded = ?, failures = 0", transcript, work)

    def count_failure(self, transcript: str) -> None:
        self._update("failures = failures + 1", transcript)

    def clear_failures(self) -> None:
        self._db.execute("UPDATE sessions SET failures = 0")

    def tokens(self) -> int:
        """Return the tokens that hosts report for all that has been read."""
        return int(self._value("SELECT total(tokens) FROM sessions"))

    def _update(self, change: str, transcript: str, *values: object) -> None:
        query = f"UPDATE sessions SET {change} WHERE transcript = ?"
        self._db.execute(query, (*values, transcript))

    def _select(self, clause: str, *arguments: object) -> list[Session]:
        columns = ", ".join(Session.__dataclass_fields__)
        rows = self._db.execute(f"SELECT {columns} FROM sessions WHERE {clause}", arguments)
        return [Session(**row) for row in rows]
