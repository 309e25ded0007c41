"""OpenCode's conversations. A source is the path of its database, then a session's id."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tiers.hosts.events import Event
from tiers.hosts.opencode import database_path, source_of
from tiers.hosts.opencode.database import Database, Row, Session, opened
from tiers.hosts.opencode.messages import OpenCodeReader, StoredMessage
from tiers.hosts.reader import Cursor, Transcripts, WatchedFolder, is_in_project
from tiers.hosts.turns import (
    MALFORMED,
    Carried,
)
from tiers.project.paths import Project
from tiers.system.errors import TiersError

_BATCH = 2000


class OpenCodeTranscripts(Transcripts):
    """A cursor's position is the last message read, and its number, which serves as its line."""

    def find(self, project: Project) -> list[str]:
        path, sessions = database_path(), []
        with suppress(TiersError), opened(path) as database:
            sessions = database.main_sessions()
        folders = {session.folder for session in sessions}
        ours = {name for name in folders if os.path.isabs(name) and is_in_project(project, name)}
        return [source_of(path, session.id) for session in sessions if session.folder in ours]

    def recognises(self, source: str) -> bool:
        path, name = os.path.split(source)
        return name.startswith("ses_") and (os.path.isfile(path) or path == database_path())

    def check(self, source: str) -> None:
        with _session(source):
            pass

    def stamp(self, source: str) -> int:
        rows, latest = _activity(source)
        return latest * 1000 + rows

    def modified(self, source: str) -> float:
        return _activity(source)[1] / 1000

    def subagents(self, source: str) -> list[str]:
        path, name = os.path.split(source)
        family = [name]
        with suppress(TiersError), opened(path) as database:
            for parent in family:
                family += [kid.id for kid in database.children(parent) if kid.id not in family]
        return [source_of(path, child) for child in family[1:]]

    def is_subagent(self, source: str) -> bool:
        with suppress(TiersError), _session(source) as (_, session):
            return bool(session.parent)
        return False

    def current_session(self) -> str:
        name = os.getenv("OPENCODE_SESSION_ID", "")
        if name:
            # In a subagent, the person's words are in the session that started it.
            with suppress(TiersError), _session(source_of(database_path(), name)) as (_, session):
                return session.parent or name
        return name

    def can_resume(self, source: str, cursor: Cursor) -> bool:
        with _session(source) as (_, session):
            return cursor.position.get("version") == session.version

    def read(self, source: str, cursor: Cursor) -> Iterator[Event]:
        order, last = cursor.position.get("order", -1), cursor.position.get("id", "")
        line, carried = cursor.position.get("line", 0), Carried.load(cursor.carried)
        with _session(source) as (database, session):
            rows = database.messages(session, (order, last), _BATCH)
            # `/undo` deletes prompts, and the next one replaces the first of those.
            while carried.prompt_ids and not database.has_message(session, carried.prompt_ids[-1]):
                carried.rewound = carried.prompt_ids.pop()
        is_full, reader = len(rows) == _BATCH, OpenCodeReader(carried, session)
        ready = _finished(rows)
        for row, message in ready:
            order, last, line = row.order, row.id, line + 1
            events = None
            if message:
                with suppress(*MALFORMED):
                    events = reader.events(line, message)
            cursor.skipped += events is None
            yield from events or []
        carried.save(cursor.carried)
        cursor.position = {"version": session.version, "order": order, "id": last, "line": line}
        cursor.has_more = is_full and bool(ready)

    def watch(self, project: Project) -> WatchedFolder:
        path = database_path()
        return WatchedFolder(
            os.path.dirname(path), lambda changed: changed in (path, f"{path}-wal")
        )


@contextmanager
def _session(source: str) -> Iterator[tuple[Database, Session]]:
    path, name = os.path.split(source)
    with opened(path) as database:
        session = database.session(name)
        if not session:
            raise TiersError(f"OpenCode has no session {name} in {path}.")
        yield database, session


def _activity(source: str) -> tuple[int, int]:
    with suppress(TiersError), _session(source) as (database, session):
        return database.activity(session)
    return 0, 0


def _finished(rows: list[Row]) -> list[tuple[Row, StoredMessage | None]]:
    """Return the rows up to one that is still being written, each with its message if it has one.

    An unfinished message that a later reply follows was abandoned, and holds nothing up.
    """
    found: list[tuple[Row, StoredMessage | None]] = []
    waiting = None
    for row in rows:
        message = None
        with suppress(*MALFORMED):
            message = StoredMessage.of(row)
        if message and message.role == "assistant":
            waiting = None
        if message and waiting is None and not message.is_finished:
            waiting = len(found)
        found.append((row, message))
    return found[:waiting]


TRANSCRIPTS = OpenCodeTranscripts()
