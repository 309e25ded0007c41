"""The one writer of changes to notes.

A change stages its files beside their targets, commits one database transaction, and then
renames. Before the commit a crash leaves the old state; after it, the next run finishes the
renames. A full disk or a read-only folder fails at staging, when nothing has changed.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from tiers.notes.kinds import Verb
from tiers.project.links import removal_refusal, write_refusal
from tiers.project.paths import Project, user_store
from tiers.redaction.redact import redact
from tiers.state.changes import ChangedFile, Step
from tiers.state.database import State
from tiers.state.spares import following, without_secrets
from tiers.state.sql import PATIENCE
from tiers.state.user_history import opened_user_history, user_lock
from tiers.system.atomic import read_if_present, stage, temporary_beside
from tiers.system.errors import ChangedOnDisk, TiersError
from tiers.system.files import is_within, read_text, remove, write_text
from tiers.system.locks import Lock
from tiers.system.sharing import patiently, wait_until_free
from tiers.text.digests import digest


@dataclass
class _File:
    before: bytes | None
    after: bytes | None
    private: bool


class _UserStore(ExitStack):
    """The lock on the user's notes, which a change takes only once it needs it."""

    is_held = False

    def hold(self) -> bool:
        """Take the lock, and say whether it was yet to be taken."""
        if self.is_held:
            return False
        self.enter_context(user_lock())
        self.is_held = True
        return True


@dataclass
class Change:
    project: Project
    id: int
    user_store: _UserStore
    steps: list[Step] = field(default_factory=list)
    files: dict[str, _File] = field(default_factory=dict)

    def read(self, path: str) -> bytes | None:
        """A file as it will be after this change."""
        if path in self.files:
            return self.files[path].after
        return read_if_present(path)

    def write(self, path: str, data: bytes | None, expected: str, private: bool = False) -> None:
        """Plan to write or, with None, delete a file whose digest was `expected` when read."""
        refusal = removal_refusal if data is None else write_refusal
        if cause := refusal(self.project, path):
            raise TiersError(f"{path} {cause}, so Tiers will not write it.")
        current = self.read(path)
        if digest(current) != expected:
            raise _changed(self.project, path)
        if path in self.files:
            before = self.files[path].before
        else:
            before = current
        self.files[path] = _File(before, data, private)

    def record(self, memory: str, verb: Verb, text: str) -> None:
        self.steps.append(Step(memory, verb, redact(text)))


@contextmanager
def journalled(
    project: Project, state: State, actor: str, dry_run: bool = False
) -> Iterator[Change]:
    """Make one change. What the block writes to `state` is committed with its files."""
    with Lock(project.state_file("journal.lock"), PATIENCE), _UserStore() as users:
        _finish(project, state, users)
        try:
            with state.transaction(), state.savepoint(keep=not dry_run):
                change = Change(project, state.changes.begin(actor), users)
                yield change
                if not dry_run:
                    _prepare(change, state)
        finally:
            _finish(project, state, users)


def recover(project: Project, state: State) -> None:
    """Finish, or clear away, a change whose process died."""
    if os.path.exists(project.state_file("staging")):
        # If it still cannot be finished, reading can go on; the next change will say why.
        lock = Lock(project.state_file("journal.lock"), PATIENCE)
        with suppress(OSError), lock, _UserStore() as users:
            _finish(project, state, users)


def mark_rankings_changed(project: Project) -> None:
    """Tell the indexes that strengths, outcomes or stale marks are to be read again."""
    write_text(project.state_file("rankings"), os.urandom(8).hex())


def stored_path(project: Project, path: str) -> str:
    """Relative to the main checkout where it can be, so that a moved clone can still undo."""
    if is_within(path, project.main):
        return os.path.relpath(path, project.main)
    return path


def _prepare(change: Change, state: State) -> None:
    project = change.project
    files = {path: file for path, file in change.files.items() if file.before != file.after}
    if not files and not change.steps:
        state.changes.discard(change.id)
        return
    targets = {path: os.path.realpath(path) for path, f in files.items() if f.after is not None}
    staged = {path: temporary_beside(target) for path, target in targets.items()}
    listed = (stored_path(project, path) for path in staged.values())
    write_text(project.state_file("staging"), "\n".join(listed))
    for path, file in files.items():
        if file.after is not None:
            stage(staged[path], path, file.after, file.private)
        elif not os.access(os.path.dirname(path), os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.path.dirname(path))
    for path, file in files.items():
        # After the commit it would be too late to refuse.
        wait_until_free(path)
        if read_if_present(path) != file.before:
            raise _changed(project, path)
        if path in staged:
            temporary = stored_path(project, staged[path])
        else:
            temporary = None
        written = ChangedFile(
            path=stored_path(project, path),
            before=file.before and without_secrets(file.before),
            before_digest=digest(file.before),
            after_digest=digest(file.after),
            private=file.private,
            staged=temporary,
        )
        state.changes.add_file(change.id, written)
    for step in change.steps:
        state.changes.add_step(change.id, step)


def _finish(project: Project, state: State, users: _UserStore) -> None:
    staging = project.state_file("staging")
    if not os.path.exists(staging):
        return
    files = state.changes.pending_files()
    paths = {os.path.join(project.main, file.path): not file.before_digest for file in files}
    changed = state.memories.of_users_being_changed()
    if changed or any(is_within(path, user_store()) for path in paths):
        users.hold()
    with following(project, paths, PATIENCE):
        _put_in_place(project, files)
    if changed:
        with opened_user_history(for_writing=True) as history:
            history.publish(changed)
    state.changes.mark_pending_done()
    for name in read_text(staging).splitlines():
        remove(os.path.join(project.main, name))
    mark_rankings_changed(project)
    remove(staging)


def _put_in_place(project: Project, files: list[ChangedFile]) -> None:
    # New files come first, so that a reader in between sees a duplicate and never a gap.
    is_all_written = True
    for file in files:
        path = os.path.join(project.main, file.path)
        current = digest(read_if_present(path))
        is_untouched = current == file.before_digest
        if file.staged is None:
            # If a staged file was cleaned away, this may be the only copy of a note being moved.
            if is_untouched and is_all_written:
                patiently(partial(remove, path))
        elif is_untouched and os.path.exists(staged := os.path.join(project.main, file.staged)):
            patiently(partial(os.replace, staged, os.path.realpath(path)))
        else:
            is_all_written &= current == file.after_digest


def _changed(project: Project, path: str) -> ChangedOnDisk:
    return ChangedOnDisk(
        f"{project.shown(path)} changed since Tiers read it, so nothing was written; try again."
    )
