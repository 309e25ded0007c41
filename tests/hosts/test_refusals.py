"""Calls that a hook stopped, and Codex's results for tools other than the shell."""

import pytest
from records import tool

from tiers.hosts.claude.transcripts import ClaudeReader
from tiers.hosts.codex.transcripts import CodexReader
from tiers.hosts.hook_events import PAUSED
from tiers.hosts.turns import Carried

ASKED = {"decision": "reject", "source": "config", "reasonCode": "hook:PreToolUse"}


def codex(kind, *payloads):
    reader = CodexReader(Carried())
    return [event for p in payloads for event in reader.events(1, {"type": kind, "payload": p})]


@pytest.mark.parametrize(
    ("output", "extra"),
    [
        (f"PreToolUse:Bash hook error: {PAUSED}.", {}),
        ("Hook PreToolUse:Bash denied this tool", {}),
        (f"{PAUSED}.", {}),
        (
            "the user said:\nUse uv.",
            {"toolDenialKind": "user-rejected", "permissionDecision": ASKED},
        ),
    ],
)
def test_a_hooks_denial_is_refused_and_nobodys_words(output, extra):
    carried = Carried()
    _, record = tool("Bash", {"command": "make"}, output, True, **extra)
    (result,) = ClaudeReader(carried).events(1, record)
    assert result.refused
    assert carried.context != "rejection"


@pytest.mark.parametrize(
    ("output", "failed", "refused"),
    [
        ("Command blocked by PreToolUse hook: it gave Exit code: 1", True, True),
        ("Success. Updated the following files:\nM .env", False, False),
        ("apply_patch verification failed: no such lines", True, False),
    ],
)
def test_a_codex_patch_has_a_result(output, failed, refused):
    patch = "*** Begin Patch\n*** Update File: .env\n+MAIL=9f8e\n*** End Patch"
    call, result = codex(
        "response_item",
        {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": patch},
        {"type": "custom_tool_call_output", "call_id": "c", "output": output},
    )
    assert (call.subject, call.change) == (".env", "MAIL=…")
    assert (result.failed, result.refused) == (failed, refused)


def test_a_codex_mcp_call_has_its_arguments():
    item = {"type": "McpToolCall", "id": "c", "server": "db", "tool": "query", "status": "failed"}
    item |= {"arguments": {"limit": 9}, "error": {"message": "Bad limit"}}
    call, result = codex("event_msg", {"item": item})
    assert (call.tool, call.arguments) == ("mcp__db__query", {"limit": 9})
    assert (result.output, result.failed) == ("Bad limit", True)
