"""Undoing a change."""

from __future__ import annotations

import os

from tiers.project.paths import Project
from tiers.state.changes import Entry, undid
from tiers.state.database import State
from tiers.state.journal import Change, journalled
from tiers.system.errors import ChangedOnDisk, TiersError
from tiers.text.digests import digest


def undo(project: Project, state: State, change_id: int | None, dry_run: bool = False) -> Entry:
    """Revert a change, or else the latest, and return it."""
    with journalled(project, state, "undo", dry_run) as change:
        entry = _undoable(state, change_id)
        _restore_files(change, state, entry.id)
        state.changes.mark_undone(entry.id, by=change.id)
        for step in entry.steps:
            change.record(step.memory, undid(step.verb), step.text)
    return entry


def _undoable(state: State, change_id: int | None) -> Entry:
    if change_id is None and (change_id := state.changes.latest_undoable()) is None:
        raise TiersError("There is nothing to undo; `tiers log` lists past changes.")
    if not (entry := state.changes.get(change_id)):
        raise TiersError(f"There is no change {change_id}; `tiers log` lists past changes.")
    if obstacle := state.changes.obstacle_to_undo(change_id):
        raise TiersError(f"Change {change_id} {obstacle}; pick another from `tiers log`.")
    return entry


def _restore_files(change: Change, state: State, undone: int) -> None:
    for file in state.changes.files_of(undone):
        path = os.path.join(change.project.main, file.path)
        current = digest(change.read(path))
        if current == file.before_digest:
            continue
        if current != file.after_digest:
            # A reflection grows with its session, and must not stand in the way.
            if os.path.dirname(path) == os.path.join(change.project.local_store, "reflection"):
                continue
            raise ChangedOnDisk(
                f"{change.project.shown(path)} has changed since change {undone}, so nothing was "
                "undone; undo the later change first, or edit the file."
            )
        change.write(path, file.before, current, bool(file.private))
