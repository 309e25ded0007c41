"""Where Tiers is registered with Copilot CLI, and the instruction files that it loads."""

from __future__ import annotations

import os
import shutil
from glob import glob
from pathlib import Path

from tiers.hosts.config import Diagnosis, InstructionFiles, Registration, read_settings
from tiers.hosts.copilot import IN_PROJECT, copilot_folder, hooks_path
from tiers.hosts.instruction_files import Loaded, watched
from tiers.project.paths import Project
from tiers.system.files import is_within


def _obstacle(root: str, has_users_hooks: bool) -> Diagnosis | None:
    for path in (hooks_path(None), hooks_path(root)):
        if read_settings(path).get("disableAllHooks"):
            return Diagnosis.all_hooks_off(path)
    if not shutil.which("copilot") and glob(".vscode*", root_dir=os.path.expanduser("~")):
        detail = "Copilot CLI is not on PATH, and VS Code's own agent is not served."
        return Diagnosis("note", detail, "Give that agent your rules with `tiers export`.")
    trusted = read_settings(os.path.join(copilot_folder(), "config.json")).get("trustedFolders")
    if has_users_hooks or not isinstance(trusted, list):
        return None
    if any(is_within(root, os.path.realpath(str(folder))) for folder in trusted):
        return None
    detail = "They are skipped until this folder is trusted."
    return Diagnosis("note", detail, "Start `copilot` here, and trust the folder.")


def _loaded(project: Project, agent: str) -> list[Loaded]:
    # Which subagents get these files depends on their definitions, so none is assumed to.
    if agent != "main":
        return []
    root = Path(project.root)
    paths = [root / name for name in (*INSTRUCTIONS.main, "CLAUDE.md", "GEMINI.md")]
    paths.append(Path(copilot_folder(), "copilot-instructions.md"))
    files = [Loaded(str(root / "AGENTS.md"), has_imports=True)]
    for pattern in (*INSTRUCTIONS.rules, ".claude/rules/*.md"):
        # The folder is watched so that a new rule in it is noticed.
        files.append(watched(str(root / pattern.partition("*")[0])))
        paths += sorted(root.glob(pattern))
    return files + [Loaded(str(path)) for path in paths]


REGISTRATION = Registration(
    host="copilot",
    next_step="Copilot CLI runs a project's hooks only in a folder that you have trusted.",
    hooks_path=hooks_path,
    hooks_file="ours",
    project_hook_fields={"env": {IN_PROJECT: "1"}},
    obstacle=_obstacle,
)
INSTRUCTIONS = InstructionFiles(
    main=(".github/copilot-instructions.md",),
    rules=(".github/instructions/**/*.instructions.md",),
    user_folder=copilot_folder,
    loaded=_loaded,
)
