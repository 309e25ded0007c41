"""Where Tiers is registered with Gemini CLI, and the instruction files that it loads."""

from __future__ import annotations

import os
import shutil
from glob import glob

from tiers.hosts.config import Diagnosis, InstructionFiles, Registration, Root, read_settings
from tiers.hosts.gemini import EVENTS, gemini_folder
from tiers.hosts.instruction_files import Loaded, watched
from tiers.project.paths import Project

_HOOK_NAME = "tiers"


def _settings_path(root: Root) -> str:
    if root:
        return os.path.join(root, ".gemini", "settings.json")
    return os.path.join(gemini_folder(), "settings.json")


def _setting(root: str, section: str, key: str) -> object:
    """Return the project's value, or else the user's, or None."""
    for place in (root, None):
        values = read_settings(_settings_path(place)).get(section)
        if isinstance(values, dict) and values.get(key) is not None:
            return values[key]
    return None


def _obstacle(root: str, has_users_hooks: bool) -> Diagnosis | None:
    disabled = _setting(root, "hooksConfig", "disabled")
    is_disabled = isinstance(disabled, list) and _HOOK_NAME in disabled
    if is_disabled or _setting(root, "hooksConfig", "enabled") is False:
        remedy = "Turn them on with `/hooks` in Gemini CLI, or in its settings."
        return Diagnosis("problem", "hooksConfig turns them off.", remedy)
    if not shutil.which("gemini") and glob("antigravity*", root_dir=gemini_folder()):
        detail = "Gemini CLI is not on PATH, and Antigravity does not run its hooks."
        return Diagnosis("note", detail, "Give Antigravity your rules with `tiers export`.")
    return None


def _loaded(project: Project, agent: str) -> list[Loaded]:
    chosen = _setting(project.root, "context", "fileName")
    if not isinstance(chosen, list):
        chosen = [chosen]
    names = [name for name in chosen if isinstance(name, str) and "\0" not in name]
    names = names or list(INSTRUCTIONS.main)
    folders = (project.root, gemini_folder())
    paths = [os.path.join(folder, name) for folder in folders for name in names]
    files = [Loaded(path, has_imports=True) for path in paths]
    return [*files, watched(_settings_path(project.root)), watched(_settings_path(None))]


REGISTRATION = Registration(
    host="gemini",
    next_step="Gemini CLI runs a project's hooks only when started in its root, once trusted.",
    hooks_path=_settings_path,
    hooks_file="shared",
    events=EVENTS,
    lacks=("SubagentStart", "SubagentStop", "PostToolUseFailure", "PreCompact"),
    matchers={
        "BeforeTool": "^(run_shell_command|replace|write_file|invoke_agent|.*serena.*)$",
        "AfterTool": "^(run_shell_command|replace|write_file|read_file)$",
    },
    # It counts in milliseconds.
    hook_fields={"name": _HOOK_NAME, "timeout": 10_000},
    obstacle=_obstacle,
)
INSTRUCTIONS = InstructionFiles(
    main=("GEMINI.md",),
    user_folder=gemini_folder,
    loaded=_loaded,
)
