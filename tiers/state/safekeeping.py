"""Restoring notes from their spare copies after an accident.

A copy is dropped only when its note was removed on purpose: by Tiers, by being moved, or by
itself. Notes that go together were lost. While a stash or a branch holds a lost note it is left
there, since git fails if a file is in its way; once nothing does, it is restored.
"""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import suppress
from functools import cached_property

from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.scan import every_note
from tiers.project import held_by_git
from tiers.project.inbox import tell_user
from tiers.project.links import write_refusal
from tiers.project.paths import Project, user_store
from tiers.state.spares import MAIN_STORE, Keeper, Spare, Spares, holding_spares
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError

# Fewer notes than this may well have been deleted one by one.
_AT_A_STROKE = 3
# What holds a note that is away, besides a stash, which goes by its commit.
_A_BRANCH, _NOTHING = "branch", "nothing"


def safeguard(project: Project, patience: float, seconds: float = 1e9) -> list[str]:
    """Restore what was lost, and copy what changed for at most some seconds.

    Returns what the user is told. What cannot be done now waits for the next time.
    """
    if not project.initialised or os.path.exists(project.state_file("uninstalled")):
        return []
    told, deadline = [], time.monotonic() + seconds
    notes = every_note(project)
    for is_users in (False, True):
        if is_users and not os.path.isdir(user_store()):
            continue
        with suppress(OSError, sqlite3.OperationalError, TiersError):
            # Committed first, or what a killed restore had yet to write would look deleted by hand.
            with holding_spares(project, is_users, patience) as spares:
                restorer = _Restorer(project, spares, is_users, notes)
                told += restorer.account_for_missing()
                restorer.copy_changed(notes, deadline)
                has_lost = _NOTHING in spares.away().values()
            if has_lost:
                with holding_spares(project, is_users, patience) as spares:
                    told += _Restorer(project, spares, is_users, notes).restore()
    with suppress(OSError):
        for line in told:
            tell_user(project, line)
    return told


class _Restorer(Keeper):
    """A keeper that also tells an accident from a removal. `notes` are all that are there."""

    def __init__(
        self, project: Project, spares: Spares, is_users: bool, notes: dict[str, int]
    ) -> None:
        super().__init__(project, spares, is_users)
        self._notes = notes

    def account_for_missing(self) -> list[str]:
        """Drop the copy of each file that was removed on purpose, and mark the others as away."""
        away, stashed = self._still_away(), 0
        missing = {home: self._missing(home) for home in self.spares.homes()}
        new = {h: [s for s in spares if (h, s.name) not in away] for h, spares in missing.items()}
        lost = {home for home, spares in new.items() if spares and self._is_lost(home, spares)}
        if lost.intersection(self.private):
            # What cleaned away a checkout's local notes took its uncommitted shared ones too.
            lost.add(MAIN_STORE)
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
            spare, path = self.spares.get(home, name), self.path(home, name)
            if home not in self.private:
                kind = "reflexion" if name.startswith("reflexion") else "knowledge"
                path = self.path(kind, "local", os.path.basename(name))
            if write_refusal(self.project, path):
                continue
            self.spares.drop(home, name)
            if not os.path.lexists(path):
                write_atomically(path, spare.data, private=True)
                # A note that has no date of its own takes the file's.
                os.utime(path, (spare.modified, spare.modified))
                count += 1
                was_any_shared |= home not in self.private
            self.follow(path, is_new=True)
        line = (
            f"Restored {_notes(count)} that had vanished from {self.project.shown(self.store)}, "
            "as after `git clean`. To remove notes, use `tiers forget` or delete their files one "
            "at a time."
        )
        if was_any_shared:
            line += " What was shared but never merged is back as local; see `tiers optimize`."
        return [line] if count else []

    def _still_away(self) -> dict[tuple[str, str], str]:
        """Stop waiting for files that are back, and for the rest of a stash that was popped."""
        away = self.spares.away()
        back = {key for key in away if os.path.lexists(self.path(*key))}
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
        folder = self.path(home)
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
        if gone and home not in self.private:
            project, saved = self.project, self.spares.oldest(home)
            safe |= held_by_git.on_its_branch(project, project.main, saved) & names.keys()
            if home != MAIN_STORE:
                # In its own worktree, a committed note that is gone was deleted there.
                checkout = folder.removesuffix(os.path.normpath(project.store_name))
                safe |= held_by_git.on_its_branch(project, checkout, saved) & {s.name for s in gone}
        for name in safe:
            self.spares.drop(home, name)
        return [spare for spare in gone if spare.name not in safe]

    def _is_lost(self, home: str, gone: list[Spare]) -> bool:
        folder = self.path(home)
        if not os.path.exists(folder):
            return True
        left = {n for n in self.spares.stamps(home) if os.path.lexists(self.path(home, n))}
        if home not in self.private:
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
        is_private = spare.home in self.private
        if not is_private and spare.name in self._on_branches:
            return _A_BRANCH
        name = os.path.normpath(os.path.join(spare.home, spare.name)) if is_private else spare.name
        stash = self._stashed.get(name)
        # A stash that was applied and kept lacks later edits. A file time ahead is a wrong clock.
        if stash and not stash.seconds + 1 < spare.modified <= time.time():
            return stash.commit
        return _NOTHING

    @cached_property
    def _unknown_notes(self) -> set[str]:
        """The notes that have no copy here, and so may have been moved to where they are."""
        homes = self.spares.homes()
        return self._notes.keys() - {self.path(h, n) for h in homes for n in self.spares.stamps(h)}

    @cached_property
    def _stashed(self) -> dict[str, held_by_git.Stash]:
        return {} if self.is_users else held_by_git.stashed(self.project)

    @cached_property
    def _on_branches(self) -> set[str]:
        shared = set(self.spares.homes()).difference(self.private)
        saved = min(map(self.spares.oldest, shared), default=0)
        return held_by_git.on_any_branch(self.project, saved)


def _notes(count: int) -> str:
    if count == 1:
        return "1 note"
    return f"{count} notes"
