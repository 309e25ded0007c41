"""The one way to open a database of ours. On the hook path.

Damage is not handled here: it can show at any query, so `state/healing.py` meets it where a
command or a hook begins.
"""

from __future__ import annotations

import os

from tiers.system.errors import NewerFormat
from tiers.system.files import can_write, is_current, open_private, stamps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection, DatabaseError, connect

    from tiers.system.locks import Lock
else:
    from tiers.state.quick_sqlite import Connection, DatabaseError, connect

__all__ = ["Connection", "DatabaseError"]

_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_FULL", "SQLITE_PERM")
_TRIES = 5


def open_database(
    path: str | None,
    scripts: tuple[str, ...],
    patience: float,
    *,
    is_cache: bool = False,
    has_log: bool = True,
) -> Connection:
    """Open a file, or with no path a database in memory, and run the scripts that it has not had.

    Where the file cannot be written, a copy in memory takes its place. A cache's copy may be
    changed; any other refuses, since the change would be lost.
    """
    if path and can_write(path):
        try:
            return _open_file(path, scripts, patience, is_cache, has_log)
        except OSError:
            pass
        except DatabaseError as error:
            if not is_unwritable(error):
                raise
    db = (path and snapshot(path)) or _in_memory()
    try:
        _migrate(db, path or "", scripts)
    except BaseException:
        db.close()
        raise
    db.execute(f"PRAGMA query_only = {int(not is_cache)}")
    return db


def is_busy(error: DatabaseError) -> bool:
    return _code(error).startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


def is_unwritable(error: DatabaseError) -> bool:
    return _code(error).startswith(_UNWRITABLE)


def file_lock(path: str, patience: float) -> Lock:
    """The right to create, migrate or set aside the databases of a folder."""
    from tiers.system.locks import Lock

    return Lock(os.path.join(os.path.dirname(path), "state.lock"), patience)


def _code(error: DatabaseError) -> str:
    return getattr(error, "sqlite_errorname", None) or ""


def _in_memory() -> Connection:
    return connect(":memory:", isolation_level=None)


def _open_file(
    path: str, scripts: tuple[str, ...], patience: float, is_cache: bool, has_log: bool
) -> Connection:
    if not os.path.exists(path):
        os.close(open_private(path, os.O_RDWR))
    db = connect(path, timeout=patience, isolation_level=None)
    try:
        # Most builds of SQLite would leave deleted words in the file's free pages.
        db.execute("PRAGMA secure_delete = ON")
        # With NORMAL a power cut may lose the last commits, whole.
        db.execute(f"PRAGMA synchronous = {'OFF' if is_cache else 'NORMAL'}")
        if _format_of(db) != len(scripts):
            # SQLite does not wait for others before it changes the journal's mode.
            with file_lock(path, patience):
                if has_log:
                    db.execute("PRAGMA journal_mode = WAL")
                _migrate(db, path, scripts)
    except BaseException:
        db.close()
        raise
    return db


def _format_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: Connection, path: str, scripts: tuple[str, ...]) -> None:
    found = _format_of(db)
    if found > len(scripts):
        raise NewerFormat(path, found, len(scripts))
    if due := ";".join(scripts[found:]):
        db.executescript(f"BEGIN IMMEDIATE; {due}; PRAGMA user_version = {len(scripts)}; COMMIT")


def snapshot(path: str) -> Connection | None:
    """Return a copy in memory, or None if the file is missing, damaged or never still.

    Even to read a database with a write-ahead log, SQLite makes two files beside it. A sandbox, a
    read-only mount and a full disk all refuse that.
    """
    log = f"{path}-wal"
    for _ in range(_TRIES):
        # A log means that a writer is at work or died, and then its two files are there to share.
        if os.path.exists(log) and (copy := _copy(path, "mode=ro")):
            return copy
        # This way takes no lock, so the copy counts only if no writer came meanwhile.
        before = stamps([path, log])
        copy = _copy(path, "immutable=1")
        if is_current(before):
            return copy
        if copy:
            copy.close()
    return None


def _copy(path: str, access: str) -> Connection | None:
    name = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    copy = _in_memory()
    try:
        source = connect(f"file:{name}?{access}", uri=True, timeout=0.2, isolation_level=None)
        try:
            # Take the lock first, since `backup` would wait for it without end.
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchone()
            source.backup(copy)
        finally:
            source.close()
    except DatabaseError:
        copy.close()
        return None
    return copy
