"""The tools of Serena, a server that any host may have, which edit files or run commands."""

from __future__ import annotations

from tiers.hosts.hook_events import Edit

_EDITING = ("replace_", "insert_", "create_", "delete_", "rename_")


def serena_edits(tool: str, given: dict[str, str]) -> list[Edit]:
    path = given.get("relative_path")
    if not path or not any(verb in tool for verb in _EDITING):
        return []
    added = given.get("repl") or given.get("body") or given.get("content") or ""
    return [Edit(path, added, given.get("needle", ""), is_partial="create_" not in tool)]


def serena_command(tool: str, given: dict[str, str]) -> str:
    return given.get("command", "") if tool.endswith("execute_shell_command") else ""
