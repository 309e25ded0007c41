"""Installing for OpenCode, which has no list of hooks and runs a plugin of ours instead."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress

from tiers.hosts.config import Diagnosis, Root
from tiers.hosts.hook_commands import hook_words
from tiers.hosts.hooks_file import SettingsFile
from tiers.hosts.installer import MARK, SKILLS, Installer, inert, is_marked, plain_skill
from tiers.system.errors import TiersError
from tiers.system.files import read_text
from tiers.system.templates import render

_INSTALLED = re.compile(r"(?m)^const INSTALLED = (.*);\r?$")


class PluginInstaller(Installer):
    def own_files(self, root: Root) -> dict[str, str]:
        plugin, folder = self.spec.hooks_path(root), self.spec.skills_parent(root)
        installed = {
            "id": "tiers" if root else "tiers-user",
            "path": plugin,
            "command": hook_words(self.spec.host),
        }
        # As JSON in ASCII, and run with no shell, a path cannot become code.
        line = f"const INSTALLED = {json.dumps(installed)};"
        found = {plugin: _INSTALLED.sub(lambda _: line, render("opencode.js"), count=1)}
        for name in SKILLS:
            path = os.path.join(folder, "commands", f"{name}.md")
            found[path] = f"{our_command(name)}\n<!-- {MARK} -->\n"
        return found

    def command_files(self, root: str, name: str, request: str) -> dict[str, str]:
        path = os.path.join(self.spec.skills_parent(root), "commands", f"{name}.md")
        return {path: f"---\ndescription: The user's own routine\n---\n{inert(request)}\n"}

    def check(self, root: Root) -> None:
        path = self.spec.hooks_path(root)
        if os.path.lexists(path) and not is_marked(path) and not _hook_command(path):
            raise TiersError(f"{path} is not Tiers' plugin, so it was left alone; rename it.")

    def add_hooks(self, root: Root) -> bool:
        # The plugin is one of the own files.
        return not os.path.exists(self.spec.hooks_path(root))

    def files_with_our_hooks(self, root: Root) -> list[SettingsFile]:
        return []

    def diagnose(self, root: str) -> Diagnosis:
        again = f"Run `{self.init_command}`."
        paths = {place: self.spec.hooks_path(place) for place in (root, None)}
        present = {place: path for place, path in paths.items() if os.path.isfile(path)}
        if not present:
            detail = f"The plugin {paths[root]} is missing."
            return Diagnosis("problem", detail, again, is_absent=True)
        for path in present.values():
            command = _hook_command(path)
            if not command:
                return Diagnosis("problem", f"{path} does not run Tiers.", f"Remove it. {again}")
            for word in command:
                if os.path.isabs(word) and not os.path.exists(word):
                    return Diagnosis("problem", f"The plugin runs {word}, which is gone.", again)
        for place, path in present.items():
            if is_marked(path) and read_text(path) != self.own_files(place)[path]:
                detail = "The plugin is from another release or installation, or was changed."
                return Diagnosis("note", detail, again)
        return Diagnosis("ok", "The plugin is installed.")


def our_command(name: str) -> str:
    """Return a skill as a command. The agent runs its brief, since only its shell has a session."""
    return re.sub(r"(?m)^name:.*\n", "", plain_skill(render(f"skills/{name}/SKILL.md")))


def _hook_command(path: str) -> list[str]:
    if os.path.isfile(path) and (found := _INSTALLED.search(read_text(path))):
        with suppress(ValueError, KeyError, TypeError):
            return list(map(str, json.loads(found[1])["command"]))
    return []
