"""Where Tiers is registered with Codex CLI, and the instruction files that it loads."""

from __future__ import annotations

import os
import tomllib

from tiers.hosts.codex import codex_folder
from tiers.hosts.config import Diagnosis, InstructionFiles, Registration, Root
from tiers.hosts.instruction_files import Loaded, watched
from tiers.project.paths import Project, find_project
from tiers.system.files import read_text

_MOST_BYTES = 32 * 1024
# Codex's way to say that only the user starts a skill.
_POLICY = "# Written by `tiers init`.\npolicy:\n  allow_implicit_invocation: false\n"


def _hooks_path(root: Root) -> str:
    if not root:
        return os.path.join(codex_folder(), "hooks.json")
    # In a linked worktree, Codex reads the main checkout's hooks.
    project = find_project(root)
    if project.root == root and os.path.exists(os.path.join(project.main, ".git")):
        root = project.main
    return os.path.join(root, ".codex", "hooks.json")


def _obstacle(root: str, has_users_hooks: bool) -> Diagnosis | None:
    if has_users_hooks or os.path.isdir(os.path.join(root, ".codex")):
        return None
    detail = "Codex runs no hooks in a worktree that has no .codex folder."
    return Diagnosis("problem", detail, "Run `tiers init --host codex` here.")


def _loaded(project: Project, agent: str) -> list[Loaded]:
    own = os.path.join(codex_folder(), "config.toml")
    teams = os.path.join(project.root, ".codex", "config.toml")
    # The project's settings apply only where it is trusted, so they may only lower the limit.
    limit = _limit(own, _MOST_BYTES)
    limit = min(limit, _limit(teams, limit))
    files = [watched(own), watched(teams)]
    for folder, most in ((project.root, limit), (codex_folder(), _MOST_BYTES)):
        override = os.path.join(folder, "AGENTS.override.md")
        files.append(Loaded(override, most_bytes=most))
        if not os.path.exists(override):
            files.append(Loaded(os.path.join(folder, "AGENTS.md"), most_bytes=most))
    return files


def _limit(path: str, default: int) -> int:
    """Return how many bytes of a project's instructions a settings file allows; 0 if unclear."""
    try:
        settings = tomllib.loads(read_text(path) if os.path.isfile(path) else "")
    except (tomllib.TOMLDecodeError, RecursionError):
        return 0
    limit = settings.get("project_doc_max_bytes", default)
    if isinstance(limit, int):
        return max(limit, 0)
    return 0


REGISTRATION = Registration(
    host="codex",
    next_step="Codex runs hooks only once you trust them; it asks at its next start.",
    hooks_path=_hooks_path,
    worktree_folder=".codex",
    lacks=("PostToolUseFailure",),
    # Codex allows no more here, and warns at every start of a hook that asks for it.
    timeouts={"SessionEnd": 3},
    beside_each_skill={"agents/openai.yaml": _POLICY},
    obstacle=_obstacle,
)
INSTRUCTIONS = InstructionFiles(
    main=("AGENTS.md",),
    user_folder=codex_folder,
    loaded=_loaded,
)
