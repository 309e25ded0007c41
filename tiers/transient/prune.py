"""Removing what tier 4 no longer needs."""

from __future__ import annotations

import os
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from tiers.index.catalog import all_notes
from tiers.notes.note import Note
from tiers.project.links import removal_refusal
from tiers.project.paths import SERENA_STORE, Project
from tiers.revision import Revision
from tiers.system.processes import git


def prune(
    revision: Revision, cited: Collection[str], older_than: float | None = None
) -> list[Note]:
    """Prune by the settings, sparing what an open proposal cites; or all that is `older_than`."""
    settings = revision.settings
    known = revision.state.memories.of_tier("transient")
    days: float = settings.prune_days
    if older_than is not None:
        days = min(older_than, 100_000)
    cutoff = (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")

    project = revision.project
    tracked = _tracked(project.local_store)

    def facts(note: Note) -> tuple[str, float, int]:
        """Return when a note was learned, its strength, and its place in that order."""
        if memory := known.get(note.id):
            return memory.learned, memory.strength, memory.number
        return note.updated, 1.0, 0

    current = (revision.get(note.id) for note in all_notes(revision.workspace.index, "transient"))
    notes = [note for note in current if note and note.tier == "transient"]
    records = sorted(
        (n for n in notes if n.status == "record"), key=lambda n: facts(n)[::2], reverse=True
    )
    surplus = {note.id for note in records[settings.prune_records :]}

    def is_due(note: Note) -> bool:
        learned, strength, _ = facts(note)
        if (
            note.pinned
            or revision.workspace.is_read_only(note)
            or _is_theirs(note, project, tracked)
        ):
            return False
        if older_than is not None:
            return learned <= cutoff
        # A theme's record is what keeps it from being raised twice.
        if note.id in cited or note.origin == "theme" or revision.was_undone(note, "pruned"):
            return False
        if note.status == "candidate":
            return learned <= cutoff and strength < settings.prune_strength
        return learned <= cutoff or note.id in surplus

    due = list(filter(is_due, notes))
    for note in due:
        revision.retire(note, "pruned", "pruned")
    return due


def _tracked(store: str) -> set[str]:
    listed = git(store, "ls-files", "-z", "--recurse-submodules") or ""
    return {os.path.join(store, *name.split("/")) for name in listed.split("\0")}


def _is_theirs(note: Note, project: Project, tracked: set[str]) -> bool:
    """A store shared with Serena may have had folders of these names before Tiers came."""
    if note.path in tracked or removal_refusal(project, note.path):
        return True
    return project.store_name == SERENA_STORE and not note.origin
