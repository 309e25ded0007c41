"""Which commit messages a model has read. They are known by a digest, which outlasts a rebase."""

from __future__ import annotations

from collections.abc import Iterable

from tiers.state.sql import Queries


class Commits(Queries):
    def read(self) -> set[str]:
        return set(self._column("SELECT message FROM commits"))

    def mark_read(self, digests: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO commits VALUES (?)", zip(digests))
