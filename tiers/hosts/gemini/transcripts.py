"""Events from Gemini CLI's chats."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tiers.hosts.events import SHELL, Call, Event, Origin, Result
from tiers.hosts.gemini import gemini_folder
from tiers.hosts.gemini.hook import SHELL_TOOL, edits_of, shell_result, without_hook_context
from tiers.hosts.jsonl import Position
from tiers.hosts.jsonl_transcripts import JsonlTranscripts, opening_records
from tiers.hosts.payloads import text_at
from tiers.hosts.reader import is_in_project
from tiers.hosts.turns import (
    JsonObject,
    TurnReader,
    edit_call,
)
from tiers.project.paths import Project
from tiers.system import IS_WINDOWS
from tiers.system.files import is_within, read_text

_UNTYPED = ("projectHash", "$rewindTo", "$set", "$patch")
_ENDED = ("success", "error", "cancelled")
_REFUSALS = ("Tool execution blocked", "Tool execution denied", "Tool execution for")
_ATTACHED = "--- Content from referenced files ---"
_CLIENTS_WORDS = (
    "<session_context>",
    "<loaded_context>",
    "<state_snapshot>",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: ",
    "[System] ",
    "Use the skill ",
)


class GeminiReader(TurnReader):
    """Turns records into events. A message is written again each time that its calls progress."""

    def events(self, line: int, record: JsonObject) -> list[Event]:
        if "projectHash" in record:
            self.carried.session = text_at(record, "sessionId")
            if record.get("kind") == "subagent":
                self.carried.agent = self.carried.session or "subagent"
            return []
        if "$rewindTo" in record:
            self.carried.rewound = text_at(record, "$rewindTo")
            return []
        session, agent = self.carried.session, self.carried.agent
        origin = Origin(line, str(record["id"]), session, text_at(record, "timestamp"), agent)
        if record["type"] == "user":
            text = _typed(record)
            if not text or not self.is_new(f"{origin.uuid}"):
                return []
            return self.prompt(origin, text)
        text = "\n".join(_texts(record.get("content")))
        if isinstance(tokens := record.get("tokens"), dict):
            self.count_tokens(origin.uuid, tokens.get("total"))
        events = []
        if not text or self.is_new(f"{origin.uuid}"):
            events = self.reply(origin, text)
        for call in record.get("toolCalls") or []:
            if call["status"] in _ENDED and self.is_new(f"{origin.uuid} {call['id']}"):
                events += _call_and_result(origin, call)
                if call["status"] == "cancelled":
                    self.carried.context = "interrupt"
        return events


class GeminiTranscripts(JsonlTranscripts):
    reader = GeminiReader
    types = frozenset({"projectHash", "$rewindTo", "user", "gemini"})
    bookkeeping = frozenset({"$set", "$patch", "info", "warning", "error"})

    def folder(self) -> str:
        return os.path.join(gemini_folder(), "tmp")

    def records(self, file: BinaryIO, position: Position) -> Iterator[tuple[int, JsonObject]]:
        for line, record in super().records(file, position):
            yield line, record
            # An older chat is only a header, which holds its messages.
            if isinstance(messages := record.get("messages"), list):
                yield from enumerate(messages, line)

    def type_of(self, record: JsonObject) -> str:
        return next((key for key in _UNTYPED if key in record), str(record.get("type")))

    def recognises(self, source: str) -> bool:
        return is_within(source, self.folder()) or "projectHash" in _header(source)

    def find(self, project: Project) -> Iterator[str]:
        # Older clients named a project's folder by a hash, and left no marker.
        names = [hashlib.sha256(os.fsencode(root)).hexdigest() for root in project.checkouts()]
        for marker in Path(self.folder()).glob("*/.project_root"):
            if is_in_project(project, read_text(str(marker)).strip()):
                names.append(marker.parent.name)
        # A newer client copies such a folder, and a chat that it resumes. The copy counts.
        chats = {
            path.stem: str(path)
            for suffix in ("json", "jsonl")
            for name in names
            for path in Path(self.folder(), name).glob(f"chats/session-*.{suffix}")
        }
        yield from chats.values()

    def subagents(self, source: str) -> list[str]:
        session = os.path.basename(text_at(_header(source), "sessionId"))
        if not session.replace("-", "").isalnum():
            return []
        return sorted(map(str, Path(source).with_name(session).glob("*.jsonl")))

    def is_subagent(self, source: str) -> bool:
        return _header(source).get("kind") == "subagent"


def _header(source: str) -> JsonObject:
    return next(opening_records(source), {})


def _parts(content: Any) -> list[JsonObject]:
    """Content is a part or a list of them, and a part may be a plain string."""
    parts = content if isinstance(content, list) else [content or ""]
    return [{"text": part} if isinstance(part, str) else part for part in parts]


def _texts(content: Any) -> list[str]:
    parts = (part for part in _parts(content) if not part.get("thought"))
    return [text for part in parts if (text := text_at(part, "text"))]


def _typed(record: JsonObject) -> str:
    """Return what the person typed. `displayContent` is that, before the client expanded it."""
    content = record.get("content")
    if any("functionResponse" in part for part in _parts(content)):
        return ""
    text = "\n".join(_texts(record.get("displayContent") or content))
    text = without_hook_context(text).partition(_ATTACHED)[0]
    if text.startswith(_CLIENTS_WORDS) or text == "Please continue.":
        return ""
    return text


def _call_and_result(origin: Origin, call: JsonObject) -> list[Event]:
    name, tool = str(call["id"]), str(call["name"])
    response: dict[str, Any] = next(iter(call.get("result") or []), {})
    error = text_at(response, "functionResponse", "response", "error")
    output = error or text_at(response, "functionResponse", "response", "output")
    is_refused = call["status"] == "cancelled" or error.startswith(_REFUSALS)
    result = Result(origin, name, without_hook_context(output), call["status"] != "success")
    made = Call(origin, name, tool, "")
    if tool == SHELL_TOOL:
        made = Call(origin, name, SHELL, text_at(call, "args", "command"), is_powershell=IS_WINDOWS)
        result.output, outcome = shell_result(output)
        result.failed |= outcome == "failed"
        is_refused |= outcome == "ignored"
    elif edits := edits_of(tool, call.get("args")):
        made = edit_call(origin, name, "Edit", edits)
    result.refused = is_refused
    return [made, result]


TRANSCRIPTS = GeminiTranscripts()
