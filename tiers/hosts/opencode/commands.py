"""OpenCode's slash commands, whose templates it stores as if the person had typed them."""

from __future__ import annotations

import re
from pathlib import Path

from tiers.hosts.config import read_settings
from tiers.hosts.installer import SKILLS
from tiers.hosts.opencode import config_folder
from tiers.hosts.opencode.config import config_paths
from tiers.hosts.opencode.plugin import our_command
from tiers.system.files import read_text

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_PLACEHOLDER = re.compile(r"\$ARGUMENTS|\$\d+|!`[^`]+`")
# A shorter template could be something that a person typed.
_LEAST_TEMPLATE = 12
# Version 2 has these templates built in.
_BUILT_IN_OPENINGS = (
    "Create or update `AGENTS.md`",
    "You are a code reviewer. Your job is",
    "Manage scheduled prompts for this session.\n",
)


class SlashCommands:
    """The commands that can be used in a folder."""

    def __init__(self, folder: str) -> None:
        templates = [(name, our_command(name)) for name in SKILLS]
        for place in (Path(folder), *Path(folder).parents):
            templates += _in_files(place / ".opencode") + _in_settings(str(place))
        templates += _in_files(Path(config_folder()))
        self._templates = [(name, _fixed_parts(text)) for name, text in templates]

    def typed(self, text: str) -> str:
        """Return the name of the command that expanded to a prompt, or else the prompt."""
        if text.startswith(_BUILT_IN_OPENINGS):
            return ""
        for name, parts in self._templates:
            is_telling = sum(map(len, parts)) >= _LEAST_TEMPLATE
            if is_telling and text.startswith(parts[0]) and all(part in text for part in parts):
                return f"/{name}"
        return text


def _fixed_parts(template: str) -> list[str]:
    body = _FRONT_MATTER.sub("", template.replace("\r\n", "\n"))
    return [part.strip() for part in _PLACEHOLDER.split(body)]


def _in_files(folder: Path) -> list[tuple[str, str]]:
    paths = (path for name in ("command", "commands") for path in (folder / name).rglob("*.md"))
    return [(path.stem, read_text(str(path))) for path in paths if path.is_file()]


def _in_settings(root: str) -> list[tuple[str, str]]:
    found = []
    for config in map(read_settings, config_paths(root)):
        commands = config.get("command") or config.get("commands")
        if isinstance(commands, dict):
            listed = ((name, given) for name, given in commands.items() if isinstance(given, dict))
            found += [(name, str(given.get("template", ""))) for name, given in listed]
    return found
