"""Copilot CLI's hook calls. On the hook path.

Under Claude Code's names for events it sends much the same payloads, but reads replies only from
the top level.
"""

from __future__ import annotations

import os

from tiers.hosts.copilot import IN_PROJECT, hooks_path, sessions_folder
from tiers.hosts.hook_events import Edit, Prompt, Stop
from tiers.hosts.payloads import Hook, patch_edits, text_at
from tiers.system.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import HookEvent, Outcome, Reply
    from tiers.project.paths import Project

SHELLS = ("Bash", "bash", "PowerShell", "powershell")
_EDITORS = ("Edit", "Write", "edit", "create", "str_replace_editor", "apply_patch")
_ENDING = "<shellId: "
# PreCompact comes too early: the agent works on while the summary is written.
_COMPACTED = b'"type":"session.compaction_complete"'


class CopilotHook(Hook):
    host = "copilot"
    can_allow = True
    shell_tools = SHELLS
    path_keys = ("path",)
    launch_variable = "COPILOT_PROJECT_DIR"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        if agent := text_at(payload, "agent_id"):
            # SubagentStart alone has no name, and gives the parent's session instead of its own.
            payload = {"hook_event_name": "SubagentStart", **payload, "session_id": agent}
        if not (event := super().parse(payload)):
            return None
        path = os.path.join(sessions_folder(), event.caller.session, "events.jsonl")
        event.caller.compaction_trace = path, _COMPACTED
        if isinstance(event, Prompt):
            from tiers.text.markup import CLOSE

            # A subagent's task begins with what it was given at its start.
            event.text = event.text.rpartition(CLOSE)[2]
        elif isinstance(event, Stop) and not event.transcripts and os.path.isfile(path):
            event.transcripts = [path]
        return event

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        output = super().render(event, reply)
        output |= output.pop("hookSpecificOutput", {})
        output.pop("hookEventName", None)
        return output

    def is_duplicate(self, project: Project) -> bool:
        # It runs every file's hooks. The user's are kept, since they run in untrusted folders too.
        return IN_PROJECT in os.environ and _is_registered(None)

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        return edits_of(text_at(payload, "tool_name"), payload.get("tool_input"))

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        if not self.command(payload):
            return "", "passed"
        output, code = shell_result(text_at(payload, "tool_result", "text_result_for_llm"))
        return output, "failed" if code else "passed"


class BorrowedHook(CopilotHook):
    """Claude Code's hooks as Copilot runs them. They stay silent where it has its own too."""

    def is_duplicate(self, project: Project) -> bool:
        return _is_registered(project.root) or _is_registered(None)


def _is_registered(root: str | None) -> bool:
    return "run.py" in read_text(hooks_path(root))


def edits_of(tool: str, given: Any) -> list[Edit]:
    if tool not in _EDITORS:
        return []
    path = text_at(given, "path")
    if not path:
        # Some models are given a patch tool instead, whose input may be bare text.
        return patch_edits(text_at(given) or text_at(given, "input"))
    if "file_text" in given:
        return [Edit(path, text_at(given, "file_text"), is_partial=False)]
    if given.get("command") == "view":
        return []
    return [Edit(path, text_at(given, "new_str"), text_at(given, "old_str"))]


def shell_result(text: str) -> tuple[str, int | None]:
    """Return a command's own output, and its exit code unless it is still running."""
    output, found, rest = text.rpartition(_ENDING)
    code = rest.partition(">")[0].partition(" completed with exit code ")[2]
    if not found or not code.removeprefix("-").isdecimal():
        return text, None
    return output.removesuffix("\n"), int(code)


HOOK = CopilotHook()
BORROWED_HOOK = BorrowedHook()
