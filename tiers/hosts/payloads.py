"""The base of each host's hook, and the payloads that they have in common. On the hook path."""

from __future__ import annotations

import os

from tiers.hosts.hook_events import (
    AfterTool,
    BeforeTool,
    Caller,
    Edit,
    HookEvent,
    Prompt,
    Reply,
    Spawn,
    Stop,
)
from tiers.system import IS_WINDOWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome
    from tiers.project.paths import Project

_STOPS = ("Stop", "SubagentStop", "PreCompact", "SessionEnd")
_FILE_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def text_at(value: Any, *keys: str) -> str:
    """Return the text under a path of keys, or nothing."""
    for key in keys:
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    if not isinstance(value, str):
        return ""
    return value.encode("utf-8", "replace").decode()


def patch_edits(patch: str) -> list[Edit]:
    """Return an edit for each file in an `apply_patch`. A move gives two, the text in the last."""
    files: list[tuple[str, list[str], list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_FILE_HEADERS):
            files.append((line.partition(": ")[2].strip(), [], []))
        elif files:
            _, added, removed = files[-1]
            if line.startswith("+"):
                added.append(line[1:])
            elif line.startswith("-"):
                removed.append(line[1:])
    return [Edit(path, "\n".join(added), "\n".join(removed)) for path, added, removed in files]


class Hook:
    """Translates hook calls as Claude Code defined them. A host overrides where it differs."""

    host: str
    can_allow = False
    shell_tools: tuple[str, ...] = ("Bash", "PowerShell")
    # The tool with which the host also gives the rules that it keeps for a file.
    read_tool = ""
    # Where a tool's input names its file.
    path_keys: tuple[str, ...] = ("file_path",)
    # Where the host names the folder in which the session began, if it does.
    launch_variable = ""

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        """Return the event, or None for one that Tiers has no use for. No payload may raise."""
        name, folder = payload.get("hook_event_name"), payload.get("cwd")
        if not isinstance(name, str) or not isinstance(folder, str) or not folder:
            return None
        caller = Caller(
            folder=folder,
            launch_folder=os.environ.get(self.launch_variable, folder),
            session=text_at(payload, "session_id"),
            agent_id=text_at(payload, "agent_id"),
            agent_type=text_at(payload, "agent_type").lower() or "main",
        )
        if name == "PreToolUse" and "serena" in text_at(payload, "tool_name"):
            return _before_serena(name, caller, payload)
        if name == "PreToolUse":
            return BeforeTool(
                name,
                caller,
                command=self.command(payload),
                edits=self.edits(payload),
                is_powershell=self.is_powershell(payload),
                leaves_sandbox=_leaves_sandbox(payload.get("tool_input")),
            )
        if name == "PostToolUse":
            output, outcome = self.result(payload)
            return AfterTool(
                name,
                caller,
                outcome=outcome,
                command=self.command(payload),
                output=output,
                files=[os.path.join(folder, path) for path in self.files(payload)],
                is_read=payload.get("tool_name") == self.read_tool,
                is_edit=bool(self.edits(payload)),
            )
        if name == "PostToolUseFailure":
            return _after_failure(name, caller, payload)
        if name == "UserPromptSubmit":
            return Prompt(name, caller, text=_typed_prompt(payload))
        if name in ("SessionStart", "SubagentStart"):
            is_resumed = payload.get("source") in ("resume", "fork")
            return Spawn(name, caller, is_subagent=name == "SubagentStart", is_resumed=is_resumed)
        if name in _STOPS:
            return Stop(name, caller, transcripts=_transcripts(payload))
        return None

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]:
        """Return the JSON to print, without what the host cannot take. Empty means silence."""
        fields = {}
        if reply.context:
            fields["additionalContext"] = reply.context
        if reply.deny:
            fields["permissionDecision"] = "deny"
            fields["permissionDecisionReason"] = reply.deny
        elif reply.allow and self.can_allow:
            fields["permissionDecision"] = "allow"
        output: dict[str, Any] = {}
        if fields:
            output["hookSpecificOutput"] = {"hookEventName": event.name, **fields}
        if reply.notice:
            output["systemMessage"] = reply.notice
        return output

    def is_duplicate(self, project: Project) -> bool:
        """Return whether another registration already handles this host's events here."""
        return False

    def has_written_since(self, project: Project, seconds: float) -> bool:
        """Return whether a transcript has changed since a time, if that is cheap to tell."""
        return False

    def command(self, payload: dict[str, Any]) -> str:
        if payload.get("tool_name") not in self.shell_tools:
            return ""
        return text_at(payload, "tool_input", "command")

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        return []

    def is_powershell(self, payload: dict[str, Any]) -> bool:
        # Most hosts have one name for the tool, whichever shell runs it.
        return IS_WINDOWS

    def files(self, payload: dict[str, Any]) -> list[str]:
        """Return the files that a call changed or read, which may be relative."""
        named = (text_at(payload, "tool_input", key) for key in self.path_keys)
        return [edit.path for edit in self.edits(payload)] or list(filter(None, named))

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        """Return a call's output, and how it ended."""
        streams = (text_at(payload, "tool_response", part) for part in ("stdout", "stderr"))
        output = text_at(payload, "tool_response") or "\n".join(streams)
        if text_at(payload, "tool_response", "hiddenRunFailure"):
            return output, "failed"
        return output, "passed"


def _before_serena(name: str, caller: Caller, payload: dict[str, Any]) -> BeforeTool:
    from tiers.hosts.serena import serena_command, serena_edits

    tool, given = payload["tool_name"], payload.get("tool_input")
    texts = {key: text_at(given, key) for key in given} if isinstance(given, dict) else {}
    # Its paths are from the project's root, wherever the agent's shell has gone.
    caller.folder = caller.launch_folder
    command, edits = serena_command(tool, texts), serena_edits(tool, texts)
    return BeforeTool(name, caller, command=command, edits=edits, leaves_sandbox=True)


def _leaves_sandbox(given: object) -> bool:
    """Whether a call sets a switch such as `dangerouslyDisableSandbox`. Each host has its own."""
    return isinstance(given, dict) and any(given[key] for key in given if "sandbox" in key.lower())


def _after_failure(name: str, caller: Caller, payload: dict[str, Any]) -> AfterTool:
    outcome: Outcome = "failed"
    if payload.get("is_interrupt") or payload.get("tool_name") == "Read":
        outcome = "ignored"
    command, error = text_at(payload, "tool_input", "command"), text_at(payload, "error")
    return AfterTool(name, caller, outcome=outcome, command=command, output=error, files=[])


def _typed_prompt(payload: dict[str, Any]) -> str:
    prompt = text_at(payload, "prompt")
    if prompt.startswith("<task-notification"):
        return ""
    return prompt


def _transcripts(payload: dict[str, Any]) -> list[str]:
    paths = (text_at(payload, key) for key in ("transcript_path", "agent_transcript_path"))
    return [os.path.abspath(path) for path in paths if os.path.isfile(path)]
