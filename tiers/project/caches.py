"""Deleting caches. All that can be rebuilt is under `cache/`, in a folder for each release."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tiers.project.paths import Project

# Where 1.0.0 and 1.1.0 kept theirs.
_EARLIER = ("index*", "conversation", "vectors.db*")


def cache_files(project: Project) -> list[Path]:
    found = (path for top in _tops(project) for path in (top, *top.rglob("*")))
    return list(filter(Path.is_file, found))


def drop_caches(project: Project) -> None:
    _delete(_tops(project))


def drop_unused_caches(project: Project, worktrees: set[str]) -> None:
    """Delete the caches of other releases, and of all but some worktrees."""
    own = Path(project.cache_folder)
    _delete(path for path in _tops(project) if path != own)
    of_worktrees = own.glob("index-*.*")
    _delete(path for path in of_worktrees if path.stem.removeprefix("index-") not in worktrees)


def _tops(project: Project) -> list[Path]:
    folder = Path(project.state_folder)
    return [path for pattern in ("cache/*", *_EARLIER) for path in folder.glob(pattern)]


def _delete(paths: Iterable[Path]) -> None:
    for path in list(paths):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.unlink(path)
