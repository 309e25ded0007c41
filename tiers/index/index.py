"""The index of notes: a cache of the files that is checked against them before it is used.

`refresh` does the checking, and `indexer` the writing.
"""

from __future__ import annotations

import marshal

from tiers.project.paths import Project
from tiers.state.connection import Connection, DatabaseError, is_busy, open_database
from tiers.system.errors import TiersError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.notes.kinds import Tier

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE notes (
    row INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, tier TEXT, stamp INTEGER, id TEXT,
    warnings TEXT, data TEXT, is_overriding INTEGER
);
CREATE INDEX notes_by_id ON notes (id);
CREATE TABLE sections (
    row INTEGER PRIMARY KEY, note INTEGER, id TEXT, tier TEXT, key TEXT, text TEXT, terms TEXT,
    related TEXT, agents TEXT, paths TEXT, given TEXT, day TEXT, pinned INTEGER,
    importance REAL, triggers TEXT, is_scoped INTEGER, text_key TEXT, expanded TEXT DEFAULT '',
    subject TEXT
);
CREATE INDEX sections_by_id ON sections (id);
CREATE TABLE places (note TEXT, file TEXT, name TEXT);
CREATE INDEX places_by_file ON places (file);
CREATE INDEX places_by_name ON places (name);
CREATE INDEX places_by_note ON places (note);
CREATE TABLE annotations (
    key TEXT PRIMARY KEY, triggers TEXT, paths TEXT, importance REAL, guard TEXT
) WITHOUT ROWID;
CREATE TABLE guards (note INTEGER, guard TEXT, text TEXT);
CREATE INDEX guards_by_note ON guards (note);
CREATE INDEX sections_by_note ON sections (note);
CREATE TABLE globs (section INTEGER, start TEXT, pattern TEXT);
CREATE INDEX globs_by_start ON globs (start);
CREATE INDEX globs_by_section ON globs (section);
CREATE INDEX notes_overriding ON notes (row) WHERE is_overriding;
CREATE INDEX sections_overridden ON sections (id) WHERE given IS NOT NULL;
CREATE VIRTUAL TABLE knowledge_terms USING fts5 (terms, related, triggers, tokenize = 'ascii');
CREATE VIRTUAL TABLE knowledge_counts USING fts5vocab (knowledge_terms, col);
CREATE VIRTUAL TABLE other_terms USING fts5 (terms, related, triggers, tokenize = 'ascii');
CREATE TABLE rankings (
    id TEXT PRIMARY KEY, strength REAL, stale TEXT, helped INTEGER, hidden TEXT
) WITHOUT ROWID;
CREATE TABLE signatures (note INTEGER PRIMARY KEY, id TEXT, pattern TEXT, symptom TEXT, data BLOB);
CREATE VIRTUAL TABLE signature_terms USING fts5 (terms, tokenize = 'ascii')
"""


class Index:
    """`patience` is how long to wait for a writer, and `allowance` how long to spend indexing.

    It is `behind` if it ran out of either, and `met_changes` if it had to read any file again.
    It `has_unplaced` decisions if the worker has yet to look for their code, or must look again.
    """

    def __init__(self, project: Project, patience: float = 60, allowance: float = 1e9) -> None:
        self.project = project
        self.patience = patience
        self.allowance = allowance
        self.behind = self.met_changes = self.has_unplaced = False
        try:
            self.db = self._open(project.index if project.initialised else None)
        except (DatabaseError, TiersError) as error:
            if isinstance(error, DatabaseError) and not is_busy(error):
                raise
            # Another process is still making the file.
            self.db, self.behind = self._open(None), True

    def _open(self, path: str | None) -> Connection:
        return open_database(path, (SCHEMA,), self.patience, is_cache=True)

    def close(self) -> None:
        self.db.close()

    def go_on_in_memory(self) -> None:
        """Leave the file to the process that is writing it, and work on a copy."""
        copy = self._open(None)
        # Readers never wait for a writer, since the index has a write-ahead log.
        self.db.backup(copy)
        self.db.close()
        self.db, self.behind = copy, True

    def get(self, key: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        try:
            return row and marshal.loads(row[0])
        except (ValueError, TypeError, EOFError) as error:
            raise DatabaseError(f"The index's {key} is damaged.") from error

    def put(self, key: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, marshal.dumps(value)))


def terms_table(tier: Tier) -> str:
    """Knowledge has its own, so that recall's statistics are about knowledge alone."""
    if tier == "semantic":
        return "knowledge_terms"
    return "other_terms"
