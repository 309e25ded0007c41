"""Copying the notes that git does not hold, and restoring them after an accident.

A copy is dropped only when its note was removed on purpose: by Tiers, by being moved, or by
itself. Notes that go together were lost. While a stash or a branch holds a lost note it is left
there, since git fails if a file is in its way; once nothing does, it is restored.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.scan import TIERS, note_stamps, scan
from tiers.project import held_by_git
from tiers.project.inbox import tell_user
from tiers.project.links import write_refusal
from tiers.project.paths import LOCAL_FOLDERS, Project, user_history, user_store
from tiers.redaction.redact import redact
from tiers.state.spares import Spare, Spares, holding_spares
from tiers.state.sql import PATIENCE
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import is_within, stamp_of
from tiers.text.decode import decode

_KINDS = ("knowledge", "reflexion")
# Fewer notes than this may well have been deleted one by one.
_AT_A_STROKE = 3
# The home of shared notes is the store of a checkout. That of the main one has a name that
# survives moving the clone.
_MAIN_STORE = "."
# What holds a note that is away, besides a stash, which goes by its commit.
_A_BRANCH, _NOTHING = "branch", "nothing"


def safeguard(project: Project, patience: float, seconds: float = 1e9) -> list[str]:
    """Restore what was lost, and copy what changed for at most some seconds.

    Returns what the user is told. What cannot be done now waits for the next time.
    """
    if not project.initialised or os.path.exists(project.state_file("uninstalled")):
        return []
    told, deadline = [], time.monotonic() + seconds
    for is_users in (False, True):
        if is_users and not os.path.isdir(user_store()):
            continue
        with suppress(OSError, sqlite3.OperationalError, TiersError):
            # Committed first, or what a killed restore had yet to write would look deleted by hand.
            with _keeper(project, is_users, patience) as keeper:
                told += keeper.account_for_missing()
                keeper.copy_changed(deadline)
                has_lost = _NOTHING in keeper.spares.away().values()
            if has_lost:
                with _keeper(project, is_users, patience) as keeper:
                    told += keeper.restore()
    with suppress(OSError):
        for line in told:
            tell_user(project, line)
    return told


class Keeper:
    """The copies of one store: the project's, or the user's."""

    def __init__(self, project: Project, spares: Spares, is_users: bool) -> None:
        self.spares = spares
        self._project = project
        self._is_users = is_users
        self._store = user_store() if is_users else project.local_store
        self._private = _KINDS if is_users else LOCAL_FOLDERS

    def follow(self, path: str, is_new: bool) -> None:
        """Bring one file's copy up to date. Of shared notes, only those Tiers made have one."""
        homes = list(self._private)
        if not self._is_users and self._project.git_dir:
            is_main = self._project.root == self._project.main
            homes.append(_MAIN_STORE if is_main else self._project.store)
        for home in homes:
            if is_within(path, folder := self._path(home)):
                name = os.path.relpath(path, folder)
                if not os.path.exists(path):
                    self.spares.drop(home, name)
                elif is_new or home in self._private or name in self.spares.stamps(home):
                    self._copy(home, name)
                return

    def copy_changed(self, deadline: float) -> None:
        for home in {*self._private, *self.spares.homes()}:
            kept, folder = self.spares.stamps(home), self._path(home) + os.sep
            if home in self._private:
                own = (path for path in self._notes if path.startswith(folder))
                found = {path[len(folder) :]: self._notes[path] for path in own}
            else:
                found = {name: stamp_of(folder + name) for name in kept}
            for name, stamp in found.items():
                if stamp and kept.get(name) != stamp and time.monotonic() < deadline:
                    self._copy(home, name)

    def account_for_missing(self) -> list[str]:
        """Drop the copy of each file that was removed on purpose, and mark the others as away."""
        away, stashed = self._still_away(), 0
        missing = {home: self._missing(home) for home in self.spares.homes()}
        new = {h: [s for s in spares if (h, s.name) not in away] for h, spares in missing.items()}
        lost = {home for home, spares in new.items() if spares and self._is_lost(home, spares)}
        if lost.intersection(self._private):
            # What cleaned away a checkout's local notes took its uncommitted shared ones too.
            lost.add(_MAIN_STORE)
        for home, spares in missing.items():
            for spare in spares:
                was_away, holder = (home, spare.name) in away, self._holder(spare)
                if holder == _NOTHING and not was_away and home not in lost:
                    self.spares.drop(home, spare.name)
                elif holder != away.get((home, spare.name)):
                    self.spares.mark_away(home, spare.name, holder)
                    stashed += not was_away and holder not in (_A_BRANCH, _NOTHING)
        if not stashed:
            return []
        return [
            f"git's stash holds {_notes(stashed)} of yours, which agents lack until "
            "`git stash pop`. If you drop that stash, Tiers restores its own copies."
        ]

    def restore(self) -> list[str]:
        """Put back what nothing holds. A shared note returns as local, which git leaves alone."""
        count, was_any_shared = 0, False
        for (home, name), holder in self.spares.away().items():
            if holder != _NOTHING:
                continue
            spare, path = self.spares.get(home, name), self._path(home, name)
            if home not in self._private:
                kind = "reflexion" if name.startswith("reflexion") else "knowledge"
                path = self._path(kind, "local", os.path.basename(name))
            if write_refusal(self._project, path):
                continue
            self.spares.drop(home, name)
            if not os.path.lexists(path):
                write_atomically(path, spare.data, private=True)
                # A note that has no date of its own takes the file's.
                os.utime(path, (spare.modified, spare.modified))
                count += 1
                was_any_shared |= home not in self._private
            self.follow(path, is_new=True)
        line = (
            f"Restored {_notes(count)} that had vanished from {self._project.shown(self._store)}, "
            "as after `git clean`. To remove notes, use `tiers forget` or delete their files one "
            "at a time."
        )
        if was_any_shared:
            line += " What was shared but never merged is back as local; see `tiers optimize`."
        return [line] if count else []

    def drop_holding(self, has_text: Callable[[str], object]) -> None:
        """Drop the copies with a purged text, except those of notes that the purge left alone."""
        for home in self.spares.homes():
            for name, stamp in self.spares.stamps(home).items():
                path = self._path(home, name)
                is_left_alone = path in self._notes and stamp == stamp_of(path)
                if not is_left_alone and has_text(decode(self.spares.get(home, name).data).text):
                    self.spares.drop(home, name)

    def _still_away(self) -> dict[tuple[str, str], str]:
        """Stop waiting for files that are back, and for the rest of a stash that was popped."""
        away = self.spares.away()
        back = {key for key in away if os.path.lexists(self._path(*key))}
        popped = {away[key] for key in back} - {_A_BRANCH, _NOTHING}
        if popped:
            # A file can also be taken from a stash that stays.
            popped -= {stash.commit for stash in self._stashed.values()}
        for key, holder in away.items():
            if key in back:
                self.spares.mark_back(*key)
            elif holder in popped:
                self.spares.drop(*key)
        return self.spares.away()

    def _missing(self, home: str) -> list[Spare]:
        """Return the copies whose files are gone, having dropped those that are safe elsewhere."""
        folder = self._path(home)
        # What a link leads to is kept elsewhere, and may only be unmounted.
        if os.path.islink(folder) and not os.path.exists(folder):
            return []
        names = self.spares.stamps(home)
        paths = {name: os.path.join(folder, name) for name in names}
        gone = [
            self.spares.get(home, name)
            for name, path in paths.items()
            if path not in self._notes and not os.path.lexists(path)
        ]
        safe = {spare.name for spare in gone if self._was_moved(spare)}
        if gone and home not in self._private:
            project, saved = self._project, self.spares.oldest(home)
            safe |= held_by_git.on_its_branch(project, project.main, saved) & names.keys()
            if home != _MAIN_STORE:
                # In its own worktree, a committed note that is gone was deleted there.
                checkout = folder.removesuffix(os.path.normpath(project.store_name))
                safe |= held_by_git.on_its_branch(project, checkout, saved) & {s.name for s in gone}
        for name in safe:
            self.spares.drop(home, name)
        return [spare for spare in gone if spare.name not in safe]

    def _is_lost(self, home: str, gone: list[Spare]) -> bool:
        folder = self._path(home)
        if not os.path.exists(folder):
            return True
        left = {n for n in self.spares.stamps(home) if os.path.lexists(self._path(home, n))}
        if home not in self._private:
            # `git clean` spares what is committed.
            left -= self._on_branches
        return len(gone) >= _AT_A_STROKE and not left

    def _was_moved(self, spare: Spare) -> bool:
        """Whether another file has a copy's bytes, or its name where that ends in the note's id."""
        name = os.path.basename(spare.name)
        is_named_by_id = f"id: {name[-11:-3]}".encode() in spare.data.replace(b'"', b"")
        for path in self._unknown_notes:
            with suppress(OSError, Unreadable):
                if is_named_by_id and os.path.basename(path) == name:
                    return True
                if os.path.getsize(path) == len(spare.data) and read_bytes(path) == spare.data:
                    return True
        return False

    def _holder(self, spare: Spare) -> str:
        is_private = spare.home in self._private
        if not is_private and spare.name in self._on_branches:
            return _A_BRANCH
        name = os.path.normpath(os.path.join(spare.home, spare.name)) if is_private else spare.name
        stash = self._stashed.get(name)
        # A stash that was applied and kept lacks later edits. A file time ahead is a wrong clock.
        if stash and not stash.seconds + 1 < spare.modified <= time.time():
            return stash.commit
        return _NOTHING

    @cached_property
    def _notes(self) -> dict[str, int]:
        """The stamp of every note that is there now."""
        return note_stamps([listing for tier in TIERS for listing in scan(self._project, tier)])

    @cached_property
    def _unknown_notes(self) -> set[str]:
        """The notes that have no copy here, and so may have been moved to where they are."""
        homes = self.spares.homes()
        return self._notes.keys() - {self._path(h, n) for h in homes for n in self.spares.stamps(h)}

    @cached_property
    def _stashed(self) -> dict[str, held_by_git.Stash]:
        return {} if self._is_users else held_by_git.stashed(self._project)

    @cached_property
    def _on_branches(self) -> set[str]:
        shared = set(self.spares.homes()).difference(self._private)
        saved = min(map(self.spares.oldest, shared), default=0)
        return held_by_git.on_any_branch(self._project, saved)

    def _path(self, home: str, *names: str) -> str:
        return os.path.normpath(os.path.join(self._store, home, *names))

    def _copy(self, home: str, name: str) -> None:
        path = self._path(home, name)
        with suppress(Unreadable, OSError):
            stamp, modified = stamp_of(path), os.path.getmtime(path)
            self.spares.put(Spare(home, name, stamp, modified, without_secrets(read_bytes(path))))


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
    for is_users in (False, True):
        if os.path.exists(_database(project, is_users)):
            with _keeper(project, is_users, PATIENCE) as keeper:
                keeper.drop_holding(has_text)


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


def _notes(count: int) -> str:
    if count == 1:
        return "1 note"
    return f"{count} notes"
