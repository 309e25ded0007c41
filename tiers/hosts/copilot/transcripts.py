"""Events from Copilot CLI's sessions. Subagents write to their parent's file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tiers.hosts.copilot import sessions_folder
from tiers.hosts.copilot.hook import SHELLS, edits_of, shell_result
from tiers.hosts.events import SHELL, Call, Event, Origin, Result
from tiers.hosts.jsonl_transcripts import JsonlTranscripts, opening_records
from tiers.hosts.payloads import text_at
from tiers.hosts.reader import is_in_project
from tiers.hosts.turns import (
    JsonObject,
    TurnReader,
    edit_call,
)
from tiers.project.paths import Project

_FILE = "events.jsonl"
_TYPES = frozenset(
    """session.start session.snapshot_rewind user.message assistant.message abort
    tool.execution_start tool.execution_complete""".split()
)
# The client has over a hundred types, each named FAMILY.WHAT.
_FAMILIES = frozenset(
    """agent assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode
    external_tool hook human_response mcp mcp_app model pending_messages permission sampling
    sandbox session skill subagent system tool tool_search ui user_input workflow""".split()
)
_REFUSALS = ("denied", "rejected")


class CopilotReader(TurnReader):
    def events(self, line: int, record: JsonObject) -> list[Event]:
        kind, data = record["type"], record["data"]
        origin = Origin(
            line,
            text_at(record, "id") or None,
            self.carried.session,
            text_at(record, "timestamp"),
            text_at(record, "agentId"),
        )
        if kind == "user.message":
            return self._prompt(origin, data)
        if kind == "assistant.message":
            return self.reply(origin, text_at(data, "content"))
        if kind == "tool.execution_start":
            return [_call(origin, data)]
        if kind == "tool.execution_complete":
            return [_result(origin, data)]
        if kind == "session.start":
            self.carried.session = text_at(data, "sessionId")
            self.carried.branch = text_at(data, "context", "branch")
        elif kind == "session.snapshot_rewind":
            self.carried.rewound = text_at(data, "upToEventId")
        elif not origin.agent:
            self.carried.context = "interrupt"
        return []

    def _prompt(self, origin: Origin, data: JsonObject) -> list[Event]:
        # What a skill, a timer or another agent sends in the user's role names its source.
        if data.get("source") not in (None, "", "user") or data.get("isAutopilotContinuation"):
            return []
        if data.get("delivery") == "steering" and not origin.agent:
            self.carried.context = "mid-turn"
        return self.prompt(origin, text_at(data, "content"))


class CopilotTranscripts(JsonlTranscripts):
    reader = CopilotReader
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    types = _TYPES
    bookkeeping = frozenset({"other", "prompt_cache_break"})

    def folder(self) -> str:
        return sessions_folder()

    def type_of(self, record: JsonObject) -> str:
        kind = str(record.get("type"))
        family, is_dotted, _ = kind.partition(".")
        if kind not in _TYPES and is_dotted and family in _FAMILIES:
            return "other"
        return kind

    def find(self, project: Project) -> Iterator[str]:
        for path in Path(self.folder()).glob(f"*/{_FILE}"):
            cwd = text_at(next(opening_records(path), {}), "data", "context", "cwd")
            if is_in_project(project, cwd):
                yield str(path)


def _call(origin: Origin, data: JsonObject) -> Call:
    call, tool = str(data["toolCallId"]), str(data["toolName"])
    if tool in SHELLS:
        command = text_at(data, "arguments", "command")
        return Call(origin, call, SHELL, command, is_powershell=tool == "powershell")
    if edits := edits_of(tool, data.get("arguments")):
        return edit_call(origin, call, "Edit", edits)
    return Call(origin, call, tool, "")


def _result(origin: Origin, data: JsonObject) -> Result:
    call = str(data["toolCallId"])
    if not data.get("success"):
        is_refused = text_at(data, "error", "code") in _REFUSALS
        return Result(origin, call, text_at(data, "error", "message"), True, is_refused)
    # This also cuts off what hooks appended.
    output, code = shell_result(text_at(data, "result", "content"))
    code = (data.get("shellExecution") or {}).get("exitCode", code)
    is_running = code is None and "shellId: " in output[-300:]
    return Result(origin, call, output, bool(code), refused=is_running)


TRANSCRIPTS = CopilotTranscripts()
