"""Opening `state.db`: all that Tiers knows besides the notes. Losing it loses no memory."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from tiers.project.paths import Project
from tiers.state.connection import open_database
from tiers.state.migrations import MIGRATIONS
from tiers.state.sql import PATIENCE, Meta, transaction
from tiers.system.clock import now

if TYPE_CHECKING:
    from tiers.state.annotations import Annotations
    from tiers.state.calls import Calls
    from tiers.state.changes import Changes
    from tiers.state.commits import Commits
    from tiers.state.cursors import Cursors
    from tiers.state.decisions import Decisions
    from tiers.state.drafts import Drafts
    from tiers.state.erasure import Erasure
    from tiers.state.fixes import Fixes
    from tiers.state.memories import Memories
    from tiers.state.messages import Messages
    from tiers.state.outcomes import Outcomes
    from tiers.state.sessions import Sessions
    from tiers.state.sources import Sources
    from tiers.state.summaries import Summaries
    from tiers.state.tool_calls import ToolCalls


class State:
    """The queries of `state.db`, by subject. The connection never leaves this package.

    Each subject is in the module of its name, which is imported at its first use.
    """

    cursors: Cursors
    messages: Messages
    sessions: Sessions
    commits: Commits
    summaries: Summaries
    memories: Memories
    sources: Sources
    drafts: Drafts
    annotations: Annotations
    fixes: Fixes
    tool_calls: ToolCalls
    outcomes: Outcomes
    calls: Calls
    decisions: Decisions
    changes: Changes
    erasure: Erasure

    def __init__(self, db: sqlite3.Connection, is_read_only: bool = False) -> None:
        self.is_read_only = is_read_only
        db.row_factory = sqlite3.Row
        self._db = db
        self.meta = Meta(db)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in State.__annotations__:
                raise AttributeError(name)
            module = import_module(f"tiers.state.{name}")
            setattr(self, name, queries := getattr(module, State.__annotations__[name])(self._db))
            return queries

    def close(self) -> None:
        self._db.close()

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self._db)

    @contextmanager
    def savepoint(self, keep: bool = True) -> Iterator[None]:
        """Within a transaction, take back what a block wrote if it fails or is not to be kept."""
        self._db.execute("SAVEPOINT part")
        is_kept = False
        try:
            yield
            is_kept = keep
        finally:
            # A full disk ends the whole transaction by itself.
            if self._db.in_transaction:
                if not is_kept:
                    self._db.execute("ROLLBACK TO part")
                self._db.execute("RELEASE part")

    def throwaway_copy(self) -> State:
        # An empty name lets a large copy spill to a temporary file.
        copy = sqlite3.connect(":memory:" if self.is_read_only else "", isolation_level=None)
        self._db.backup(copy)
        return State(copy, self.is_read_only)


def open_state(project: Project, patience: float = PATIENCE) -> State:
    """Open `state.db`. Where it cannot be written, open a copy that refuses every change."""
    db = open_database(project.state_file("state.db"), MIGRATIONS, patience)
    try:
        state = State(db, is_read_only=bool(db.execute("PRAGMA query_only").fetchone()[0]))
        if not state.meta.get("identity") and not state.is_read_only:
            with state.transaction():
                state.meta.renew("identity")
                if project.initialised:
                    # What the user rejected went with the old file, so old words are not trusted.
                    state.meta.set("lost_at", now())
    except BaseException:
        db.close()
        raise
    return state
