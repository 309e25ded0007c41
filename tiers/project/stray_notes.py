"""Moving to the main checkout the local notes that worktrees kept while it was unknown."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from tiers.project.links import write_refusal
from tiers.project.paths import LOCAL_FOLDERS, Project


def collect_stray_notes(project: Project) -> None:
    """What cannot be moved now stays, and is tried again."""
    former_store = project.former_store
    for name in LOCAL_FOLDERS:
        for folder, _, files in os.walk(os.path.join(former_store, *name.split("/"))):
            home = project.local_store + folder[len(former_store) :]
            for file in files:
                with suppress(OSError):
                    _move(project, os.path.join(folder, file), os.path.join(home, file))
    for folder, _, _ in os.walk(former_store, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def _move(project: Project, source: str, target: str) -> None:
    while os.path.lexists(target):
        target = "-worktree".join(os.path.splitext(target))
    if not write_refusal(project, target):
        os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
        shutil.move(source, target)
