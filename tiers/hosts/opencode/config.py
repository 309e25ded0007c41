"""Where Tiers is registered with OpenCode, and the instruction files that it loads."""

from __future__ import annotations

import os
from glob import glob

from tiers.hosts.config import InstructionFiles, Registration, Root, read_settings
from tiers.hosts.instruction_files import Loaded
from tiers.hosts.opencode import NO_CLAUDE_FILES, VERSION, config_folder
from tiers.project.paths import Project


def _folder(root: Root) -> str:
    return os.path.join(root, ".opencode") if root else config_folder()


def config_paths(root: str) -> list[str]:
    folders = (config_folder(), root, os.path.join(root, ".opencode"))
    names = ("opencode.json", "opencode.jsonc")
    return [os.path.join(folder, name) for folder in folders for name in names]


def _loaded(project: Project, agent: str) -> list[Loaded]:
    main = os.path.join(project.root, "AGENTS.md")
    paths = [main, os.path.join(config_folder(), "AGENTS.md")]
    if not os.path.exists(main) and _falls_back_on_claudes():
        paths.append(os.path.join(project.root, "CLAUDE.md"))
    for config in config_paths(project.root):
        paths += [config, *_listed(project.root, config)]
    return [Loaded(path) for path in paths]


def _falls_back_on_claudes() -> bool:
    return os.getenv(VERSION) == "1" and not any(map(os.getenv, NO_CLAUDE_FILES))


def _listed(root: str, config: str) -> list[str]:
    patterns = read_settings(config).get("instructions")
    if not isinstance(patterns, list):
        return []
    names = []
    for pattern in patterns:
        if isinstance(pattern, str) and "\0" not in pattern:
            names += sorted(glob(os.path.expanduser(pattern), root_dir=root, recursive=True))
    return [os.path.join(root, name) for name in names]


REGISTRATION = Registration(
    host="opencode",
    next_step="OpenCode loads the plugin at its next start.",
    hooks_path=lambda root: os.path.join(_folder(root), "plugins", "tiers.js"),
    hooks_file="plugin",
    skills_parent=_folder,
)
INSTRUCTIONS = InstructionFiles(
    main=("AGENTS.md",),
    agents=(".opencode/agents/*.md",),
    skills=(".opencode/skills/*/SKILL.md",),
    user_folder=config_folder,
    loaded=_loaded,
)
