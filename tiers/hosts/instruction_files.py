"""The instruction files of all hosts together."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal

from tiers import hosts
from tiers.project.paths import Project

InstructionKind = Literal["main", "personal", "rules", "agents", "skills"]


@dataclass(frozen=True)
class Loaded:
    """A file that a host loads, and how much of it.

    `excludes` are globs of files that it passes over, be that this one or an import.
    """

    path: str
    has_imports: bool = False
    most_bytes: int | None = None
    most_lines: int | None = None
    excludes: tuple[str, ...] = ()


def watched(path: str) -> Loaded:
    """Name a path of which nothing is loaded, but which decides what is."""
    return Loaded(path, most_bytes=0)


def instruction_globs(*kinds: InstructionKind) -> list[str]:
    """Return every host's names and globs of some kinds, which `InstructionFiles` describes."""
    found: list[str] = []
    for kind in kinds:
        for name in hosts.NAMES:
            found += getattr(hosts.instructions(name), kind)
    return list(dict.fromkeys(found))


def files_for_new_rule(agents: tuple[str, ...]) -> list[str]:
    """Return the files to which a rule for some agents, or for all, could be added, best first."""
    if agents:
        return [glob.replace("*", agents[0]) for glob in instruction_globs("agents")]
    return instruction_globs("main")


def other_memories(project: Project) -> list[tuple[str, str]]:
    """Return the name and path of each store of one program's that the others are not given."""
    from tiers.hosts.claude.config import ClaudeSettings

    places = [
        ("Cursor rules", os.path.join(project.root, ".cursor", "rules")),
        ("Cursor rules", os.path.join(project.root, ".cursorrules")),
        ("Claude Code's auto memory", ClaudeSettings(project).auto_memory()),
    ]
    return [(name, path) for name, path in places if path and os.path.exists(path)]
