"""Events from Claude Code's records."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tiers.hosts.authorship import persons_words, rejection_words
from tiers.hosts.claude import LONGEST_SLUG, claude_folder, slug
from tiers.hosts.events import (
    EDIT_TOOLS,
    MCP_PREFIX,
    SHELL,
    Call,
    Event,
    Message,
    Origin,
    Result,
)
from tiers.hosts.hook_events import PAUSED, Edit
from tiers.hosts.jsonl_transcripts import JsonlTranscripts, launch_folder
from tiers.hosts.reader import Cursor, WatchedFolder, is_in_project
from tiers.hosts.turns import (
    MOST_PROMPTS,
    Carried,
    JsonObject,
    TurnReader,
    edit_call,
    keep_latest,
)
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
_IMPLEMENT = "Implement the following plan:"
_TOKEN_COUNTS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
_TIMER_TOOLS = ("CronCreate", "ScheduleWakeup")
_LOOP = re.compile(r"/loop\s+(?:\d+[smhd]\s+)?(.+)", re.S)


class ClaudeReader(TurnReader):
    def events(self, line: int, record: JsonObject) -> list[Event]:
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
            self.carried.version = str(record.get("version", ""))
            if (branch := record.get("gitBranch")) and branch != "HEAD":
                self.carried.branch = str(branch)
            return self._user(origin, record)
        if kind == "attachment":
            return self._attachment(origin, record["attachment"])
        return self._queue(origin, record)

    def _assistant(self, origin: Origin, message: JsonObject) -> list[Event]:
        if message.get("model") == "<synthetic>":
            return []
        events = self.reply(origin, "")
        if isinstance(usage := message.get("usage"), dict):
            self.count_tokens(message.get("id"), *map(usage.get, _TOKEN_COUNTS))
        for block in _blocks(message["content"]):
            if block["type"] == "text":
                events += self.reply(origin, block["text"])
            elif block["type"] == "tool_use":
                events.append(_call(origin, block))
                if block["name"] == "AskUserQuestion":
                    keep_latest(self.carried.asked, str(block["id"]), 5)
                elif block["name"] == "ExitPlanMode":
                    plan = str((block.get("input") or {}).get("plan", ""))
                    self.carried.plan = (str(block["id"]), safe_text(plan))
                elif block["name"] in _TIMER_TOOLS:
                    self._expect_from_timer(str((block.get("input") or {}).get("prompt", "")))
        return events

    def _user(self, origin: Origin, record: JsonObject) -> list[Event]:
        events: list[Event] = []
        words, context = [], ""
        for block in _blocks(record["message"]["content"]):
            if block["type"] == "tool_result":
                output, failed = _text(block.get("content")), bool(block.get("is_error"))
                refused = failed and _is_refusal(record, output)
                events.append(Result(origin, str(block["tool_use_id"]), output, failed, refused))
                if block["tool_use_id"] == self.carried.plan[0]:
                    if not failed:
                        events += self._plan(origin, self.carried.plan[1])
                    self.carried.plan = ("", "")
                if failed and _is_rejection(record, output):
                    words.append(record.get("userFeedback") or rejection_words(output))
                    context = self.carried.context = "rejection"
                elif block["tool_use_id"] in self.carried.asked and (
                    typed := _typed_answers(record)
                ):
                    question = Origin(origin.line, None, origin.session, origin.at, origin.agent)
                    events.append(Message(question, "assistant", "\n".join(typed)))
                    words += typed.values()
                    context = "answer"
            elif block["type"] == "text":
                if block["text"].startswith("[Request interrupted by user"):
                    self.carried.context = "interrupt"
                elif block["text"].startswith("<command-"):
                    context = "command"
                elif record.get("planContent") or block["text"].startswith(_IMPLEMENT):
                    plan = record.get("planContent") or block["text"].removeprefix(_IMPLEMENT)
                    events += self._plan(origin, str(plan))
                words.append(persons_words(block["text"]))
        text = "\n".join(filter(None, words))
        if text and _is_person(record, context):
            scripted = record.get("promptSource") == "sdk" or "sdk" in record.get("entrypoint", "")
            # The results of parallel calls can share a parent with no rewind.
            if not events:
                self.carried.rewound = self._replaced_prompt(origin.uuid, record.get("parentUuid"))
            events += self._said(origin, text, context, scripted)
        return events

    def _plan(self, origin: Origin, text: str) -> list[Event]:
        """Return a plan that the person approved. Its words are a model's, and set no rule."""
        if origin.agent or not text.strip():
            return []
        # The record's id is for the person's words, if it has any.
        place = Origin(origin.line, None, origin.session, origin.at)
        return [Message(place, "assistant", text.strip(), self.carried.withheld or "plan")]

    def _replaced_prompt(self, uuid: str | None, parent: object) -> str:
        """The uuid of the latest earlier prompt with the same parent, or nothing."""
        prompts = self.carried.prompts
        if not uuid or not isinstance(parent, str) or uuid in prompts:
            return ""
        key = short_digest(parent)
        siblings = (other for other, its in reversed(prompts.items()) if its == key)
        replaced = next(siblings, "")
        prompts[uuid] = key
        if len(prompts) > MOST_PROMPTS:
            del prompts[next(iter(prompts))]
        return replaced

    def _expect_from_timer(self, prompt: str) -> None:
        """Note a scheduled prompt, since it can come back looking like a typed one."""
        keep_latest(self.carried.timed, short_digest(prompt.strip()), 20)

    def _attachment(self, origin: Origin, attachment: JsonObject) -> list[Event]:
        if attachment.get("type") != "queued_command" or origin.agent:
            return []
        if attachment.get("commandMode", "prompt") != "prompt" or not _from_human(attachment):
            return []
        return self._said(origin, persons_words(_text(attachment["prompt"])), "mid-turn")

    def _queue(self, origin: Origin, record: JsonObject) -> list[Event]:
        """Return a mid-turn message from an older client, which only enqueues and removes it."""
        waiting, operation = self.carried.waiting, record.get("operation")
        if operation == "enqueue":
            content = _text(record.get("content"))
            words = ""
            if not content.startswith(("<", "{", "/")):
                words = safe_text(persons_words(content))
            keep_latest(waiting, (origin.line, words), 20)
        elif operation == "popAll":
            waiting.clear()
        elif waiting:
            origin.line, words = waiting.pop(0)
            if operation == "remove" and words and _version(self.carried.version) < _ATTACHES:
                said = self._said(origin, words, "mid-turn")
                keep_latest(self.carried.queued, short_digest(words), 5)
                return said
        return []

    def _said(self, origin: Origin, text: str, context: str, scripted: bool = False) -> list[Event]:
        queued = self.carried.queued
        if not text:
            return []
        if queued and (key := short_digest(safe_text(text))) in queued:
            queued.remove(key)
            self.carried.rewound = ""
            return []
        return [self.said(origin, text, context, scripted)]

    def withheld(self, text: str, scripted: bool) -> str:
        if loop := _LOOP.match(text):
            self._expect_from_timer(loop[1])
        elif self.carried.timed and short_digest(text) in self.carried.timed:
            return "automated"
        return super().withheld(text, scripted)


class ClaudeTranscripts(JsonlTranscripts):
    reader = ClaudeReader
    session_variables = ("CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID")
    types = frozenset({"user", "assistant", "attachment", "queue-operation"})
    bookkeeping = BOOKKEEPING

    def folder(self) -> str:
        return os.path.join(claude_folder(), "projects")

    def is_known(self, record: JsonObject) -> bool:
        # Another host has records of type "user" too.
        return super().is_known(record) and (record["type"] != "user" or "message" in record)

    def find(self, project: Project) -> Iterator[str]:
        # On Windows an editor may spell the drive in lower case.
        slugs = {os.path.normcase(slug(checkout)) for checkout in project.checkouts()}
        prefixes = tuple(name[:LONGEST_SLUG] for name in slugs)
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

    def start(self, source: str) -> Cursor:
        cursor = Cursor()
        Carried(agent_type=_agent_type(source)).save(cursor.carried)
        return cursor

    def watch(self, project: Project) -> WatchedFolder:
        # Before the first session there is no folder to watch.
        os.makedirs(self.folder(), exist_ok=True)
        slugs = [slug(checkout)[:LONGEST_SLUG] for checkout in project.checkouts()]
        return WatchedFolder(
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


def _typed_answers(record: JsonObject) -> dict[str, str]:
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


def _version(text: object) -> list[int]:
    return [int(part) for part in str(text).split(".") if part.isdigit()]


def _is_refusal(record: JsonObject, output: str) -> bool:
    return "toolDenialKind" in record or _is_hooks_denial(record) or output.startswith(_REFUSALS)


def _is_hooks_denial(record: JsonObject) -> bool:
    decision = record.get("permissionDecision")
    if not isinstance(decision, dict) or decision.get("decision") != "reject":
        return False
    is_persons = str(decision.get("source")).startswith("user")
    return str(decision.get("reasonCode")).startswith("hook:") and not is_persons


def _is_rejection(record: JsonObject, output: str) -> bool:
    """Return whether the person rejected the call.

    A tool can print the host's sentence, so where the host sets a flag only that counts.
    """
    # In print mode, a hook's question that nobody could answer is flagged as the person's no.
    if _is_hooks_denial(record) or output.startswith(PAUSED):
        return False
    if record.get("userFeedback") or record.get("toolDenialKind") == "user-rejected":
        return True
    return output.startswith(_REJECTED) and _version(record.get("version")) < _FLAGS_REJECTIONS


def _is_person(record: JsonObject, context: str) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("planContent"):
        return False
    # A subagent's prompts are its parent's, but only a person can reject its call.
    return context == "rejection" or (not record.get("isSidechain") and _from_human(record))


def _from_human(record: JsonObject) -> bool:
    return bool((record.get("origin") or {}).get("kind", "human") == "human")


def _blocks(content: str | list[JsonObject]) -> list[JsonObject]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return content


def _text(content: str | list[JsonObject] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or [] if block.get("type") == "text")


def _call(origin: Origin, block: JsonObject) -> Call:
    call, tool, given = str(block["id"]), str(block["name"]), block.get("input") or {}
    if tool in (SHELL, "PowerShell"):
        command = str(given.get("command", ""))
        return Call(origin, call, SHELL, command, is_powershell=tool != SHELL)
    if tool.startswith(MCP_PREFIX) and isinstance(given, dict):
        return Call(origin, call, tool, "", arguments=given)
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    if tool in EDIT_TOOLS:
        edit = Edit(path, str(given.get("new_string", "")), str(given.get("old_string", "")))
        return edit_call(origin, call, tool, [edit])
    return Call(origin, call, tool, path)


TRANSCRIPTS = ClaudeTranscripts()
