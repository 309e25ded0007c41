"""Codex CLI's hook calls. On the hook path."""

from __future__ import annotations

from tiers.hosts.hook_events import Edit
from tiers.hosts.payloads import Hook, patch_edits, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome


class CodexHook(Hook):
    host = "codex"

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
