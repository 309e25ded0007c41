"""All that one agent program does differently from another. On the hook path.

A host is a package named in `NAMES`. Its `hook.py` has a `HOOK`, its `transcripts.py` has
`TRANSCRIPTS`, and its `config.py` has two records, `REGISTRATION` and `INSTRUCTIONS`.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.config import InstructionFiles
    from tiers.hosts.installer import Installer
    from tiers.hosts.payloads import Hook
    from tiers.hosts.reader import Transcripts

NAMES = ("claude", "codex", "copilot", "opencode", "gemini")
DEFAULT = "claude"
# Hosts keep a person's own settings in these folders of a project, beside what is committed.
PROJECT_FOLDERS = (".claude", ".codex", ".gemini", ".opencode")


def hook(argument: str) -> Hook | None:
    """Return the hook that the argument of `tiers-hook` names, or None if it is unknown."""
    found: Hook | None = None
    if argument == "plugin":
        found = _load("claude", "hook", "PLUGIN_HOOK")
    elif argument == "claude" and "COPILOT_PROJECT_DIR" in os.environ:
        # Copilot CLI runs Claude Code's hooks. Its shell lacks this variable, so a Claude Code
        # that is started from there is not misread.
        found = _load("copilot", "hook", "BORROWED_HOOK")
    elif argument in NAMES:
        found = _load(argument, "hook", "HOOK")
    return found


def transcripts(name: str) -> Transcripts:
    found: Transcripts = _load(name, "transcripts", "TRANSCRIPTS")
    return found


def setup(name: str) -> Installer:
    from tiers.hosts.installer import Installer
    from tiers.hosts.opencode.plugin import PluginInstaller

    registration = _load(name, "config", "REGISTRATION")
    if registration.hooks_file == "plugin":
        return PluginInstaller(registration)
    return Installer(registration)


def instructions(name: str) -> InstructionFiles:
    found: InstructionFiles = _load(name, "config", "INSTRUCTIONS")
    return found


def environment(name: str) -> list[str]:
    """Return the values of a host's `VARIABLES`, which change what it loads by itself."""
    if name not in NAMES:
        return []
    package = __import__(f"{__name__}.{name}", fromlist=["VARIABLES"])
    return [os.environ.get(variable, "") for variable in getattr(package, "VARIABLES", ())]


def mcp_folder() -> str:
    """Return the folder of the project for which a host has started an MCP server."""
    return os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


def _load(name: str, module: str, attribute: str) -> Any:
    # `importlib` would be one more import for every hook.
    return getattr(__import__(f"{__name__}.{name}.{module}", fromlist=[attribute]), attribute)
