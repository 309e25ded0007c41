"""Which tier and scope each folder holds, and whether git would carry it."""

from __future__ import annotations

import os

from tiers.notes.kinds import Scope, Tier
from tiers.notes.note import Place
from tiers.project.paths import Project, user_store
from tiers.system.files import is_within
from tiers.system.processes import git

_CANDIDATES = "reflection/candidates"


def place_of(project: Project, path: str) -> Place:
    """Return what a file's location says about it."""
    stores = (project.store, project.local_store, user_store())
    store = max((folder for folder in stores if is_within(path, folder)), key=len)
    name = os.path.relpath(path, store).replace(os.sep, "/")
    if name.startswith(f"{_CANDIDATES}/"):
        return Place(tier="transient", status="candidate", scope="local", name=name)
    is_older = any(is_within(path, folder) for folder in project.older_reflections())
    if is_older or name.startswith(("reflection/", "validation/")):
        return Place(tier="transient", status="record", scope="local", name=name)
    tier: Tier = "reflexion" if name.startswith("reflexion/") else "semantic"
    scope: Scope = "shared"
    if store == user_store():
        scope = "user"
    elif name.startswith(("knowledge/local/", "reflexion/local/")):
        scope = "local"
    return Place(tier=tier, status="active", scope=scope, name=name)


def candidates_folder(project: Project) -> str:
    return os.path.join(project.local_store, *_CANDIDATES.split("/"))


def is_sharing_ignored(project: Project, kind: str = "knowledge") -> bool:
    """Whether git ignores a new shared note, which neither teammates nor worktrees would get."""
    if not project.git_dir:
        return False
    path = os.path.join(project.folder(kind, "shared"), "note.md")
    return bool(git(project.root, "check-ignore", "--", os.path.relpath(path, project.root)))
