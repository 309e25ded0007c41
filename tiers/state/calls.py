"""The calls made to models."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tiers.state.sql import Queries
from tiers.system.clock import now


@dataclass(frozen=True)
class CallTotals:
    calls: int
    failed: int
    input_tokens: int
    output_tokens: int
    dollars: float

    def __str__(self) -> str:
        text = "1 call" if self.calls == 1 else f"{self.calls} calls"
        if self.failed:
            text += f" ({self.failed} failed)"
        # Some servers report no usage.
        if tokens := self.input_tokens + self.output_tokens:
            text += f", {tokens:,} tokens"
        if self.dollars:
            text += f", ${self.dollars:.2f}"
        return text


class Calls(Queries):
    def begin(self, thinker: str) -> int:
        """Count a call as interrupted until it ends, so that a crash cannot hide it."""
        used = {"input_tokens": 0, "output_tokens": 0, "dollars": 0}
        return self._insert(
            "INSERT", "calls", at=now(), thinker=thinker, error="interrupted", **used
        )

    def end(
        self, call: int, input_tokens: int, output_tokens: int, dollars: float, error: str
    ) -> None:
        self._db.execute(
            "UPDATE calls SET input_tokens = ?, output_tokens = ?, dollars = ?, error = ? "
            "WHERE rowid = ?",
            (input_tokens, output_tokens, dollars, error, call),
        )

    def totals(self, days: int) -> CallTotals:
        """Return the calls of the last days by UTC, today included."""
        since = (datetime.now(UTC) - timedelta(days=days - 1)).date().isoformat()
        # The latest call counts as interrupted while it is still under way.
        is_under_way = "error = 'interrupted' AND rowid = (SELECT max(rowid) FROM calls)"
        row = self._db.execute(
            f"SELECT count(*) AS calls, count(iif({is_under_way}, NULL, nullif(error, ''))) "
            "AS failed, "
            "coalesce(sum(input_tokens), 0) AS input_tokens, "
            "coalesce(sum(output_tokens), 0) AS output_tokens, total(dollars) AS dollars "
            "FROM calls WHERE at >= ?",
            (since,),
        ).fetchone()
        return CallTotals(**row)

    def tokens_after(self, count: int) -> int:
        """Return the tokens of all calls but the first few."""
        query = "SELECT total(input_tokens + output_tokens) FROM calls WHERE rowid > ?"
        return int(self._value(query, count))

    def failures_in_a_row(self) -> list[str]:
        """Return the times of the failures since the last call that worked, newest first."""
        return self._column(
            "SELECT at FROM calls WHERE rowid > "
            "(SELECT coalesce(max(rowid), 0) FROM calls WHERE error = '') ORDER BY rowid DESC"
        )
