"""Keeping spare copies of the notes that git does not hold. `safekeeping` restores from them."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.scan import every_note
from tiers.project.paths import LOCAL_FOLDERS, Project, user_history, user_store
from tiers.redaction.redact import redact
from tiers.state.connection import open_database
from tiers.state.sql import PATIENCE, Queries, transaction
from tiers.system.errors import TiersError
from tiers.system.files import is_within, stamp_of
from tiers.text.decode import decode

_KINDS = ("knowledge", "reflexion")
# The home of shared notes is the store of a checkout. That of the main one has a name that
# survives moving the clone.
MAIN_STORE = "."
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


class Keeper:
    """The copies of one store: the project's, or the user's."""

    def __init__(self, project: Project, spares: Spares, is_users: bool) -> None:
        self.spares = spares
        self.project = project
        self.is_users = is_users
        self.store = user_store() if is_users else project.local_store
        self.private = _KINDS if is_users else LOCAL_FOLDERS

    def follow(self, path: str, is_new: bool) -> None:
        """Bring one file's copy up to date. Of shared notes, only those Tiers made have one."""
        homes = list(self.private)
        if not self.is_users and self.project.git_dir:
            is_main = self.project.root == self.project.main
            homes.append(MAIN_STORE if is_main else self.project.store)
        for home in homes:
            if is_within(path, folder := self.path(home)):
                name = os.path.relpath(path, folder)
                if not os.path.exists(path):
                    self.spares.drop(home, name)
                elif is_new or home in self.private or name in self.spares.stamps(home):
                    self._copy(home, name)
                return

    def copy_changed(self, notes: dict[str, int], deadline: float) -> None:
        for home in {*self.private, *self.spares.homes()}:
            kept, folder = self.spares.stamps(home), self.path(home) + os.sep
            if home in self.private:
                own = (path for path in notes if path.startswith(folder))
                found = {path[len(folder) :]: notes[path] for path in own}
            else:
                found = {name: stamp_of(folder + name) for name in kept}
            for name, stamp in found.items():
                if stamp and kept.get(name) != stamp and time.monotonic() < deadline:
                    self._copy(home, name)

    def drop_holding(self, notes: dict[str, int], has_text: Callable[[str], object]) -> None:
        """Drop the copies with a purged text, except those of notes that the purge left alone."""
        for home in self.spares.homes():
            for name, stamp in self.spares.stamps(home).items():
                path = self.path(home, name)
                is_left_alone = path in notes and stamp == stamp_of(path)
                if not is_left_alone and has_text(decode(self.spares.get(home, name).data).text):
                    self.spares.drop(home, name)

    def path(self, home: str, *names: str) -> str:
        return os.path.normpath(os.path.join(self.store, home, *names))

    def _copy(self, home: str, name: str) -> None:
        path = self.path(home, name)
        with suppress(Unreadable, OSError):
            stamp, modified = stamp_of(path), os.path.getmtime(path)
            self.spares.put(Spare(home, name, stamp, modified, without_secrets(read_bytes(path))))


@contextmanager
def following(project: Project, paths: dict[str, bool], patience: float) -> Iterator[None]:
    """Copy what a block does to files, each given with whether it is new.

    Nobody restores meanwhile, so what Tiers deletes is never taken for a loss.
    """
    with ExitStack() as held:
        keepers = []
        for is_users in sorted({is_within(path, user_store()) for path in paths}):
            spares = held.enter_context(holding_spares(project, is_users, patience))
            keepers.append(Keeper(project, spares, is_users))
        yield
        for keeper in keepers:
            for path, is_new in paths.items():
                keeper.follow(path, is_new)


def drop_copies(project: Project, has_text: Callable[[str], object]) -> None:
    notes = every_note(project)
    for is_users in (False, True):
        if os.path.exists(_database(project, is_users)):
            with holding_spares(project, is_users, PATIENCE) as spares:
                Keeper(project, spares, is_users).drop_holding(notes, has_text)


def without_secrets(data: bytes) -> bytes:
    """A secret typed into a note by hand is the one thing that no copy of it has."""
    decoded = decode(data)
    safe = redact(decoded.text)
    if safe == decoded.text:
        return data
    try:
        return decoded.encode(safe)
    except TiersError:
        # A file in no one encoding is still worth a copy.
        return safe.encode("utf-8", "replace")


@contextmanager
def holding_spares(project: Project, is_users: bool, patience: float) -> Iterator[Spares]:
    """Open the copies for one transaction, during which nobody else restores or copies."""
    # With no write-ahead log, a dropped copy leaves nothing to read.
    db = open_database(_database(project, is_users), (_FIRST_FORMAT,), patience, has_log=False)
    with closing(db), transaction(db):
        yield Spares(db)


def _database(project: Project, is_users: bool) -> str:
    return user_history("spares.db") if is_users else project.state_file("spares.db")
