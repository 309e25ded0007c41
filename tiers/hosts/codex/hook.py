"""Codex CLI's hook calls. On the hook path."""

from __future__ import annotations

from tiers.hosts.hook_events import Edit, Reply, Spawn
from tiers.hosts.payloads import Hook, patch_edits, text_at
from tiers.system.files import read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Caller, HookEvent, Outcome


class SubagentStart(Spawn):
    """A subagent may start with its parent's history, which is then already in its `rollout`."""

    def __init__(self, caller: Caller, rollout: str) -> None:
        super().__init__("SubagentStart", caller, is_subagent=True, is_resumed=False)
        self.rollout = rollout

    def has_inherited(self, briefing: str) -> bool:
        history = read_text(self.rollout)
        lines = briefing.replace("\\", "\\\\").replace('"', '\\"').split("\n")
        return all(line in history for line in lines)


class CodexHook(Hook):
    host = "codex"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        event = super().parse(payload)
        if isinstance(event, Spawn) and event.is_subagent:
            return SubagentStart(event.caller, text_at(payload, "transcript_path"))
        return event

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        if isinstance(event, SubagentStart) and event.has_inherited(reply.context):
            return {}
        return super().render(event, reply)

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        # A patch sent through the shell comes again under this name.
        if payload.get("tool_name") != "apply_patch":
            return []
        return patch_edits(text_at(payload, "tool_input", "command"))

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        # Codex gives bare output and no exit code, so any command may have failed.
        if output := text_at(payload, "tool_response"):
            return output, "unknown"
        return super().result(payload)


HOOK = CodexHook()
