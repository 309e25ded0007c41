"""Events from Codex CLI's rollouts."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tiers.hosts.authorship import persons_words
from tiers.hosts.codex import codex_folder
from tiers.hosts.events import MCP_PREFIX, SHELL, Call, Event, Message, Origin, Result, change_of
from tiers.hosts.jsonl_transcripts import JsonlTranscripts, launch_folder
from tiers.hosts.payloads import text_at
from tiers.hosts.reader import is_in_project
from tiers.hosts.turns import (
    MOST_PROMPTS,
    JsonObject,
    TurnReader,
    keep_latest,
)
from tiers.project.paths import Project
from tiers.system import IS_WINDOWS
from tiers.text.digests import short_digest
from tiers.text.powershell import script_of

_UTF8_PRELUDE = "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\n"
_SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_EXIT = re.compile(r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?\d+)')
_BLOCKED = re.compile(r"[\w ]{1,20} blocked by PreToolUse hook")
_PATCH = "apply_patch"
_PATCHED = re.compile(r"\*\*\* (?:Update|Add|Delete) File: ([^\n\\]+)")
# The editor extension and the app put open tabs and attachments before the person's words.
_BEFORE_REQUEST = re.compile(r"(?s)\A(?:.*## My request for Codex|[#<].*\n## My request[\w ]*):")


class CodexReader(TurnReader):
    """Turns records into events. A rollout tells most things twice, and the first counts."""

    remembered_ids = 40

    def events(self, line: int, record: JsonObject) -> list[Event]:
        payload, at = record["payload"], str(record.get("timestamp") or "")
        if record["type"] == "session_meta":
            source = payload.get("source")
            self.carried.session = str(payload.get("id", ""))
            self.carried.branch = text_at(payload, "git", "branch")
            self.carried.scripted = source == "exec"
            self.carried.agent = "subagent" if "subagent" in str(source) else ""
            return []
        origin = Origin(line, None, self.carried.session, at, self.carried.agent)
        if record["type"] == "event_msg":
            return self._event(origin, payload)
        return self._response(origin, payload)

    def _event(self, origin: Origin, payload: JsonObject) -> list[Event]:
        item = payload.get("item") or payload
        kind = item.get("type")
        if kind == "turn_aborted":
            self.carried.context = "interrupt"
        elif kind == "token_count" and (info := item.get("info")):
            self.carried.tokens = int(info["total_token_usage"]["total_tokens"])
        elif kind == "thread_rolled_back":
            return self._roll_back(origin, int(item["num_turns"]))
        elif kind in ("user_message", "UserMessage"):
            text = _text(item["message"] if "message" in item else item["content"])
            return self._message(origin, "user", text, is_turn=True)
        elif kind in ("agent_message", "AgentMessage"):
            return self._message(origin, "assistant", item.get("message") or _text(item["content"]))
        elif kind == "CommandExecution" and self.is_new(f"result {item['id']}"):
            call = _shell_call(origin, str(item["id"]), item["command"])
            output, code = str(item.get("aggregated_output") or ""), item.get("exit_code")
            result = Result(origin, call.id, output, bool(code), refused=code is None)
            if self.is_new(f"call {call.id}"):
                return [call, result]
            return [result]
        elif kind == "FileChange" and self.is_new(f"result {item['id']}"):
            status, output = item.get("status"), str(item.get("stderr") or "")
            failed = status != "completed"
            return [Result(origin, str(item["id"]), output, failed, refused=status == "declined")]
        elif kind == "McpToolCall" and self.is_new(f"result {item['id']}"):
            return _mcp_events(origin, item)
        return []

    def _response(self, origin: Origin, payload: JsonObject) -> list[Event]:
        kind, call = payload.get("type"), str(payload.get("call_id"))
        if kind == "message" and payload["role"] in ("user", "assistant"):
            text = _text(payload["content"])
            # In this role a client's own text comes in tags, which the list of them may not know.
            if payload["role"] == "user" and text.lstrip().startswith("<"):
                return []
            return self._message(origin, payload["role"], text)
        if kind in ("function_call", "custom_tool_call") and self.is_new(f"call {call}"):
            return _calls(origin, call, payload)
        if kind in ("function_call_output", "custom_tool_call_output"):
            result = _result(origin, call, _text(payload["output"]))
            if result and self.is_new(f"result {call}"):
                return [result]
        return []

    def _message(self, origin: Origin, role: str, text: str, is_turn: bool = False) -> list[Event]:
        if role == "user":
            text = _BEFORE_REQUEST.sub("", persons_words(text))
        text = text.strip()
        key = short_digest(role + text)
        if not (text or is_turn) or self.carried.last == key or (role == "user" and origin.agent):
            return []
        self.carried.last = key
        if role != "user":
            return self.reply(origin, text)
        # A rollback also counts the turns with no words to keep, such as `$reflect`.
        keep_latest(self.carried.prompt_ids, origin.name if text else "", MOST_PROMPTS)
        return [self.said(origin, text, scripted=self.carried.scripted)] if text else []

    def _roll_back(self, origin: Origin, turns: int) -> list[Event]:
        """Mark the place at once, since no prompt need follow."""
        prompts, self.carried.last = self.carried.prompt_ids, ""
        kept = max(0, len(prompts) - turns)
        first = next(filter(None, prompts[kept:]), "")
        del prompts[kept:]
        place = replace(origin, uuid=short_digest(f"{origin.session} {origin.name}"))
        return [Message(place, "assistant", "", "rewound", replaces=first)] if first else []


class CodexTranscripts(JsonlTranscripts):
    reader = CodexReader
    session_variables = ("CODEX_SESSION_ID",)
    types = frozenset({"session_meta", "response_item", "event_msg"})
    bookkeeping = frozenset(
        """turn_context world_state token_usage_record compacted
        inter_agent_communication_metadata""".split()
    )

    def folder(self) -> str:
        return os.path.join(codex_folder(), "sessions")

    def find(self, project: Project) -> Iterator[str]:
        for folder in (self.folder(), os.path.join(codex_folder(), "archived_sessions")):
            for path in Path(folder).rglob("rollout-*.jsonl*"):
                if _is_rollout(path) and is_in_project(project, launch_folder(path)):
                    yield str(path)


def _calls(origin: Origin, call: str, payload: JsonObject) -> list[Event]:
    tool, given = str(payload["name"]), str(payload.get("arguments") or payload.get("input") or "")
    if tool in _SHELL_TOOLS:
        arguments = json.loads(given)
        command = _shell_call(origin, call, arguments.get("cmd") or arguments.get("command", ""))
        given = command.subject
        if not given.startswith(_PATCH):
            return [command]
        tool = _PATCH
    paths = _PATCHED.findall(given)
    change = ""
    if len(paths) == 1 and len(given) < 2000:
        change = change_of(paths[0], [line[1:] for line in given.split("\n") if line[:1] == "+"])
    return [Call(origin, call, tool, ", ".join(paths), change)]


def _result(origin: Origin, call: str, output: str) -> Result | None:
    """Return how a call ended, or nothing if its output does not say."""
    if _BLOCKED.match(output):
        return Result(origin, call, output, failed=True, refused=True)
    if code := _EXIT.search(output[:400]) or _EXIT.search(output[-200:]):
        return Result(origin, call, output.split("Output:\n", 1)[-1], failed=code[1] != "0")
    if output.startswith(("Success. Updated the following", f"{_PATCH} verification failed")):
        return Result(origin, call, output, failed=output.startswith(_PATCH))
    return None


def _mcp_events(origin: Origin, item: JsonObject) -> list[Event]:
    """Return an MCP call again, now with its server and arguments, and its result."""
    call, arguments = str(item["id"]), item.get("arguments")
    if not isinstance(arguments, dict):
        arguments = {}
    tool = f"{MCP_PREFIX}{item.get('server')}__{item.get('tool')}"
    result, error = item.get("result") or {}, item.get("error") or {}
    output = _text(result.get("content") or str(error.get("message", "")))
    failed = item.get("status") != "completed" or bool(result.get("isError"))
    return [
        Call(origin, call, tool, "", arguments=arguments),
        Result(origin, call, output, failed, refused=bool(_BLOCKED.match(output))),
    ]


def _is_rollout(path: Path) -> bool:
    if path.suffix == ".zst":
        # While both are there, the compressed one may be half written.
        return not path.with_suffix("").exists()
    return path.suffix == ".jsonl"


def _text(content: str | JsonObject | list[JsonObject]) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, dict):
        content = [content]
    return "\n".join(block["text"] for block in content if isinstance(block.get("text"), str))


def _shell_call(origin: Origin, call: str, command: str | list[str]) -> Call:
    if isinstance(command, str):
        return Call(origin, call, SHELL, command, is_powershell=IS_WINDOWS)
    if script := script_of(command):
        return Call(origin, call, SHELL, script.removeprefix(_UTF8_PRELUDE), is_powershell=True)
    if len(command) == 3 and command[1] in ("-c", "-lc"):
        return Call(origin, call, SHELL, command[2])
    return Call(origin, call, SHELL, shlex.join(command))


TRANSCRIPTS = CodexTranscripts()
