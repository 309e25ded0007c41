"""What all projects know together of the user's notes: their fates, and what was purged."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tiers.project.paths import Project, find_project, user_history
from tiers.state.connection import open_database
from tiers.state.memories import PURGED, Memories, Memory
from tiers.state.sql import AMONG, PATIENCE, Queries, listed, transaction
from tiers.system.clock import now
from tiers.system.locks import Lock
from tiers.text.prints import Prints

_FIRST_FORMAT = """
CREATE TABLE IF NOT EXISTS memories (
    id TEXT PRIMARY KEY, tier TEXT, scope TEXT, text TEXT, strength REAL, learned TEXT, said TEXT,
    fate TEXT, successor TEXT, change INTEGER
);
CREATE TABLE IF NOT EXISTS purges (key TEXT PRIMARY KEY, memories TEXT, prints TEXT, at TEXT);
CREATE TABLE IF NOT EXISTS projects (root BLOB PRIMARY KEY);
"""


@dataclass(frozen=True)
class Purge:
    """What was purged from the user's store. Of its words, only their `prints` are kept."""

    key: str
    memories: list[str]
    prints: list[str]
    at: str


class UserHistory(Queries):
    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        db.row_factory = sqlite3.Row
        self.memories = Memories(db)

    def publish(self, memories: Iterable[Memory], is_news: bool = True) -> None:
        """Record what a project knows. Unless it `is_news`, a fate known here already stands."""
        with transaction(self._db):
            for memory in memories:
                known = self.memories.get(memory.id)
                if known and (known.text == PURGED or (known.fate and not is_news)):
                    continue
                times = (memory.said or "", (known and known.said) or "")
                said = max((at for at in times if at <= now()), default="")
                row = vars(memory) | {"said": said, "change": None}
                del row["number"]
                self._insert("REPLACE", "memories", **row)

    def enrol(self, project: Project) -> None:
        # A bare repository has only worktrees.
        if os.path.exists(os.path.join(project.main, ".git")):
            root = project.main
        else:
            root = project.root
        self._insert("INSERT OR IGNORE", "projects", root=os.fsencode(root))

    def projects(self) -> list[str]:
        return list(map(os.fsdecode, self._column("SELECT root FROM projects")))

    def purge(self, ids: list[str], prints: list[str]) -> None:
        """Erase some memories' text, and leave word for the projects."""
        key = os.urandom(8).hex()
        with transaction(self._db):
            update = f"UPDATE memories SET text = ?, fate = 'rejected' WHERE id IN {AMONG}"
            self._db.execute(update, (PURGED, listed(ids)))
            named, hashed = "\n".join(ids), "\n".join(prints)
            self._insert("INSERT", "purges", key=key, memories=named, prints=hashed, at=now())

    def texts(self) -> list[str]:
        return self._column("SELECT text FROM memories WHERE text != ''")

    def scrub(self, scrub: Callable[[str], str]) -> None:
        self._db.create_function("scrub", 1, scrub)
        self._db.execute("UPDATE memories SET text = scrub(text) WHERE text != ''")
        self._db.execute("VACUUM")

    def purges(self) -> list[Purge]:
        rows = self._db.execute("SELECT key, memories, prints, at FROM purges ORDER BY rowid")
        return [Purge(key, ids.splitlines(), p.splitlines(), at) for key, ids, p, at in rows]


def user_lock() -> Lock:
    """The right to write the user's notes. It is taken after a project's own lock, never before."""
    return Lock(user_history("journal.lock"), PATIENCE)


@contextmanager
def opened_user_history(for_writing: bool = False) -> Iterator[UserHistory]:
    """Open the history. To a reader, one that is missing is empty."""
    path = user_history("history.db")
    is_needed = for_writing or os.path.exists(path)
    # A home folder is often on a network, where a write-ahead log is unsafe.
    db = open_database(path if is_needed else None, (_FIRST_FORMAT,), PATIENCE, has_log=False)
    with closing(db):
        yield UserHistory(db)


def purged_prints() -> Prints:
    """What was purged from the user's store."""
    with opened_user_history() as history:
        return Prints(p for purge in history.purges() for p in purge.prints)


def known_projects(here: Project) -> list[Project]:
    """Return each project that has been opened, `here` first, without those gone or uninstalled."""
    with opened_user_history() as history:
        folders = filter(os.path.isdir, history.projects())
    found: dict[str, Project] = {}
    for project in (here, *map(find_project, folders)):
        if project.initialised and not os.path.exists(project.state_file("uninstalled")):
            found.setdefault(project.state_folder, project)
    return list(found.values())
