"""The events that our plugin, `templates/opencode.js`, passes on. On the hook path."""

from __future__ import annotations

from tiers.hosts.hook_events import Edit, HookEvent, Reply, Spawn, Stop
from tiers.hosts.opencode import PATCH_TOOLS, SHELL_TOOLS, database_path, runs_powershell, source_of
from tiers.hosts.payloads import Hook, patch_edits, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome

_USUAL_NAMES = {
    "Spawn": "SessionStart",
    "Prompt": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "Stop": "Stop",
}


class OpenCodeHook(Hook):
    host = "opencode"
    shell_tools = SHELL_TOOLS
    read_tool = "read"
    path_keys = ("filePath", "path")

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        usual = {
            "hook_event_name": _USUAL_NAMES.get(text_at(payload, "event")),
            "session_id": payload.get("session"),
            "tool_name": payload.get("tool"),
            "tool_input": payload.get("input"),
        }
        # A subagent has a session of its own.
        if text_at(payload, "parent"):
            usual["agent_type"] = text_at(payload, "agent") or "subagent"
            if payload.get("event") == "Spawn":
                usual["hook_event_name"] = "SubagentStart"
        event = super().parse(payload | usual)
        if event:
            event.caller.shows_notices = payload.get("can_notify") is True
        if isinstance(event, Spawn) and payload.get("source") != "compact":
            event.is_resumed = None
        if isinstance(event, Stop) and event.caller.session:
            event.transcripts = [source_of(database_path(), event.caller.session)]
        return event

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        fields = {"context": reply.context, "deny": reply.deny, "notice": reply.notice}
        return {key: text for key, text in fields.items() if text}

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        return edits_of(text_at(payload, "tool"), payload.get("input"))

    def is_powershell(self, payload: dict[str, Any]) -> bool:
        return runs_powershell()

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        if not self.command(payload):
            return "", "passed"
        code = payload.get("exit")
        if not isinstance(code, int):
            # The command was stopped, or goes on in the background.
            return "", "ignored"
        return text_at(payload, "output"), "failed" if code else "passed"


def edits_of(tool: str, given: Any) -> list[Edit]:
    """Return what a call with some input would change."""
    if tool in PATCH_TOOLS:
        return patch_edits(text_at(given, "patchText"))
    path = path_of(given)
    if path and tool == "edit":
        return [Edit(path, text_at(given, "newString"), text_at(given, "oldString"))]
    if path and tool == "write":
        return [Edit(path, text_at(given, "content"), is_partial=False)]
    return []


def path_of(given: Any) -> str:
    return text_at(given, "filePath") or text_at(given, "path")


HOOK = OpenCodeHook()
