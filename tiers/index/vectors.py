"""The cache of sentence vectors, as far as it can be handled without a model."""

from __future__ import annotations

import os
from contextlib import closing

from tiers.project.paths import Project
from tiers.state.connection import Connection, open_database
from tiers.state.database import State
from tiers.state.sql import AMONG, PATIENCE, listed, transaction

_SCHEMA = """
CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB);
CREATE TABLE of_messages (message INTEGER, key BLOB, PRIMARY KEY (message, key)) WITHOUT ROWID
"""


def vectors_file(project: Project) -> str:
    return os.path.join(project.cache_folder, "vectors.db")


def open_vectors(path: str) -> Connection:
    return open_database(path, (_SCHEMA,), PATIENCE, is_cache=True)


def drop_expired_vectors(project: Project, state: State) -> None:
    """Erase the vectors, by any model, of messages whose text is no longer kept."""
    path = vectors_file(project)
    if not os.path.exists(path):
        return
    with closing(open_vectors(path)) as db:
        embedded = [message for (message,) in db.execute("SELECT message FROM of_messages")]
        if not (expired := state.messages.without_text(embedded)):
            return
        rows = f"FROM of_messages WHERE message IN {AMONG}"
        with transaction(db):
            db.execute(f"DELETE FROM vectors WHERE key IN (SELECT key {rows})", (listed(expired),))
            db.execute(f"DELETE {rows}", (listed(expired),))
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
