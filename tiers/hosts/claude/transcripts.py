"""Events from Claude Code's records."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tiers.hosts.authorship import persons_words, rejection_words, withheld_context
from tiers.hosts.claude import claude_folder
from tiers.hosts.claude.slug import LONGEST, slug
from tiers.hosts.events import (
    EDIT_TOOLS,
    MCP_PREFIX,
    SHELL,
    Call,
    Event,
    Message,
    Origin,
    Result,
    change_of,
)
from tiers.hosts.hook_events import PAUSED
from tiers.hosts.jsonl import Record
from tiers.hosts.jsonl_transcripts import JsonlTranscripts, Reader, is_in_project, launch_folder
from tiers.hosts.protocols import Cursor, Transcripts, Watched
from tiers.project.paths import Project
from tiers.redaction.redact import safe_text
from tiers.system.files import read_limited
from tiers.text.digests import short_digest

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
_REFUSALS = (
    *_REJECTED,
    "<tool_use_error>",
    "[Request interrupted",
    "Cancelled: parallel",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "PreToolUse:",
    "Hook PreToolUse:",
    PAUSED,
    "This command requires approval",
)
_TIMER_TOOLS = ("CronCreate", "ScheduleWakeup")
_LOOP = re.compile(r"/loop\s+(?:\d+[smhd]\s+)?(.+)", re.S)
# How many prompts back a rewind is noticed.
_MOST_PROMPTS = 200


class ClaudeTranscripts(JsonlTranscripts):
    types = frozenset({"user", "assistant", "attachment", "queue-operation"})
    bookkeeping = BOOKKEEPING

    def folder(self) -> str:
        return os.path.join(claude_folder(), "projects")

    def is_known(self, record: Record) -> bool:
        # Another host has records of type "user" too.
        return super().is_known(record) and (record["type"] != "user" or "message" in record)

    def reader(self, carried: dict[str, Any]) -> Reader:
        return ClaudeReader(carried).events

    def find(self, project: Project) -> Iterator[str]:
        # On Windows an editor may spell the drive in lower case.
        slugs = {os.path.normcase(slug(checkout)) for checkout in project.checkouts()}
        prefixes = tuple(name[:LONGEST] for name in slugs)
        for folder in Path(self.folder()).glob("*"):
            if not os.path.normcase(folder.name).startswith(prefixes):
                continue
            for path in filter(_is_conversation, folder.glob("*.jsonl")):
                # Folder names are lossy, so the records have the last word.
                if cwd := launch_folder(path):
                    if is_in_project(project, cwd):
                        yield str(path)
                elif os.path.normcase(folder.name) in slugs:
                    yield str(path)

    def subagents(self, source: str) -> list[str]:
        folder = Path(source.removesuffix(".jsonl"), "subagents")
        return sorted(map(str, filter(_is_conversation, folder.rglob("agent-*.jsonl"))))

    def is_subagent(self, source: str) -> bool:
        return os.path.basename(source).startswith("agent-")

    def current_session(self) -> str:
        return os.getenv("CLAUDE_CODE_SESSION_ID", "")

    def start(self, source: str) -> Cursor:
        return Cursor(carried={"agent_type": _agent_type(source)})

    def watch(self, project: Project) -> Watched:
        # Before the first session there is no folder to watch.
        os.makedirs(self.folder(), exist_ok=True)
        slugs = [slug(checkout)[:LONGEST] for checkout in project.checkouts()]
        return Watched(
            self.folder(), lambda path: path.endswith(".jsonl") and any(s in path for s in slugs)
        )


def _is_conversation(path: Path) -> bool:
    return not path.name.startswith(("agent-acompact", "agent-aprompt_suggestion"))


def _agent_type(transcript: str) -> str:
    """Return the kind of subagent that wrote a transcript, as the file beside it says."""
    with suppress(OSError, ValueError, AttributeError):
        beside = Path(transcript.removesuffix(".jsonl") + ".meta.json")
        return str(json.loads(read_limited(str(beside))).get("agentType", ""))
    return ""


class ClaudeReader:
    """Turns records into events. `carried` is what it must know of earlier records."""

    def __init__(self, carried: dict[str, Any]) -> None:
        self._carried = carried
        self._queued: list[str] = carried.setdefault("queued", [])
        self._asked: list[str] = carried.setdefault("asked", [])
        self._timed: list[str] = carried.setdefault("timed", [])
        self._prompts: dict[str, str] = carried.setdefault("prompts", {})

    def events(self, line: int, record: Record) -> list[Event]:
        kind = record["type"]
        agent = ""
        if record.get("isSidechain"):
            agent = record.get("agentId") or "subagent"
        session, at = str(record.get("sessionId") or ""), str(record.get("timestamp") or "")
        uuid = record.get("uuid")
        if not isinstance(uuid, str):
            uuid = None
        origin = Origin(line, uuid, session, at, str(agent))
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
                events.append(Message(origin, "assistant", text, self._carried.get("withheld", "")))
            elif block["type"] == "tool_use":
                events.append(_call(origin, block))
                if block["name"] == "AskUserQuestion":
                    self._asked[:] = [*self._asked[-5:], str(block["id"])]
                elif block["name"] in _TIMER_TOOLS:
                    self._expect_from_timer(str((block.get("input") or {}).get("prompt", "")))
        return events

    def _user(self, origin: Origin, record: Record) -> list[Event]:
        events: list[Event] = []
        words, context = [], ""
        for block in _blocks(record["message"]["content"]):
            if block["type"] == "tool_result":
                output, failed = _text(block.get("content")), bool(block.get("is_error"))
                refused = failed and _is_refusal(record, output)
                events.append(Result(origin, str(block["tool_use_id"]), output, failed, refused))
                if failed and _is_rejection(record, output):
                    words.append(record.get("userFeedback") or rejection_words(output))
                    context = self._carried["context"] = "rejection"
                elif block["tool_use_id"] in self._asked and (typed := _typed_answers(record)):
                    question = Origin(origin.line, None, origin.session, origin.at, origin.agent)
                    events.append(Message(question, "assistant", "\n".join(typed)))
                    words += typed.values()
                    context = "answer"
            elif block["type"] == "text":
                if block["text"].startswith("[Request interrupted by user"):
                    self._carried["context"] = "interrupt"
                elif block["text"].startswith("<command-"):
                    context = "command"
                words.append(persons_words(block["text"]))
        text = "\n".join(filter(None, words))
        if text and _is_person(record, context):
            scripted = record.get("promptSource") == "sdk" or "sdk" in record.get("entrypoint", "")
            replaces = ""
            # The results of parallel calls can share a parent with no rewind.
            if not events:
                replaces = self._replaced_prompt(origin.uuid, record.get("parentUuid"))
            events += self._said(origin, text, context, scripted, replaces)
        return events

    def _replaced_prompt(self, uuid: str | None, parent: object) -> str:
        """The uuid of the latest earlier prompt with the same parent, or nothing."""
        if not uuid or not isinstance(parent, str) or uuid in self._prompts:
            return ""
        key = short_digest(parent)
        siblings = (other for other, its in reversed(self._prompts.items()) if its == key)
        replaced = next(siblings, "")
        self._prompts[uuid] = key
        if len(self._prompts) > _MOST_PROMPTS:
            del self._prompts[next(iter(self._prompts))]
        return replaced

    def _expect_from_timer(self, prompt: str) -> None:
        """Note a scheduled prompt, since it can come back looking like a typed one."""
        self._timed[:] = [*self._timed[-20:], short_digest(prompt.strip())]

    def _attachment(self, origin: Origin, attachment: Record) -> list[Event]:
        if attachment.get("type") != "queued_command" or origin.agent:
            return []
        if attachment.get("commandMode", "prompt") != "prompt" or not _from_human(attachment):
            return []
        return self._said(origin, persons_words(_text(attachment["prompt"])), "mid-turn")

    def _queue(self, origin: Origin, record: Record) -> list[Event]:
        """Return a mid-turn message from an older client, which only enqueues and removes it."""
        waiting: list[list[Any]] = self._carried.setdefault("waiting", [])
        operation = record.get("operation")
        if operation == "enqueue":
            content = _text(record.get("content"))
            words = ""
            if not content.startswith(("<", "{", "/")):
                words = safe_text(persons_words(content))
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

    def _said(
        self, origin: Origin, text: str, context: str, scripted: bool = False, replaces: str = ""
    ) -> list[Event]:
        if not text:
            return []
        if self._queued and (key := short_digest(safe_text(text))) in self._queued:
            self._queued.remove(key)
            return []
        withheld = withheld_context(text, scripted)
        if loop := _LOOP.match(text):
            self._expect_from_timer(loop[1])
        elif self._timed and short_digest(text) in self._timed:
            withheld = "automated"
        context = withheld or context or self._carried.get("context", "start")
        self._carried |= {"context": "unanswered", "withheld": withheld}
        return [Message(origin, "user", text, context, scripted, replaces)]


def _typed_answers(record: Record) -> dict[str, str]:
    """What the person typed for each of the agent's questions, without the options they picked."""
    result = record.get("toolUseResult")
    if not isinstance(result, dict):
        return {}
    answers, annotations = result.get("answers") or {}, result.get("annotations") or {}
    typed = {}
    for asked in result.get("questions") or []:
        question = asked["question"]
        answer = answers.get(question) or ""
        if isinstance(answer, list):
            answer = ", ".join(answer)
        labels = [option["label"] for option in asked.get("options") or []]
        if asked.get("multiSelect"):
            for label in sorted(labels, key=len, reverse=True):
                answer = re.sub(rf"(?:^|, ?){re.escape(label)}(?=,|$)", "", answer).lstrip(", ")
        elif answer in labels:
            answer = ""
        notes = (annotations.get(question) or {}).get("notes") or ""
        if words := f"{answer}\n{notes}".strip():
            typed[question] = words
    return typed


def _version(record: Record) -> list[int]:
    return [int(part) for part in str(record.get("version", "")).split(".") if part.isdigit()]


def _is_refusal(record: Record, output: str) -> bool:
    return "toolDenialKind" in record or _is_hooks_denial(record) or output.startswith(_REFUSALS)


def _is_hooks_denial(record: Record) -> bool:
    decision = record.get("permissionDecision")
    if not isinstance(decision, dict) or decision.get("decision") != "reject":
        return False
    is_persons = str(decision.get("source")).startswith("user")
    return str(decision.get("reasonCode")).startswith("hook:") and not is_persons


def _is_rejection(record: Record, output: str) -> bool:
    """Return whether the person rejected the call.

    A tool can print the host's sentence, so where the host sets a flag only that counts.
    """
    # In print mode, a hook's question that nobody could answer is flagged as the person's no.
    if _is_hooks_denial(record) or output.startswith(PAUSED):
        return False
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
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return content


def _text(content: str | list[Record] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or [] if block.get("type") == "text")


def _call(origin: Origin, block: Record) -> Call:
    tool, given = str(block["name"]), block.get("input") or {}
    if tool in (SHELL, "PowerShell"):
        command = str(given.get("command", ""))
        return Call(origin, str(block["id"]), SHELL, command, is_powershell=tool != SHELL)
    if tool.startswith(MCP_PREFIX) and isinstance(given, dict):
        return Call(origin, str(block["id"]), tool, "", arguments=given)
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    change = ""
    if tool in EDIT_TOOLS and len(new := str(given.get("new_string", ""))) < 2000:
        old = str(given.get("old_string", "")).split("\n")
        change = change_of(path, [line for line in new.split("\n") if line not in old])
    return Call(origin, str(block["id"]), tool, path, change)


TRANSCRIPTS: Transcripts = ClaudeTranscripts()
