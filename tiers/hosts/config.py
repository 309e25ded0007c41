"""The records in each host's `config.py`, and reading the host's own settings."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tiers.hosts.instruction_files import Loaded
from tiers.project.paths import Project
from tiers.system.files import read_text

# A checkout's root, or None for the user's own settings.
Root = str | None

# Each matches a string first, so that nothing inside one is taken out.
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')


@dataclass(frozen=True)
class Diagnosis:
    """How a host's hooks stand. `is_absent` means that none is registered for the checkout."""

    status: Literal["ok", "note", "problem"]
    detail: str
    remedy: str = ""
    is_absent: bool = False

    @classmethod
    def all_hooks_off(cls, path: str) -> Diagnosis:
        return cls("problem", f"{path} turns all hooks off.", "Remove disableAllHooks from it.")


def _common_folder(root: Root) -> str:
    """Return the folder whose skills several hosts list, so that they need only one copy."""
    return os.path.join(root or os.path.expanduser("~"), ".agents")


@dataclass(frozen=True, kw_only=True)
class Registration:
    """What `init` writes for a host, through `installer.py`. Hooks are as in `hooks.json`."""

    host: str
    next_step: str = ""
    """What the user must still do after `init`."""

    hooks_path: Callable[[Root], str]
    hooks_file: Literal["personal", "shared", "ours", "plugin"] = "personal"
    """`shared` settings may be committed or have comments. A file that is `ours` bears our name."""
    prefers_git_bash: bool = False
    also_reads_main_checkout: bool = False
    worktree_folder: str = ""
    """The folder that a linked worktree needs, if the host is to run the main checkout's hooks."""

    events: Mapping[str, str] = field(default_factory=dict)
    """The host's name for an event, where it differs."""
    lacks: tuple[str, ...] = ()
    matchers: Mapping[str, str] = field(default_factory=dict)
    timeouts: Mapping[str, int] = field(default_factory=dict)
    hook_fields: Mapping[str, object] = field(default_factory=dict)
    project_hook_fields: Mapping[str, object] = field(default_factory=dict)

    skills_parent: Callable[[Root], str] = _common_folder
    has_skill_syntax: bool = False
    """Whether it runs a skill's inline commands, and fills its placeholders."""
    beside_each_skill: Mapping[str, str] = field(default_factory=dict)
    """The texts of further files, by their paths from the skill's folder."""

    obstacle: Callable[[str, bool], Diagnosis | None] = lambda root, has_users_hooks: None
    """Says what would keep the host from running hooks that are registered."""


@dataclass(frozen=True, kw_only=True)
class InstructionFiles:
    """The files that a host gives its agents by itself. Names are relative to a root."""

    main: tuple[str, ...]
    """The team's files for every agent, the usual one first."""
    personal: tuple[str, ...] = ()
    """The same, but not committed."""
    rules: tuple[str, ...] = ()
    """Globs of the team's further rules."""
    agents: tuple[str, ...] = ()
    """Globs of subagents' definitions, where `*` is the agent's name."""
    skills: tuple[str, ...] = ()
    """Globs of skills that may hold the team's rules."""
    user_folder: Callable[[], str]
    """Gives the folder outside the project from which instructions may be read."""
    loaded: Callable[[Project, str], Sequence[Loaded]]
    """Gives the files that an agent of some type is surely given, existing or not."""


def read_settings(path: str) -> dict[str, Any]:
    """Return a JSON file's settings, or none if it is missing or broken. Comments are allowed."""
    if not os.path.isfile(path):
        return {}
    text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", read_text(path).lstrip("\ufeff")))
    try:
        config = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    if isinstance(config, dict):
        return config
    return {}
