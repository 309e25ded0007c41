"""Spare copies of the notes that git does not hold, in a database beside `state.db`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tiers.state.connection import open_database
from tiers.state.sql import Queries, transaction

# 1.1.0 made these tables and did not number their format.
_FIRST_FORMAT = """
CREATE TABLE IF NOT EXISTS spares (
    home TEXT, name TEXT, stamp INTEGER, modified REAL, data BLOB, PRIMARY KEY (home, name)
);
CREATE TABLE IF NOT EXISTS stashed (home TEXT, name TEXT, PRIMARY KEY (home, name));
ALTER TABLE stashed ADD COLUMN holder TEXT NOT NULL DEFAULT '';
DROP TABLE IF EXISTS stand_ins
"""


@dataclass(frozen=True)
class Spare:
    """A file's bytes. `name` is its path within `home`, the folder that could be lost."""

    home: str
    name: str
    stamp: int
    modified: float
    data: bytes


class Spares(Queries):
    def homes(self) -> list[str]:
        return self._column("SELECT DISTINCT home FROM spares")

    def stamps(self, home: str) -> dict[str, int]:
        return dict(self._db.execute("SELECT name, stamp FROM spares WHERE home = ?", (home,)))

    def oldest(self, home: str) -> float:
        return float(self._value("SELECT min(modified) FROM spares WHERE home = ?", home) or 0)

    def get(self, home: str, name: str) -> Spare:
        query = "SELECT * FROM spares WHERE home = ? AND name = ?"
        return Spare(*self._db.execute(query, (home, name)).fetchone())

    def put(self, spare: Spare) -> None:
        self._insert("REPLACE", "spares", **vars(spare))

    def drop(self, home: str, name: str) -> None:
        self._db.execute("DELETE FROM spares WHERE home = ? AND name = ?", (home, name))
        self.mark_back(home, name)

    def away(self) -> dict[tuple[str, str], str]:
        """Return what took each file that went by accident, by its home and name."""
        rows = self._db.execute(
            "SELECT home, name, holder FROM stashed JOIN spares USING (home, name)"
        )
        return {(home, name): holder for home, name, holder in rows}

    def mark_away(self, home: str, name: str, holder: str) -> None:
        self._insert("REPLACE", "stashed", home=home, name=name, holder=holder)

    def mark_back(self, home: str, name: str) -> None:
        self._db.execute("DELETE FROM stashed WHERE home = ? AND name = ?", (home, name))


@contextmanager
def holding_spares(path: str, patience: float) -> Iterator[Spares]:
    """Open the copies for one transaction, during which nobody else restores or copies."""
    # With no write-ahead log, a dropped copy leaves nothing to read.
    db = open_database(path, (_FIRST_FORMAT,), patience, has_log=False)
    with closing(db), transaction(db):
        yield Spares(db)
