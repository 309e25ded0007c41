"""Events from Claude Code's records."""

from __future__ import annotations

import re
from typing import Any

from tiers.session.authorship import persons_words, rejection_words, safe_text
from tiers.session.events import EDIT_TOOLS, SHELL, Call, Event, Message, Origin, Result
from tiers.session.lines import Record
from tiers.store.note import short_digest

# Known, and of no use here. Any other type is counted as unknown.
BOOKKEEPING = frozenset(
    """progress system summary file-history-snapshot file-history-delta last-prompt mode ai-title
    permission-mode custom-title agent-name bridge-session pr-link worktree-state relocated
    frame-link started result atis-latch api-request api-request-blob api-request-shape
    api-request-route cost-state tools-used call-started declined-call""".split()
)
_REJECTED = (
    "The user doesn't want to proceed with this tool use.",
    "The user doesn't want to take this action",
)
# The first versions seen to give a mid-turn message an attachment, and to flag a rejection.
_ATTACHES, _FLAGS_REJECTIONS = [2, 1, 100], [2, 1, 358]
_HOLDS_SECRETS = re.compile(r"(?i)(?:^|[/\\])\.env[^/\\]*$|rc$|\.env$|credential|secret")
_REFUSALS = (
    *_REJECTED,
    "<tool_use_error>",
    "[Request interrupted",
    "Cancelled: parallel",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "PreToolUse:",
    "This command requires approval",
)


class ClaudeReader:
    """`carried` is what must be known of earlier records; it is saved with the cursor."""

    types = frozenset({"user", "assistant", "attachment", "queue-operation"})

    def __init__(self, carried: dict[str, Any]) -> None:
        self._carried = carried
        self._queued: list[str] = carried.setdefault("queued", [])

    def events(self, line: int, record: Record) -> list[Event]:
        kind = record["type"]
        agent = (record.get("agentId") or "subagent") if record.get("isSidechain") else ""
        session, at = str(record.get("sessionId") or ""), str(record.get("timestamp") or "")
        uuid = record.get("uuid")
        origin = Origin(line, uuid if isinstance(uuid, str) else None, session, at, str(agent))
        if kind == "assistant":
            return self._assistant(origin, record["message"])
        if kind == "user":
            self._carried["version"] = str(record.get("version", ""))
            return self._user(origin, record)
        if kind == "attachment":
            return self._attachment(origin, record["attachment"])
        return self._queue(origin, record)

    def _assistant(self, origin: Origin, message: Record) -> list[Event]:
        if message.get("model") == "<synthetic>":
            return []
        if not origin.agent:
            self._carried["context"] = "turn"
        events: list[Event] = []
        for block in _blocks(message["content"]):
            if block["type"] == "text" and (text := block["text"].strip()):
                events.append(Message(origin, "assistant", text))
            elif block["type"] == "tool_use":
                events.append(_call(origin, block))
        return events

    def _user(self, origin: Origin, record: Record) -> list[Event]:
        events: list[Event] = []
        words, context = [], ""
        for block in _blocks(record["message"]["content"]):
            if block["type"] == "tool_result":
                output, failed = _text(block.get("content")), bool(block.get("is_error"))
                refused = failed and ("toolDenialKind" in record or output.startswith(_REFUSALS))
                events.append(Result(origin, str(block["tool_use_id"]), output, failed, refused))
                if failed and _is_rejection(record, output):
                    words.append(record.get("userFeedback") or rejection_words(output))
                    context = self._carried["context"] = "rejection"
            elif block["type"] == "text":
                if block["text"].startswith("[Request interrupted by user"):
                    self._carried["context"] = "interrupt"
                elif block["text"].startswith("<command-"):
                    context = "command"
                words.append(persons_words(block["text"]))
        text = "\n".join(filter(None, words))
        if text and _is_person(record, context):
            scripted = record.get("promptSource") == "sdk" or "sdk" in record.get("entrypoint", "")
            events += self._said(origin, text, context, scripted)
        return events

    def _attachment(self, origin: Origin, attachment: Record) -> list[Event]:
        if attachment.get("type") != "queued_command" or origin.agent:
            return []
        if attachment.get("commandMode", "prompt") != "prompt" or not _from_human(attachment):
            return []
        return self._said(origin, persons_words(_text(attachment["prompt"])), "mid-turn")

    def _queue(self, origin: Origin, record: Record) -> list[Event]:
        """Older clients keep a mid-turn message only here: enqueued, then removed."""
        waiting: list[list[Any]] = self._carried.setdefault("waiting", [])
        operation = record.get("operation")
        if operation == "enqueue":
            content = _text(record.get("content"))
            words = "" if content.startswith(("<", "{", "/")) else safe_text(persons_words(content))
            waiting[:] = [*waiting[-20:], [origin.line, words]]
        elif operation == "popAll":
            waiting.clear()
        elif waiting:
            origin.line, words = waiting.pop(0)
            if operation == "remove" and words and _version(self._carried) < _ATTACHES:
                said = self._said(origin, words, "mid-turn")
                self._queued[:] = [*self._queued[-5:], short_digest(words)]
                return said
        return []

    def _said(self, origin: Origin, text: str, context: str, scripted: bool = False) -> list[Event]:
        if not text:
            return []
        if self._queued and (key := short_digest(safe_text(text))) in self._queued:
            self._queued.remove(key)
            return []
        context = context or self._carried.get("context", "start")
        self._carried["context"] = "unanswered"
        return [Message(origin, "user", text, context, scripted)]


def _version(record: Record) -> list[int]:
    return [int(part) for part in str(record.get("version", "")).split(".") if part.isdigit()]


def _is_rejection(record: Record, output: str) -> bool:
    """A tool can print the host's sentence, so where the host sets a flag only that counts."""
    if record.get("userFeedback") or record.get("toolDenialKind") == "user-rejected":
        return True
    return output.startswith(_REJECTED) and _version(record) < _FLAGS_REJECTIONS


def _is_person(record: Record, context: str) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("planContent"):
        return False
    # A subagent's prompts are its parent's, but only a person can reject its call.
    return context == "rejection" or (not record.get("isSidechain") and _from_human(record))


def _from_human(record: Record) -> bool:
    return bool((record.get("origin") or {}).get("kind", "human") == "human")


def _blocks(content: str | list[Record]) -> list[Record]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content: str | list[Record] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or [] if block.get("type") == "text")


def _call(origin: Origin, block: Record) -> Call:
    tool, given = str(block["name"]), block.get("input") or {}
    if tool == SHELL:
        return Call(origin, str(block["id"]), tool, str(given.get("command", "")))
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    change = ""
    if tool in EDIT_TOOLS and len(new := str(given.get("new_string", ""))) < 2000:
        old = str(given.get("old_string", "")).split("\n")
        change = "\n".join(line.strip() for line in new.split("\n") if line not in old)
        if _HOLDS_SECRETS.search(path):
            change = re.sub(r"([=:]).*", r"\1…", change)
    return Call(origin, str(block["id"]), tool, path, change)
