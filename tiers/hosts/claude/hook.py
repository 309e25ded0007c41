"""Claude Code's hook calls. On the hook path."""

from __future__ import annotations

import os

from tiers.hosts.claude import claude_folder, project_folder
from tiers.hosts.hook_events import Edit
from tiers.hosts.payloads import Hook, text_at
from tiers.system.files import modified, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import HookEvent, Outcome
    from tiers.project.paths import Project

# For each tool that edits: the keys of its path and of its new text.
_EDIT_KEYS = {
    "Edit": ("file_path", "new_string"),
    "Write": ("file_path", "content"),
    "NotebookEdit": ("notebook_path", "new_source"),
}


class ClaudeHook(Hook):
    host = "claude"
    can_allow = True
    read_tool = "Read"
    launch_variable = "CLAUDE_PROJECT_DIR"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        # Cursor can run these hooks too, and blocks a call on a reply that it does not expect.
        if "cursor_version" in payload:
            return None
        return super().parse(payload)

    def is_powershell(self, payload: dict[str, Any]) -> bool:
        return payload.get("tool_name") == "PowerShell"

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        keys = _EDIT_KEYS.get(text_at(payload, "tool_name"))
        if not keys:
            return []
        path, added, removed = (text_at(payload, "tool_input", k) for k in (*keys, "old_string"))
        if not path:
            return []
        return [Edit(path, added, removed, is_partial=payload["tool_name"] != "Write")]

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        # A command that goes on in the background has not passed yet.
        if text_at(payload, "tool_response", "backgroundTaskId"):
            return "", "ignored"
        return super().result(payload)

    def has_written_since(self, project: Project, seconds: float) -> bool:
        folder = project_folder(project.root)
        if not os.path.isdir(folder):
            return False
        names = (name for name in os.listdir(folder) if name.endswith(".jsonl"))
        return any(modified(os.path.join(folder, name)) >= seconds for name in names)


class PluginHook(ClaudeHook):
    """The same hooks from the plugin, which stay silent where `init` registered them too."""

    def is_duplicate(self, project: Project) -> bool:
        # In a worktree, Claude Code also runs the main checkout's hooks.
        roots = {project.root, project.main}
        local = (os.path.join(root, ".claude", "settings.local.json") for root in roots)
        texts = map(read_text, (*local, os.path.join(claude_folder(), "settings.json")))
        return any("run.py claude" in text.replace("'", "") for text in texts)


HOOK = ClaudeHook()
PLUGIN_HOOK = PluginHook()
