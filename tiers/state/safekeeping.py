"""Copying the notes that git does not hold, and restoring them after an accident.

A note that goes by itself was deleted on purpose, and its copy goes too. A folder that goes, or
is emptied at a stroke, was lost. So was a shared note that went with its worktree. One that is
in git's stash is left there, since `git stash pop` fails if a file is in its way.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.scan import Listing
from tiers.project.inbox import tell_user
from tiers.project.links import write_refusal
from tiers.project.paths import LOCAL_FOLDERS, Project, user_history, user_store
from tiers.project.stash import stashed_files
from tiers.redaction.redact import redact
from tiers.state.spares import Spare, Spares, StandIn, holding_spares
from tiers.state.sql import PATIENCE
from tiers.system.atomic import read_if_present, write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import is_within, remove, stamp_of
from tiers.text.decode import decode
from tiers.text.digests import digest

_KINDS = ("knowledge", "reflexion")
# Fewer notes than this may well have been deleted one by one.
_AT_A_STROKE = 3
# The home of shared notes is the store of a checkout. That of the main one has a name that
# survives moving the clone.
_MAIN_STORE = "."


class Keeper:
    """The copies of one store: the project's, or the user's."""

    def __init__(self, project: Project, spares: Spares, is_users: bool) -> None:
        self._project = project
        self._spares = spares
        self._is_users = is_users
        self._store = user_store() if is_users else project.local_store
        self._private = _KINDS if is_users else LOCAL_FOLDERS

    def follow(self, path: str, is_new: bool) -> None:
        """Bring one file's copy up to date. Of shared notes, only those Tiers made have one."""
        homes = list(self._private)
        if not self._is_users and self._project.git_dir:
            homes.append(self._shared_home())
        for home in homes:
            if is_within(path, folder := self._folder(home)):
                name = os.path.relpath(path, folder)
                if not os.path.exists(path):
                    self._spares.drop(home, name)
                elif is_new or home in self._private or name in self._spares.stamps(home):
                    self._copy(home, name)
                return

    def catch_up(self, listings: list[Listing], deadline: float) -> None:
        """Follow what people have done to the notes of some folders."""
        for home in self._private:
            folder = self._folder(home)
            own = [listing for listing in listings if is_within(listing.folder, folder)]
            found = {
                os.path.join(listing.folder, name)[len(folder) + 1 :]: stamp
                for listing in own
                for name, stamp in zip(listing.names, listing.stamps, strict=True)
            }
            if own and not self._is_lost(home):
                self._match(home, found, deadline)
        if not self._is_users and os.path.isdir(self._project.local_store):
            home = self._shared_home()
            paths = {n: os.path.join(self._project.store, n) for n in self._spares.stamps(home)}
            self._match(home, {n: stamp_of(path) for n, path in paths.items()}, deadline)

    def restore(self) -> list[str]:
        """Put back what was lost, and return what to tell the user."""
        homes, told = self._spares.homes(), []
        waiting = self._spares.stashed()
        if count := self._follow_stash(waiting):
            told.append(f"Restored {_notes(count)} from a git stash that was dropped.")
        lost = [home for home in homes if home in self._private and self._is_lost(home)]
        if count := sum(map(self._restore_folder, lost)):
            told.append(
                f"Restored {_notes(count)} that had vanished from "
                f"{self._project.shown(self._store)}, as after `git clean -x`. To remove notes, "
                "use `tiers forget` or delete their files one at a time."
            )
        for home in homes:
            # What cleaned away a checkout's local notes took its uncommitted shared ones too.
            was_cleaned = home == _MAIN_STORE and bool(lost)
            is_removed = os.path.isabs(home) and not os.path.isdir(home)
            if (was_cleaned or is_removed) and (count := self._restore_as_local(home)):
                told.append(
                    f"Restored {_notes(count)} as local, since the shared file went before it "
                    "reached the main checkout. `tiers optimize` offers to share again."
                )
        if count := len(self._spares.stashed() - waiting):
            told.append(
                f"git's stash holds {_notes(count)} of yours, which agents lack until "
                "`git stash pop`. If you drop that stash, Tiers restores its own copies."
            )
        self._dismiss_stand_ins()
        return told

    @cached_property
    def _stash(self) -> dict[str, int]:
        if self._is_users:
            return {}
        return stashed_files(self._project)

    def _is_stashed(self, spare: Spare) -> bool:
        path = os.path.join(self._folder(spare.home), spare.name)
        if os.path.lexists(path) or path not in self._stash:
            return False
        # A stash that was applied and kept lacks later edits. A file time ahead is a wrong clock.
        return not self._stash[path] + 1 < spare.modified <= time.time()

    def _follow_stash(self, waiting: set[tuple[str, str]]) -> int:
        """Stop waiting for notes that are back, and restore those whose stash was dropped."""
        paths = {(home, name): os.path.join(self._folder(home), name) for home, name in waiting}
        was_popped, count = any(map(os.path.lexists, paths.values())), 0
        for (home, name), path in paths.items():
            if was_popped:
                self._spares.unmark_stashed(home, name)
            elif path not in self._stash:
                count += self._write(path, self._spares.get(home, name))
                self._spares.unmark_stashed(home, name)
        return count

    def _shared_home(self) -> str:
        if self._project.root == self._project.main:
            return _MAIN_STORE
        return self._project.store

    def _folder(self, home: str) -> str:
        return os.path.normpath(os.path.join(self._store, home))

    def _copy(self, home: str, name: str) -> None:
        path = os.path.join(self._folder(home), name)
        with suppress(Unreadable, OSError):
            stamp, modified = stamp_of(path), os.path.getmtime(path)
            self._spares.put(Spare(home, name, stamp, modified, without_secrets(read_bytes(path))))

    def _match(self, home: str, found: dict[str, int], deadline: float) -> None:
        kept = self._spares.stamps(home)
        for name in kept.keys() - {name for own, name in self._spares.stashed() if own == home}:
            if not found.get(name) and not os.path.lexists(os.path.join(self._folder(home), name)):
                self._spares.drop(home, name)
        for name, stamp in found.items():
            if stamp and kept.get(name) != stamp and time.monotonic() < deadline:
                self._copy(home, name)

    def _is_lost(self, home: str) -> bool:
        folder = self._folder(home)
        # What a link leads to is kept elsewhere, and may only be unmounted.
        if os.path.islink(folder) or not self._project.owns(folder):
            return False
        if not os.path.exists(folder) or os.path.exists(_unfinished(folder)):
            return True
        names = self._spares.stamps(home)
        if len(names) < _AT_A_STROKE:
            return False
        return not any(os.path.lexists(os.path.join(folder, name)) for name in names)

    def _restore_folder(self, home: str) -> int:
        folder, count = self._folder(home), 0
        # Without this mark, what a killed restore had yet to write would look deleted by hand.
        write_atomically(_unfinished(folder), b"", private=True)
        for name in self._spares.stamps(home):
            spare = self._spares.get(home, name)
            if self._is_stashed(spare):
                self._spares.mark_stashed(home, name)
            else:
                count += self._write(os.path.join(folder, name), spare)
        remove(_unfinished(folder))
        return count

    def _restore_as_local(self, home: str) -> int:
        count = 0
        for shared in self._spares.stamps(home):
            if os.path.exists(os.path.join(self._folder(home), shared)):
                continue
            spare = self._spares.get(home, shared)
            if self._is_stashed(spare):
                self._spares.mark_stashed(home, shared)
                continue
            if shared.startswith("reflexion"):
                kind = "reflexion"
            else:
                kind = "knowledge"
            name = os.path.join(kind, "local", os.path.basename(shared))
            path = os.path.join(self._store, name)
            if not os.path.exists(os.path.join(self._store, shared)) and self._write(path, spare):
                self.follow(path, is_new=True)
                self._spares.add_stand_in(StandIn(name, shared, digest(spare.data)))
                count += 1
            self._spares.drop(home, shared)
        return count

    def _dismiss_stand_ins(self) -> None:
        """Remove the stand-in of a shared note that has arrived after all, unless it was edited."""
        for stand_in in self._spares.stand_ins():
            path = os.path.join(self._store, stand_in.name)
            if digest(read_if_present(path)) != stand_in.digest:
                self._spares.drop_stand_in(stand_in.name)
            elif os.path.exists(os.path.join(self._store, stand_in.shared)):
                remove(path)
                self.follow(path, is_new=False)
                self._spares.drop_stand_in(stand_in.name)

    def _write(self, path: str, spare: Spare) -> bool:
        if os.path.lexists(path) or write_refusal(self._project, path):
            return False
        write_atomically(path, spare.data, private=True)
        # A note that has no date of its own takes the file's.
        os.utime(path, (spare.modified, spare.modified))
        return True


def restore_lost(project: Project, patience: float) -> list[str]:
    """Restore what was lost, and tell the user. Where that cannot be done now, it waits."""
    told = []
    if _is_served(project):
        for is_users in (False, True):
            if os.path.exists(_database(project, is_users)):
                with suppress(OSError, sqlite3.Error), _keeper(project, is_users, patience) as own:
                    told += own.restore()
    with suppress(OSError):
        for line in told:
            tell_user(project, line)
    return told


def copy_changed(
    project: Project, listings: list[Listing], patience: float, seconds: float
) -> None:
    """Follow hand edits and deletions, for at most some seconds."""
    deadline = time.monotonic() + seconds
    for is_users in (False, True):
        has_notes = any(x.names for x in listings if (x.scope == "user") == is_users)
        if _is_served(project) and (has_notes or os.path.exists(_database(project, is_users))):
            with suppress(OSError, sqlite3.Error), _keeper(project, is_users, patience) as keeper:
                keeper.catch_up(listings, deadline)


@contextmanager
def following(project: Project, paths: dict[str, bool], patience: float) -> Iterator[None]:
    """Copy what a block does to files, each given with whether it is new.

    Nobody restores meanwhile, so what Tiers deletes is never taken for a loss.
    """
    with ExitStack() as held:
        keepers = [
            held.enter_context(_keeper(project, is_users, patience))
            for is_users in sorted({is_within(path, user_store()) for path in paths})
        ]
        yield
        for keeper in keepers:
            for path, is_new in paths.items():
                keeper.follow(path, is_new)


def drop_copies(project: Project, has_text: Callable[[str], object]) -> None:
    """Drop the copies that have a purged text. Their files may be in a stash or other worktrees."""
    for path in filter(os.path.exists, (_database(project, False), _database(project, True))):
        with holding_spares(path, PATIENCE) as spares:
            for home in spares.homes():
                for name in spares.stamps(home):
                    if has_text(decode(spares.get(home, name).data).text):
                        spares.drop(home, name)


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
def _keeper(project: Project, is_users: bool, patience: float) -> Iterator[Keeper]:
    with holding_spares(_database(project, is_users), patience) as spares:
        yield Keeper(project, spares, is_users)


def _database(project: Project, is_users: bool) -> str:
    if is_users:
        return user_history("spares.db")
    return project.state_file("spares.db")


def _is_served(project: Project) -> bool:
    return project.initialised and not os.path.exists(project.state_file("uninstalled"))


def _unfinished(folder: str) -> str:
    return os.path.join(folder, ".restoring")


def _notes(count: int) -> str:
    if count == 1:
        return "1 note"
    return f"{count} notes"
