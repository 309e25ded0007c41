"""Events from OpenCode's messages, in the shapes of both versions."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from tiers.hosts.authorship import persons_words
from tiers.hosts.events import SHELL, Call, Event, Message, Origin, Result
from tiers.hosts.opencode import PATCH_TOOLS, SHELL_TOOLS, runs_powershell
from tiers.hosts.opencode.commands import SlashCommands
from tiers.hosts.opencode.database import Row, Session
from tiers.hosts.opencode.hook import edits_of, path_of
from tiers.hosts.turns import (
    MOST_PROMPTS,
    Carried,
    JsonObject,
    TurnReader,
    edit_call,
    keep_latest,
)
from tiers.text.markup import OPEN

_EDIT_TOOLS = {"edit": "Edit", "write": "Write", **dict.fromkeys(PATCH_TOOLS, "apply_patch")}
_REJECTED = "The user rejected permission to use this specific tool call"
_FEEDBACK = f"{_REJECTED} with the following feedback: "
# `opencode run` puts these around an argument that has a space.
_QUOTED = re.compile(r'"((?:[^"\\]|\\"|\\(?!"))*)"', re.S)
# Plugins put orders before a prompt, in tags or under a label, and rule them off. Only the first
# rule ends them, since a later one may be the person's, above a paste.
_PREAMBLE = re.compile(
    r"""(?isx)\A(?=[<[])(?:
    (?><([\w-]+)>.*?</\1>\s*)*
    (?:\[(?:[\w\ -]+mode\]|[\w-]+\]\n).*?\n\n)?
    ---\n\n\s*)+"""
)


@dataclass(frozen=True)
class StoredMessage:
    """A message of either version. `role` is `user`, `assistant`, or a type of OpenCode's own."""

    id: str
    role: str
    created: int
    data: JsonObject
    parts: list[JsonObject]

    @classmethod
    def of(cls, row: Row) -> StoredMessage:
        data = json.loads(row.data)
        parts = [json.loads(part) for part in row.parts]
        if row.kind == "user":
            parts = [{"type": "text", "text": data["text"]}]
        elif row.kind == "assistant":
            parts = data["content"]
        return cls(row.id, row.kind or data["role"], int(data["time"]["created"]), data, parts)

    @property
    def is_finished(self) -> bool:
        """Whether OpenCode is done with it. Rows are updated in place."""
        if self.role == "assistant":
            return bool(self.data["time"].get("completed") or self.data.get("error"))
        return self.role != "user" or bool(self.parts)


class OpenCodeReader(TurnReader):
    def __init__(self, carried: Carried, session: Session) -> None:
        super().__init__(carried)
        self._session = session
        # `opencode run` forbids questions, since nobody is there to answer.
        self._is_scripted = bool(re.search(r'"question"[^}]*"deny"', session.permission))

    @cached_property
    def _commands(self) -> SlashCommands:
        return SlashCommands(self._session.folder)

    def events(self, line: int, message: StoredMessage) -> list[Event]:
        session = self._session
        # A fork begins with copies of what its original has already told.
        if message.created < session.created:
            return []
        at = datetime.fromtimestamp(message.created / 1000, UTC).isoformat()
        origin = Origin(line, message.id, session.parent or session.id, at)
        if session.parent:
            origin.agent = session.id
        if message.role == "assistant" and not message.data.get("summary"):
            return self._assistant(origin, message)
        # A subagent's prompts are its parent's.
        if message.role == "user" and not session.parent:
            return self._user(origin, message)
        return []

    def _user(self, origin: Origin, message: StoredMessage) -> list[Event]:
        # Version 2 marks a prompt that it sent for a goal or a schedule, which a model can word.
        if {"source", "schedule"} & set(message.data.get("metadata") or {}):
            return []
        text = "\n".join(filter(None, map(self._typed, message.parts)))
        if not text:
            return []
        keep_latest(self.carried.prompt_ids, message.id, MOST_PROMPTS)
        return [
            self.said(origin, text, "command" if text.startswith("/") else "", self._is_scripted)
        ]

    def _typed(self, part: JsonObject) -> str:
        if part["type"] != "text" or part.get("synthetic") or part.get("ignored"):
            return ""
        if command := (part.get("metadata") or {}).get("tiers"):
            return persons_words(command["typed"])
        # Version 2 has no place for what was recalled but the end of the prompt.
        text = _PREAMBLE.sub("", part["text"].lstrip()).partition(f"\n\n{OPEN}")[0].strip()
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1].replace('\\"', '"')
        return persons_words(self._commands.typed(text))

    def _assistant(self, origin: Origin, message: StoredMessage) -> list[Event]:
        texts = (p["text"] for p in message.parts if p["type"] == "text" and not p.get("synthetic"))
        events = self.reply(origin, "\n".join(texts))
        if isinstance(used := message.data.get("tokens"), dict):
            cached = used.get("cache") or {}
            self.count_tokens(message.id, used.get("input"), used.get("output"), *cached.values())
        for part in message.parts:
            if part["type"] == "tool":
                events += self._tool(origin, part)
        if "abort" in str(message.data.get("error", "")).lower():
            self.carried.context = "interrupt"
        return events

    def _tool(self, origin: Origin, part: JsonObject) -> list[Event]:
        tool, state = part.get("tool") or part["name"], part["state"]
        name, given = str(part.get("callID") or part["id"]), state.get("input")
        if not isinstance(given, dict):
            return []
        call = _call(origin, name, tool, given)
        events: list[Event] = [call, _result(call, state)]
        words_origin = replace(origin, uuid=f"{origin.uuid}-{name}")
        error = state.get("error")
        # Another tool's error could imitate this. Version 2 does not mark the person's feedback.
        is_built_in = tool in SHELL_TOOLS or tool in _EDIT_TOOLS
        if is_built_in and isinstance(error, str) and error.startswith(_REJECTED):
            self.carried.context = "rejection"
            if error.startswith(_FEEDBACK) and (words := persons_words(error[len(_FEEDBACK) :])):
                events.append(self.said(words_origin, words, "rejection", self._is_scripted))
        elif tool == "question" and (answers := _typed_answers(given, state)):
            events.append(Message(replace(origin, uuid=None), "assistant", "\n".join(answers)))
            words = "\n".join(answers.values())
            events.append(self.said(words_origin, words, "answer", self._is_scripted))
        return events


def _call(origin: Origin, name: str, tool: str, given: JsonObject) -> Call:
    if tool in SHELL_TOOLS:
        command = str(given.get("command", ""))
        return Call(origin, name, SHELL, command, is_powershell=runs_powershell())
    if edits := edits_of(tool, given):
        return edit_call(origin, name, _EDIT_TOOLS[tool], edits)
    return Call(origin, name, tool, path_of(given))


def _result(call: Call, state: JsonObject) -> Result:
    # A command that fails still completes. An error means that the call was not carried out.
    if state["status"] != "completed":
        return Result(call.origin, call.id, str(state.get("error", "")), True, refused=True)
    texts = [block["text"] for block in state.get("content") or [] if block["type"] == "text"]
    output = str(state.get("output") or "".join(texts[:1])).partition(f"\n\n{OPEN}")[0]
    code = (state.get("metadata") or {}).get("exit")
    is_cut_short = call.tool == SHELL and code is None
    return Result(call.origin, call.id, output, bool(code), refused=is_cut_short)


def _typed_answers(given: JsonObject, state: JsonObject) -> dict[str, str]:
    """Return what the person typed for each question, without the options that they picked."""
    answers = (state.get("metadata") or {}).get("answers") or []
    typed = {}
    for asked, chosen in zip(given.get("questions") or [], answers, strict=False):
        labels = [option["label"] for option in asked.get("options") or []]
        if words := "\n".join(answer for answer in chosen if answer not in labels).strip():
            typed[asked["question"]] = words
    return typed
