"""What is done when a database or a write fails: one policy, for commands, hooks and the worker."""

from __future__ import annotations

import errno
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from tiers.project.activity import report_health
from tiers.project.inbox import tell_user
from tiers.project.paths import Project, user_history
from tiers.state.connection import file_lock, is_busy, is_unwritable
from tiers.state.sql import PATIENCE
from tiers.system.clock import now
from tiers.system.errors import ReadOnly, TiersError
from tiers.system.files import can_write, remove, stamp_of

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_REFUSALS = (errno.EROFS, errno.EACCES, errno.EPERM)


class Healed(TiersError):
    """A damaged database was replaced. What met it `can_be_repeated` if it had changed no note."""

    def __init__(self, project: Project, can_be_repeated: bool) -> None:
        super().__init__(
            f"A database in {project.state_folder} was damaged and has been replaced, and no "
            "memory was lost; see `tiers log` for what was done, and run the command again."
        )
        self.can_be_repeated = can_be_repeated


@contextmanager
def healing(project: Project) -> Iterator[None]:
    """Replace what a block finds damaged, and raise `Healed`. The block closes its databases."""
    last_change = stamp_of(project.state_file("rankings"))
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not heal(project, error):
            raise
        is_unchanged = last_change == stamp_of(project.state_file("rankings"))
        is_half_made = os.path.exists(project.state_file("staging"))
        raise Healed(project, is_unchanged and not is_half_made) from error


def again_if_healed(action: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Have an entry point start once more after a repair, so that nobody need notice it."""

    @wraps(action)
    def entry_point(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            return action(*given, **named)
        except Healed as healed:
            if not healed.can_be_repeated:
                raise
        return action(*given, **named)

    return entry_point


def heal(project: Project, error: sqlite3.DatabaseError) -> bool:
    """Return whether an error may be damage, and so was dealt with.

    The error does not say which file it is about. Caches go unseen, since that costs only time.
    """
    # Every search imports this module, and few need that one.
    from tiers.project.caches import drop_caches

    is_misuse = isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError)
    if is_misuse or is_busy(error) or is_unwritable(error):
        return False
    drop_caches(project)
    set_aside_damaged(project)
    return True


def set_aside_damaged(project: Project) -> list[str]:
    """Check each database that cannot be rebuilt, and return the names of those that failed."""
    own = map(project.state_file, ("state.db", "spares.db"))
    damaged = []
    for path in (*own, *map(user_history, ("history.db", "spares.db"))):
        if not os.path.exists(path) or not can_write(path):
            continue
        with file_lock(path, PATIENCE):
            if cause := _damage(path):
                _set_aside(project, path, cause)
                damaged.append(os.path.basename(path))
    return damaged


@contextmanager
def naming_refusals() -> Iterator[None]:
    """Raise `ReadOnly` in place of the errors that a read-only folder causes."""
    try:
        yield
    except OSError as error:
        if error.errno in _REFUSALS and error.filename and not can_write(str(error.filename)):
            raise ReadOnly(os.path.dirname(error.filename)) from None
        raise
    except sqlite3.OperationalError as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
            raise ReadOnly("the history database") from None
        raise


def _damage(path: str) -> str:
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as db:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        return "" if is_busy(error) or is_unwritable(error) else str(error)
    return "" if verdict == "ok" else str(verdict).split("\n")[-1]


def _set_aside(project: Project, path: str, cause: str) -> None:
    kept = f"{path}.damaged-{now().replace(':', '')}"
    os.replace(path, kept)
    remove(f"{path}-wal")
    remove(f"{path}-shm")
    name = os.path.basename(path)
    report = f"{name} was damaged ({cause}) and is set aside as {kept}. No memory was lost."
    report_health(project, "history", report)
    tell_user(project, report)
