"""Checking the index against the files. On the hook path; `indexer` is loaded only on a change."""

from __future__ import annotations

from tiers.index.index import Index
from tiers.state.connection import DatabaseError, is_busy
from tiers.system.files import is_current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.notes.kinds import Tier


def refresh(index: Index, *tiers: Tier, by_folders: bool = False) -> None:
    """Bring tiers up to date. If a writer is in the way, a private copy is brought up to date.

    Checking `by_folders` costs the same for any number of notes, and misses an edit in place.
    """
    try:
        _refresh(index, tiers, by_folders)
    except DatabaseError as error:
        if not is_busy(error):
            raise
        index.go_on_in_memory()
        _refresh(index, tiers, by_folders)


def _refresh(index: Index, tiers: tuple[Tier, ...], by_folders: bool) -> None:
    context = index.get("context") or {}
    was_moved = index.project.settings_files()[0] not in context
    if was_moved or not is_current(context):
        from tiers.index.indexer import read_context

        read_context(index)
    for tier in tiers:
        folders, files = index.get(f"files:{tier}") or (None, None)
        is_same = folders and is_current(folders)
        if is_same and by_folders:
            continue
        from tiers.notes.scan import fingerprint, scan

        listings = scan(index.project, tier)
        if not is_same or files != fingerprint(listings):
            from tiers.index.indexer import read_files

            read_files(index, tier, listings)
