"""The journal's tables: each change, its steps, and the files that it wrote."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from tiers.notes.kinds import Verb
from tiers.state.sql import AMONG, Queries, listed, transaction
from tiers.system.clock import now

# The actor of changes that only keep records current, and that the journal does not keep.
BOOKKEEPING = "bookkeeping"
_FILE_COLUMNS = "path, before, before_digest, after_digest, private, staged"


@dataclass(frozen=True)
class Step:
    """One line of a change, as `log` and `why` tell it."""

    memory: str
    verb: Verb
    text: str


@dataclass(frozen=True)
class Entry:
    """A change, as `log` lists it."""

    id: int
    at: str
    actor: str
    undone: bool
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class ChangedFile:
    """A digest is empty where there was no file. `staged` is the new bytes' temporary path."""

    path: str
    before: bytes | None
    before_digest: str
    after_digest: str
    private: bool
    staged: str | None


def undid(verb: Verb) -> Verb:
    """Return the verb of a step that undoes another. It equals none of the listed ones."""
    return cast(Verb, f"undid {verb}")


class Changes(Queries):
    def begin(self, actor: str) -> int:
        return self._insert("INSERT", "changes", at=now(), actor=actor, state="pending")

    def discard(self, change: int) -> None:
        """Drop the newest change, which turned out empty, and free its number."""
        self._db.execute("DELETE FROM changes WHERE id = ?", (change,))
        self._db.execute("UPDATE sqlite_sequence SET seq = seq - 1 WHERE name = 'changes'")

    def drop_bookkeeping(self) -> None:
        done = f"SELECT id FROM changes WHERE actor = '{BOOKKEEPING}' AND state = 'done'"
        with transaction(self._db):
            self._db.execute(f"DELETE FROM change_files WHERE change IN ({done})")
            self._db.execute(f"DELETE FROM change_steps WHERE change IN ({done})")
            self._db.execute(f"DELETE FROM changes WHERE id IN ({done})")

    def add_file(self, change: int, file: ChangedFile) -> None:
        self._insert("INSERT", "change_files", change=change, **vars(file))

    def add_step(self, change: int, step: Step) -> None:
        self._insert("INSERT", "change_steps", change=change, **vars(step))

    def pending_files(self) -> list[ChangedFile]:
        """Return what is yet to be renamed or deleted, the deletions last."""
        pending = "SELECT id FROM changes WHERE state = 'pending'"
        return self._files(f"change IN ({pending}) ORDER BY staged IS NULL")

    def mark_pending_done(self) -> None:
        self._db.execute("UPDATE changes SET state = 'done' WHERE state = 'pending'")

    def files_of(self, change: int) -> list[ChangedFile]:
        """Return a change's files, latest first: a folded one may have written a file twice."""
        return self._files("change = ? ORDER BY rowid DESC", change)

    def deleted_with(self, memory: str) -> list[ChangedFile]:
        """Return the files deleted by the last change that concerned a memory."""
        return self._files(
            "after_digest = '' AND change = "
            "(SELECT max(change) FROM change_steps WHERE memory = ?) ORDER BY rowid DESC",
            memory,
        )

    def entries(self, limit: int, memory: str | None = None) -> list[Entry]:
        """Return changes, newest first; with `memory`, only the steps that concern it."""
        rows = self._db.execute(
            "SELECT * FROM changes WHERE ?1 IS NULL OR id IN "
            "(SELECT change FROM change_steps WHERE memory = ?1) ORDER BY id DESC LIMIT ?2",
            (memory, limit),
        )
        return [self._entry(row, memory) for row in rows.fetchall()]

    def memories_since(self, at: str, verbs: Sequence[Verb]) -> set[str]:
        """Return the memories to which one of some things was done since a time, and not undone."""
        query = (
            "SELECT memory FROM change_steps JOIN changes ON id = change "
            f"WHERE state = 'done' AND at >= ? AND verb IN {AMONG}"
        )
        return set(self._column(query, at, listed(verbs)))

    def last_steps_if(self, verb: Verb) -> dict[str, str]:
        """Return the text of each memory's last step, by its id, where that step has a verb."""
        query = "SELECT memory, verb, text, max(rowid) FROM change_steps GROUP BY memory"
        return {
            row["memory"]: row["text"] for row in self._db.execute(query) if row["verb"] == verb
        }

    def get(self, change: int) -> Entry | None:
        query = "SELECT * FROM changes WHERE id = ? AND state != 'pending'"
        row = self._db.execute(query, (change,)).fetchone()
        if row:
            return self._entry(row, None)
        return None

    def latest_undoable(self) -> int | None:
        latest: int | None = self._value(
            "SELECT max(id) FROM changes WHERE state = 'done' AND undoes IS NULL"
        )
        return latest

    def obstacle_to_undo(self, change: int) -> str:
        """Return why a change cannot be undone, as the end of a sentence, or nothing."""
        row = self._db.execute("SELECT * FROM changes WHERE id = ?", (change,)).fetchone()
        if row["undoes"]:
            return "is itself an undo"
        if row["state"] == "done":
            return ""
        return f"was {row['state']}"

    def mark_undone(self, change: int, by: int) -> None:
        """Take back what a change wrote to the other tables. What it made counts as rejected."""
        self._db.execute("UPDATE changes SET state = 'undone' WHERE id = ?", (change,))
        self._db.execute("UPDATE changes SET undoes = ? WHERE id = ?", (change, by))
        self._db.execute("DELETE FROM sources WHERE change = ?", (change,))
        self._db.execute(
            "UPDATE memories SET fate = NULL, successor = NULL "
            "WHERE id IN (SELECT memory FROM change_steps WHERE change = ?)",
            (change,),
        )
        self._db.execute("UPDATE memories SET fate = 'rejected' WHERE change = ?", (change,))

    def was_undone(self, memory: str, verb: Verb) -> bool:
        query = "SELECT 1 FROM change_steps WHERE memory = ? AND verb = ?"
        return bool(self._value(query, memory, undid(verb)))

    def fold(self, earlier: int, later: int) -> None:
        """Make two finished changes one, with the later one's id."""
        with transaction(self._db):
            done = "SELECT count(*) FROM changes WHERE id IN (?, ?) AND state = 'done'"
            if self._value(done, earlier, later) < 2:
                return
            for table in ("change_files", "change_steps", "sources", "memories"):
                self._db.execute(
                    f"UPDATE {table} SET change = ? WHERE change = ?", (later, earlier)
                )
            self._db.execute("DELETE FROM changes WHERE id = ?", (earlier,))

    def _files(self, clause: str, *arguments: object) -> list[ChangedFile]:
        query = f"SELECT {_FILE_COLUMNS} FROM change_files WHERE {clause}"
        return [ChangedFile(**row) for row in self._db.execute(query, arguments)]

    def _entry(self, row: sqlite3.Row, memory: str | None) -> Entry:
        steps = self._db.execute(
            "SELECT memory, verb, text FROM change_steps "
            "WHERE change = ?1 AND (?2 IS NULL OR memory = ?2) ORDER BY rowid",
            (row["id"], memory),
        )
        return Entry(
            id=row["id"],
            at=row["at"],
            actor=row["actor"],
            undone=row["state"] == "undone",
            steps=tuple(Step(**step) for step in steps),
        )
