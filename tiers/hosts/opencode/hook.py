"""The events that our plugin, `templates/opencode.js`, passes on. On the hook path."""

from __future__ import annotations

import os

from tiers.hosts.hook_events import (
    AfterTool,
    BeforeTool,
    Caller,
    Edit,
    HookEvent,
    Prompt,
    Reply,
    Spawn,
    Stop,
)
from tiers.hosts.opencode import PATCH_TOOLS, SHELL_TOOLS, database_path, runs_powershell, source_of
from tiers.hosts.payloads import Hook, patch_edits, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome


class OpenCodeHook(Hook):
    host = "opencode"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        event, folder = text_at(payload, "event"), text_at(payload, "cwd")
        if not folder:
            return None
        # A subagent has a session of its own.
        session, is_subagent = text_at(payload, "session"), bool(text_at(payload, "parent"))
        agent = "main"
        if is_subagent:
            agent = text_at(payload, "agent").lower() or "subagent"
        caller = Caller(
            folder=folder, launch_folder=folder, session=session, agent_id="", agent_type=agent
        )
        caller.shows_notices = payload.get("can_notify") is True
        if event == "BeforeTool":
            edits = edits_of(text_at(payload, "tool"), payload.get("input"))
            return BeforeTool(
                "PreToolUse",
                caller,
                command=_command(payload),
                edits=edits,
                is_powershell=runs_powershell(),
            )
        if event == "AfterTool":
            return _after_tool(caller, payload)
        if event == "Prompt":
            return Prompt("UserPromptSubmit", caller, text=text_at(payload, "prompt"))
        if event == "Spawn":
            # A new session has been shown nothing, so it can be treated as a resumed one.
            is_resumed = payload.get("source") != "compact"
            name = "SubagentStart" if is_subagent else "SessionStart"
            return Spawn(name, caller, is_subagent=is_subagent, is_resumed=is_resumed)
        if event == "Stop" and session:
            return Stop("Stop", caller, transcripts=[source_of(database_path(), session)])
        return None

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        fields = {"context": reply.context, "deny": reply.deny, "notice": reply.notice}
        return {key: text for key, text in fields.items() if text}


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


def _command(payload: dict[str, Any]) -> str:
    if payload.get("tool") in SHELL_TOOLS:
        return text_at(payload, "input", "command")
    return ""


def _after_tool(caller: Caller, payload: dict[str, Any]) -> AfterTool:
    command, given = _command(payload), payload.get("input")
    edits = edits_of(text_at(payload, "tool"), given)
    path = edits[0].path if edits else path_of(given)
    if path:
        path = os.path.join(caller.folder, path)
    outcome = _outcome(payload) if command else "passed"
    output = text_at(payload, "output")
    return AfterTool(
        "PostToolUse",
        caller,
        outcome=outcome,
        command=command,
        output=output,
        path=path,
        is_read=payload.get("tool") == "read",
    )


def _outcome(payload: dict[str, Any]) -> Outcome:
    code = payload.get("exit")
    if not isinstance(code, int):
        # The command was stopped, or goes on in the background.
        return "ignored"
    if code:
        return "failed"
    return "passed"


HOOK = OpenCodeHook()
