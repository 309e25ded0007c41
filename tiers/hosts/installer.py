"""Registering hooks and skills with a host, checking them, and taking them out again."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass

from tiers import hosts
from tiers.hosts.config import Diagnosis, Registration, Root
from tiers.hosts.hook_commands import hook_command, try_command
from tiers.hosts.hooks_file import HookGroups, SettingsFile, mentions_our_hook
from tiers.project.paths import find_project
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import read_text, remove
from tiers.system.processes import git
from tiers.system.shells import Shell, hook_shell
from tiers.system.templates import render

SKILLS = ("reflect", "reflexion", "validate", "optimize")
MARK = "Written by `tiers init`. Remove this line to keep your own changes."


@dataclass(frozen=True)
class Registered:
    """Where the hooks went, whether that file is new, and the user's own skills that were kept."""

    settings: str
    is_created: bool
    kept_skills: list[str]


class Installer:
    """Carries out a `Registration`: hooks go among the host's settings, and skills in own files."""

    def __init__(self, registration: Registration) -> None:
        self.spec = registration
        self.next_step = registration.next_step
        self.init_command = "tiers init"
        if registration.host != hosts.DEFAULT:
            self.init_command += f" --host {registration.host}"

    def files(self, root: Root) -> list[str]:
        """Return every path that `install` may write."""
        paths = [self.spec.hooks_path(root), *self.own_files(root), *self._companions(root)]
        return list(dict.fromkeys(paths))

    def own_files(self, root: Root) -> dict[str, str]:
        """Return the text of each file that is written whole, and marked as ours."""
        found = {}
        for name in SKILLS:
            text = render(f"skills/{name}/SKILL.md")
            # Hosts list each other's skills, and not all heed `disable-model-invocation`.
            text = re.sub(r"(?m)^description:.*", r"\g<0> Only when the user asks for it.", text)
            if not self.spec.has_skill_syntax:
                text = plain_skill(text).replace("$ARGUMENTS", "the rest of their message")
            path = os.path.join(self.spec.skills_parent(root), "skills", name, "SKILL.md")
            found[path] = f"{text}\n<!-- {MARK} -->\n"
        return found

    def command_files(self, root: str, name: str, request: str) -> dict[str, str]:
        """Return the files of a slash command that sends a request, and that only a user starts."""
        folder = os.path.join(self.spec.skills_parent(root), "skills", name)
        text = render("records/command.md", command=name, request=inert(request))
        files = {"SKILL.md": text, **self.spec.beside_each_skill}
        return {os.path.join(folder, *path.split("/")): text for path, text in files.items()}

    def check(self, root: Root) -> None:
        """Raise a TiersError if `install` would refuse."""
        path = self.spec.hooks_path(root)
        is_shared = self.spec.hooks_file == "shared" and not mentions_our_hook(path)
        # Our hooks name this machine's paths.
        if is_shared and root and git(root, "ls-files", "--", path):
            raise TiersError(
                f"{path} is committed, so it was left alone; run `{self.init_command} --user`."
            )
        try:
            SettingsFile.read(path)
        except TiersError as error:
            if is_shared:
                raise TiersError(f"{error} Comments count, since Tiers would lose them.") from None
            raise

    def install(self, root: Root) -> Registered:
        is_created = self.add_hooks(root)
        wanted = self.own_files(root)
        kept = [path for path in wanted if os.path.lexists(path) and not is_marked(path)]
        for path, text in wanted.items():
            if path not in kept and read_text(path) != text:
                write_atomically(path, text.encode())
        for path, (skill, text) in self._companions(root).items():
            if skill not in kept and not os.path.lexists(path):
                write_atomically(path, text.encode())
        return Registered(self.spec.hooks_path(root), is_created, kept)

    def add_hooks(self, root: Root) -> bool:
        """Register the hooks, and return whether their file is new."""
        file = SettingsFile.read(self.spec.hooks_path(root))
        is_created = not os.path.exists(file.path)
        file.add(self._hooks(root))
        if folder := self._worktree_folder(root):
            os.makedirs(folder, exist_ok=True)
        return is_created

    def uninstall(self, root: Root, was_created: bool) -> list[str]:
        """Undo `install`, and return the paths that changed."""
        changed = []
        for file in self.files_with_our_hooks(root):
            file.remove(delete_if_empty=was_created or self.spec.hooks_file == "ours")
            changed.append(file.path)
            if root:
                _remove_empty_folders(file.path, up_to=root)
        if folder := self._worktree_folder(root):
            with suppress(OSError):
                os.rmdir(folder)
        ours = list(filter(is_marked, self.own_files(root)))
        companions = self._companions(root).items()
        for path in [path for path, (_, text) in companions if read_text(path) == text] + ours:
            remove(path)
            _remove_empty_folders(path, up_to=os.path.dirname(self.spec.skills_parent(root)))
        return changed + ours

    def files_with_our_hooks(self, root: Root) -> list[SettingsFile]:
        """Return the settings that `uninstall` changes, or raise a TiersError if it could not."""
        paths = [self.spec.hooks_path(root)]
        if folder := self._worktree_folder(root):
            # 1.0.0 registered hooks in the worktree itself.
            paths.append(os.path.join(folder, os.path.basename(paths[0])))
        return _with_our_hooks(paths)

    def diagnose(self, root: str) -> Diagnosis:
        again, roots = f"Run `{self.init_command}`.", [None, root]
        if self.spec.also_reads_main_checkout:
            roots.insert(1, find_project(root, for_setup=True).main)
        try:
            files = _with_our_hooks([self.spec.hooks_path(place) for place in roots])
        except TiersError as error:
            return Diagnosis("problem", str(error), again)
        if not files:
            return Diagnosis("problem", "Not registered.", again, is_absent=True)
        commands = {event: line for file in files for event, line in file.commands().items()}
        missing = [event for event in self._hooks(None) if event not in commands]
        if missing and missing != ["PreToolUse"]:
            return Diagnosis("problem", f"Not registered: {', '.join(missing)}.", again)
        obstacle = self.spec.obstacle(root, files[0].path == self.spec.hooks_path(None))
        if obstacle and obstacle.status == "problem":
            return obstacle
        sources = {command: file.path for file in files for command in file.commands().values()}
        for command in dict.fromkeys(commands.values()):
            if fault := try_command(command, sources[command], self._shell(), again):
                return fault
        if missing:
            detail = "They work, but are from an older release, which has none before a tool."
            return Diagnosis("note", detail, again)
        has_serena = os.path.isdir(os.path.join(root, ".serena"))
        if has_serena and not any("serena.*" in read_text(file.path) for file in files):
            return Diagnosis("note", "They work, but Serena's edits meet no guard.", again)
        detail = f"All {len(commands)} are registered, and run in {self._shell().name}."
        return obstacle or Diagnosis("ok", detail)

    def _worktree_folder(self, root: Root) -> str:
        """Return the folder that a checkout needs because its hooks are in another, or nothing."""
        if not root or not self.spec.worktree_folder:
            return ""
        folder = os.path.join(root, self.spec.worktree_folder)
        return "" if folder == os.path.dirname(self.spec.hooks_path(root)) else folder

    def _shell(self) -> Shell:
        return hook_shell(prefers_git_bash=self.spec.prefers_git_bash)

    def _hooks(self, root: Root) -> HookGroups:
        spec, found = self.spec, {}
        command = hook_command(spec.host, self._shell())
        for usual_name, groups in json.loads(render("hooks.json"))["hooks"].items():
            if usual_name in spec.lacks:
                continue
            event = spec.events.get(usual_name, usual_name)
            if event in spec.matchers:
                groups = [groups[0] | {"matcher": spec.matchers[event]}]
            for hook in (hook for group in groups for hook in group["hooks"]):
                hook |= {"command": command, **spec.hook_fields}
                if root:
                    hook |= spec.project_hook_fields
                if event in spec.timeouts:
                    hook["timeout"] = spec.timeouts[event]
            found[event] = groups
        return found

    def _companions(self, root: Root) -> dict[str, tuple[str, str]]:
        """Return the skill that each further file belongs to, and that file's text."""
        return {
            os.path.join(os.path.dirname(skill), *name.split("/")): (skill, text)
            for name, text in self.spec.beside_each_skill.items()
            for skill in self.own_files(root)
        }


def plain_skill(text: str) -> str:
    """Rewrite a skill for a host that runs no inline commands, and has no session to pass."""
    text = re.sub(r"(?m)^(?:allowed-tools|argument-hint|disable-model-invocation):.*\n", "", text)
    text = re.sub(r"(?m)^!`(.*)`$", r"Run `\1` and read what it prints.", text)
    return text.replace(" --session ${CLAUDE_SESSION_ID}", "")


def inert(request: str) -> str:
    """Return a request in which no host finds a command to run as it expands the text."""
    return request.replace("!`", "! `").replace("```!", "``` !")


def is_linked_skill(path: str) -> bool:
    """Return whether a skill is itself a link, and so is left alone."""
    return path.endswith("SKILL.md") and os.path.islink(path)


def is_marked(path: str) -> bool:
    return not is_linked_skill(path) and os.path.isfile(path) and MARK in read_text(path)


def _with_our_hooks(paths: list[str]) -> list[SettingsFile]:
    found = []
    for path in dict.fromkeys(paths):
        try:
            found.append(SettingsFile.read(path))
        except TiersError:
            if mentions_our_hook(path):
                raise
    return [file for file in found if file.commands()]


def _remove_empty_folders(path: str, up_to: str) -> None:
    with suppress(OSError):
        while (path := os.path.dirname(path)) != up_to:
            os.rmdir(path)
