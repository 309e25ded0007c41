"""What git's recent history shows to have been renamed or removed."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from tiers.code.definitions import defined_by
from tiers.project.paths import Project
from tiers.system.processes import git

COMMITS = 500
_MOST_NAMES, _LONGEST_RENAMING = 300, 10
_RENAMES = ("-M", "--diff-filter=R", "--name-status", "-z")


def code_only(project: Project) -> tuple[str, ...]:
    """Return the arguments that keep git to code, as against notes and prose."""
    return "--", ".", f":!{project.store_name}", ":!*.md", ":!*.mdx", ":!*.rst"


def changes_naming(project: Project, names: Collection[str]) -> str:
    """Return the recent changes to code that add or remove some names, as patches, newest first."""
    if not names:
        return ""
    wanted = "|".join(sorted(names)[:_MOST_NAMES])
    patch = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv", "-G", wanted)
    recent = git(project.root, "rev-list", f"-n{COMMITS}", "HEAD") or ""
    log = ("log", "--no-walk", "--stdin", "--no-show-signature", "--format=")
    uncommitted = git(project.root, "diff", *patch, "HEAD", *code_only(project))
    return (uncommitted or "") + (
        git(project.root, *log, *patch, *code_only(project), stdin=recent) or ""
    )


def new_names(project: Project, names: Collection[str]) -> dict[str, str]:
    """Return what some definitions were renamed to: a few lines changed, and only the name."""
    found: dict[str, str] = {}
    for hunk in changes_naming(project, names).split("\n@@")[1:]:
        removed, added = (re.findall(rf"(?m)^[{sign}](?!--|\+\+)(.*)", hunk) for sign in "-+")
        for line in removed if len(removed) <= _LONGEST_RENAMING else ():
            if (old := defined_by(line)) not in names:
                continue
            for later in added:
                new = defined_by(later)
                if (
                    new not in ("", old)
                    and later.replace(new, old) == line
                    and later not in removed
                ):
                    found.setdefault(old, new)
    return found


class Renames:
    """Where the files and folders that notes name have moved to, according to git."""

    def __init__(self, project: Project) -> None:
        self._root = project.root

    def new_name(self, name: str) -> str:
        """Return what to write in place of a path, or nothing unless one answer is clear."""
        old = name.strip("/")
        found = set()
        for before, after in self._moves.items():
            if f"/{old}/" not in f"/{before}/":
                continue
            above, _, below = f"/{before}/".partition(f"/{old}/")
            if not f"{after}/".endswith(f"/{below}"):
                continue
            # A note that left out the folders in front may go on doing so.
            found.add(f"/{after}/".removesuffix(f"/{below}").removeprefix(f"{above}/").lstrip("/"))
        if len(found) != 1:
            return ""
        return found.pop() + name[len(name.rstrip("/")) :]

    @cached_property
    def _moves(self) -> dict[str, str]:
        """Return each old path with the path that the file has now."""
        log = ("log", f"-n{COMMITS}", "--no-show-signature", "--format=", *_RENAMES)
        listed = (git(self._root, *command) for command in (("diff", *_RENAMES, "HEAD"), log))
        fields = "".join(filter(None, listed)).split("\0")
        moves: dict[str, str] = {}
        # Newest first, so a later move of the same file is already known.
        for before, after in zip(fields[1::3], fields[2::3], strict=False):
            moves.setdefault(before, moves.get(after, after))
        return {old: new for old, new in moves.items() if Path(self._root, new).exists()}
