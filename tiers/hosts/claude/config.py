"""Where Tiers is registered with Claude Code, and the instruction files that it loads."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from tiers.hosts.claude import claude_folder, project_folder
from tiers.hosts.config import Diagnosis, InstructionFiles, Registration, Root
from tiers.hosts.instruction_files import Loaded, watched
from tiers.hosts.payloads import text_at
from tiers.project.paths import Project, find_project
from tiers.system.atomic import read_if_present
from tiers.system.files import read_text

_OFF = ("", "0", "false", "no", "off")
# These get neither CLAUDE.md nor auto memory.
_AGENTS_GIVEN_NOTHING = ("explore", "plan")
_MEMORY_LINES, _MEMORY_BYTES = 200, 25_000


class ClaudeSettings:
    """Which files apply depends on where the client was started, so what any turns off is off."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.paths = [
            os.path.join(project.root, ".claude", "settings.json"),
            os.path.join(claude_folder(), "settings.json"),
            os.path.join(project.main, ".claude", "settings.local.json"),
            os.path.join(project.root, ".claude", "settings.local.json"),
        ]
        read = list(map(_read, self.paths))
        self.are_readable = None not in read
        self._files = [file or {} for file in read]

    def is_set(self, variable: str) -> bool:
        tables = [os.environ, *(env for env in self._values("env") if isinstance(env, dict))]
        return any(str(table.get(variable, "")).lower() not in _OFF for table in tables)

    def excludes(self) -> tuple[str, ...]:
        found: list[str] = []
        for value in self._values("claudeMdExcludes"):
            found += map(str, value if isinstance(value, list) else [value])
        return tuple(found)

    def instruction_modes(self) -> set[str]:
        """Return each choice that a file makes of the project's instruction files."""
        plugins = (found for found in self._values("pluginConfigs") if isinstance(found, dict))
        ours = (table[name] for table in plugins for name in table if "agents-md@builtin" in name)
        return {text_at(config, "options", "instructionFiles") for config in ours}

    def auto_memory(self) -> str | None:
        """Return the folder of auto memory, if it is certain that there is one."""
        is_off = any(value is not True for value in self._values("autoMemoryEnabled"))
        if is_off or self.is_set("CLAUDE_CODE_DISABLE_AUTO_MEMORY"):
            return None
        # The client may not trust a committed file with this.
        if "autoMemoryDirectory" in self._files[0]:
            return None
        folders = {os.path.expanduser(str(name)) for name in self._values("autoMemoryDirectory")}
        if not folders:
            return os.path.join(project_folder(self._project.main), "memory")
        folder = folders.pop()
        if os.path.isabs(folder) and not folders:
            return folder
        return None

    def hooks_disabled_by(self) -> str:
        """Return the file that turns all hooks off. The most local one that says decides."""
        team, user, *local = zip(self.paths, self._files, strict=True)
        for path, file in reversed([user, team, *local]):
            if "disableAllHooks" in file:
                return path if file["disableAllHooks"] else ""
        return ""

    def _values(self, key: str) -> list[Any]:
        return [file[key] for file in self._files if key in file]


def _read(path: str) -> dict[str, Any] | None:
    if not os.path.isfile(path):
        return {}
    try:
        found = json.loads((read_if_present(path) or b"").strip() or b"{}")
    except (OSError, ValueError, RecursionError):
        return None
    if isinstance(found, dict):
        return found
    return None


def _hooks_path(root: Root) -> str:
    if root:
        # Unlike settings.json, this also applies to a session started in a subfolder.
        return os.path.join(root, ".claude", "settings.local.json")
    return os.path.join(claude_folder(), "settings.json")


def _obstacle(root: str, has_users_hooks: bool) -> Diagnosis | None:
    if path := ClaudeSettings(find_project(root, for_setup=True)).hooks_disabled_by():
        return Diagnosis.all_hooks_off(path)
    return None


def _omits_instructions(definition: str, agent: str) -> bool:
    is_its_own = re.search(rf"(?im)^name:\W*{re.escape(agent)}\W*(#.*)?$", definition)
    return bool(is_its_own and re.search(r"(?im)^omitClaudeMd:\W*true", definition))


def _loaded(project: Project, agent: str) -> list[Loaded]:
    # A plugin's agent has a colon in its name, and a definition that Tiers does not look for.
    if agent in _AGENTS_GIVEN_NOTHING or ":" in agent:
        return []
    root, settings = Path(project.root), ClaudeSettings(project)
    files = list(map(watched, settings.paths))
    if not settings.are_readable or settings.is_set("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return files
    if agent != "main":
        folders = (root / ".claude/agents", Path(claude_folder(), "agents"))
        defined = [str(path) for folder in folders for path in (folder, *folder.rglob("*"))]
        files += map(watched, defined)
        if any(_omits_instructions(read_text(path), agent) for path in defined):
            return files
    if "managed-only" in (modes := settings.instruction_modes()):
        return files
    paths = [root / name for name in (*INSTRUCTIONS.main, *INSTRUCTIONS.personal)]
    # One of these in a folder above may also take the place of AGENTS.md.
    above = [up / name for up in root.parents for name in ("CLAUDE.md", *INSTRUCTIONS.personal)]
    if "claude-md" not in modes and not any(map(os.path.exists, [*paths, *above])):
        paths.append(root / "AGENTS.md")
        files += [watched(str(path)) for path in above]
    paths.append(Path(claude_folder(), "CLAUDE.md"))
    for rules in (root / ".claude/rules", Path(claude_folder(), "rules")):
        # The folders are watched so that a new rule is noticed.
        files += [watched(str(folder)) for folder in (rules, *rules.glob("**/"))]
        paths += sorted(rules.glob("**/*.md"))
    files += [Loaded(str(p), has_imports=True, excludes=settings.excludes()) for p in paths]
    if folder := settings.auto_memory():
        index = os.path.join(folder, "MEMORY.md")
        files.append(Loaded(index, most_bytes=_MEMORY_BYTES, most_lines=_MEMORY_LINES))
    return files


REGISTRATION = Registration(
    host="claude",
    hooks_path=_hooks_path,
    prefers_git_bash=True,
    also_reads_main_checkout=True,
    skills_parent=lambda root: os.path.dirname(_hooks_path(root)),
    has_skill_syntax=True,
    obstacle=_obstacle,
)
INSTRUCTIONS = InstructionFiles(
    main=("CLAUDE.md", ".claude/CLAUDE.md"),
    personal=("CLAUDE.local.md",),
    rules=(".claude/rules/**/*.md",),
    agents=(".claude/agents/*.md",),
    skills=(".claude/skills/*/SKILL.md",),
    user_folder=claude_folder,
    loaded=_loaded,
)
