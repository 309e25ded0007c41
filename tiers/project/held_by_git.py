"""Which of the store's files git could give back. Names are paths within the store."""

from __future__ import annotations

import os
from dataclasses import dataclass

from tiers.project.paths import Project
from tiers.system.processes import git

# How far before a note was last saved its commit is looked for. A whole history can take seconds.
_MARGIN_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Stash:
    commit: str
    seconds: int


def stashed(project: Project) -> dict[str, Stash]:
    """Return the newest stash that holds each file."""
    found: dict[str, Stash] = {}
    listed = git(project.root, "stash", "list", "--format=%ct %H %P") if project.git_dir else ""
    for line in reversed((listed or "").splitlines()):
        seconds, commit, *parents = line.split()
        # A stash keeps untracked files in its third parent.
        for tree in (commit, *parents[2:]):
            names = _names(project, project.root, "ls-tree", "-r", tree)
            found |= dict.fromkeys(names, Stash(commit, int(seconds)))
    return found


def on_its_branch(project: Project, checkout: str, saved: float) -> set[str]:
    """Return the files that a checkout's branch has, or has had since about a time."""
    has = _names(project, checkout, "ls-tree", "-r", "HEAD")
    return has | _committed(project, checkout, saved, "HEAD")


def on_any_branch(project: Project, saved: float) -> set[str]:
    return _committed(project, project.root, saved, "--branches", "--remotes")


def added_elsewhere(project: Project) -> set[str]:
    """Return the files that other branches have added, in commits that this one lacks."""
    options = ("--format=", "--no-renames", "--diff-filter=A", "--branches", "--remotes")
    return _names(project, project.root, "log", *options, "--not", "HEAD")


def _committed(project: Project, checkout: str, saved: float, *revisions: str) -> set[str]:
    since = f"--since=@{max(1, int(saved - _MARGIN_SECONDS))} +0000"
    options = ("--format=", "--no-renames", "--full-history", since)
    return _names(project, checkout, "log", *options, *revisions)


def _names(project: Project, checkout: str, command: str, *arguments: str) -> set[str]:
    store = project.store_name
    listed = git(checkout, command, "-z", "--name-only", *arguments, "--", store) or ""
    return {os.path.relpath(name.strip("\n"), store) for name in listed.split("\0") if name.strip()}
