"""Where a team exports to, and noticing when that needs refreshing.

The list is committed, so it is checked each time that it is used. Every command imports this.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tiers.hosts.rule_folders import RULE_FOLDERS, RuleFolder
from tiers.project.links import may_read, read_refusal, write_refusal
from tiers.project.paths import LOCAL_FOLDERS, Project
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import is_within, read_limited, remove, stamps
from tiers.text.clean import clean
from tiers.text.decode import decode_config

_ENDINGS = (".md", ".mdc", ".markdown", ".cursorrules", ".windsurfrules", ".clinerules")
_NO_TARGET = ("#", "<<<<<<<", "=======", ">>>>>>>", "|||||||")
_HEADING = "# What `tiers export --to` keeps current, one to a line.\n"


def record_path(project: Project) -> str:
    return os.path.join(project.store, "exports.txt")


def recorded(project: Project) -> list[str]:
    """Return the targets. In a merge conflict, those of both sides count."""
    return list(dict.fromkeys(line for line in _lines(project) if not line.startswith(_NO_TARGET)))


def _lines(project: Project) -> list[str]:
    path = record_path(project)
    if not os.path.isfile(path) or not may_read(project, path):
        return []
    try:
        text = decode_config(read_limited(path)).text
    except OSError:
        return []
    return list(filter(None, map(str.strip, clean(text).split("\n"))))


def record(project: Project, names: list[str]) -> None:
    path = record_path(project)
    if cause := write_refusal(project, path):
        raise TiersError(f"{path} {cause}, so Tiers will not write it.")
    if not names:
        remove(path)
    elif set(names) != {line for line in _lines(project) if not line.startswith("#")}:
        write_atomically(path, (_HEADING + "".join(f"{n}\n" for n in sorted(set(names)))).encode())


def name_of(project: Project, given: str) -> str:
    """Return how a path that was typed is recorded: from the root, with forward slashes."""
    path = Path(os.path.abspath(given))
    if path.name.startswith("*"):
        path = path.parent
    if not is_within(str(path), project.root):
        path = path.parent.resolve() / path.name
    return Path(project.shown(str(path))).as_posix()


def folder_of(name: str) -> RuleFolder | None:
    """Return the kind of rules folder that a target is, if it is one."""
    return next((kind for kind in RULE_FOLDERS if name == kind.name), None)


def checked_file(project: Project, name: str) -> str:
    """Return the real path of a file to export to, which must be Markdown in this checkout."""
    path = os.path.realpath(os.path.join(project.root, name))
    if not is_within(path, project.root) or not may_read(project, path):
        raise TiersError("It is outside the project's files, or links there.")
    if cause := read_refusal(project, os.path.join(project.root, name)):
        raise TiersError(f"It {cause}.")
    if is_within(path, os.path.realpath(project.store)):
        raise TiersError("It is in the store, where it would be read as a note.")
    if not path.lower().endswith(_ENDINGS) or (os.path.exists(path) and not os.path.isfile(path)):
        folders = ", ".join(kind.name for kind in RULE_FOLDERS)
        raise TiersError(f"Give a Markdown file such as AGENTS.md, or one of {folders}.")
    return path


@contextmanager
def keeping_current(project: Project, tell: Callable[[str], object]) -> Iterator[None]:
    """Refresh the exports if shared notes change inside the block."""
    if not recorded(project):
        yield
        return
    before = _shared_stamps(project)
    try:
        yield
    finally:
        if _shared_stamps(project) != before:
            from tiers.exchange.publish import refresh

            refresh(project, tell)


def _shared_stamps(project: Project) -> dict[str, int]:
    private = {os.path.join(project.store, *name.split("/")) for name in LOCAL_FOLDERS}
    paths = []
    for folder, inner, names in os.walk(project.store):
        inner[:] = [name for name in inner if os.path.join(folder, name) not in private]
        paths += [os.path.join(folder, name) for name in names if name.lower().endswith(".md")]
    return stamps(paths)
