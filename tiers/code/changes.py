"""Lists of a checkout's files, from git: those that the work has changed, and those ignored."""

from __future__ import annotations

from tiers.system.processes import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_DIFF = ("diff", "--name-only", "--no-renames", "--no-ext-diff", "-z")


def changed_files(root: str) -> list[str]:
    """Return what is uncommitted, and what this branch has changed since it left the trunk."""
    return new_files(root) + edited_files(root)


def new_files(root: str) -> list[str]:
    return listed(root, "ls-files", "-z", "--others", "--exclude-standard")


def edited_files(root: str) -> list[str]:
    """Return the changed files that git tracks."""
    files = listed(root, *_DIFF) + listed(root, *_DIFF, "--cached")
    for trunk in _TRUNKS:
        if base := (git(root, "merge-base", "HEAD", trunk) or "").strip():
            return files + listed(root, *_DIFF, base, "HEAD", "--")
    return files


def ignored_among(root: str, paths: list[str]) -> list[str]:
    if not paths:
        return []
    return listed(root, "check-ignore", "-z", "--stdin", stdin="\0".join(paths))


def listed(root: str, *arguments: str, stdin: str = "") -> list[str]:
    """Return the names that a git command prints with `-z`."""
    return [name for name in (git(root, *arguments, stdin=stdin) or "").split("\0") if name]
