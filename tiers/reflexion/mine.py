"""Reading a transcript's calls as episodes: a failure, what followed, and the call that passed.

This one reading gives the log that guards are learned from, the fixes that become lessons, and the
outcomes of the lessons that were shown.
"""

from __future__ import annotations

import json
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tiers.hosts.attempts import Attempt, attempt_ended_by
from tiers.hosts.events import EDIT_TOOLS, MCP_PREFIX, SHELL, Call, Event, Message, Origin
from tiers.redaction.redact import redact
from tiers.reflexion.excerpt import blaming_lines, is_instructive, telling_excerpt
from tiers.reflexion.key_lines import key_line
from tiers.reflexion.outcomes import settle, showings_for
from tiers.reflexion.remedy import is_second_try, may_still_fail, plain_fix
from tiers.state.fixes import StoredFix
from tiers.state.messages import WITHHELD
from tiers.state.outcomes import Outcome
from tiers.state.sources import Source
from tiers.state.tool_calls import ToolCall
from tiers.system.clock import timestamp
from tiers.text.powershell import as_posix
from tiers.text.programs import only_looks, share_rerun
from tiers.text.symptoms import is_environmental
from tiers.text.width import shorten
from tiers.workspace import Workspace

# Calls after which a failure is taken to have been abandoned.
_PATIENCE = 15
# Calls after which what is said is no longer about a failure.
_RECENT = 4
_MOST_OPEN = 8
_MOST_UNANSWERED = 20
_COMMAND_CHARS, _LOGGED_CHARS, _REMARK_CHARS = 600, 1000, 300
_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|auth|cookie|key$")
_SETTING = re.compile(r"[\w./:-]{0,30}")


@dataclass
class Fix:
    """An episode: a failure and what followed it. It is open until a later call does its job.

    For an MCP tool, `command` is the tool and an outline of its arguments. `advice` is what the
    user said next, and `cause` what the agent did. It `is_lesson` if its `solution` is plain.
    `failures` is how often a model gave no verdict. `shown` are the showings of lessons for it.
    With no `error`, it is followed only for their sake.
    """

    call: str
    command: str
    error: str
    at: str
    session: str = ""
    agent: str = ""
    uuid: str | None = None
    line: int = 0
    task: str = ""
    agent_type: str = ""
    age: int = 0
    commands: list[str] = field(default_factory=list)
    edits: dict[str, str] = field(default_factory=dict)
    cause: str = ""
    solution: str = ""
    is_lesson: bool = False
    passed: str = ""
    advice: str = ""
    failures: int = 0
    shown: list[dict[str, str]] = field(default_factory=list)

    @classmethod
    def stored(cls, data: dict[str, Any]) -> Fix:
        """From `state.db`. A field added later needs a default, and one removed is ignored."""
        return cls(**{own.name: data[own.name] for own in fields(cls) if own.name in data})

    def source(self, transcript: str) -> Source:
        return Source(
            key=self.call,
            mention=self.call,
            session=self.session,
            transcript=transcript,
            uuid=self.uuid,
            line=self.line,
            tool_use_id=self.call,
            quote=shorten(key_line(self.error), 200),
            at=self.at,
        )


class Miner:
    """Unanswered calls and open episodes are kept in `carried`, to go on in a later read."""

    def __init__(self, workspace: Workspace, transcript: str, carried: dict[str, Any]) -> None:
        self._workspace = workspace
        self._transcript = transcript
        self._carried = carried
        self._unanswered = {
            key: Call(Origin(line=0, uuid=None, session="", at=""), key, *call)
            for key, call in carried.get("calls", {}).items()
        }
        self._open = [Fix.stored(fix) for fix in carried.get("failures", [])]
        self._task: str = carried.get("task", "")
        self._log: list[ToolCall] = []
        self._episodes = list(self._open)

    def see(self, event: Event) -> None:
        if type(event) is Message:
            self._on_message(event)
        attempt = attempt_ended_by(event, self._unanswered)
        if not attempt:
            return
        if attempt.call.tool == SHELL:
            self._on_command(attempt)
        elif attempt.call.tool in EDIT_TOOLS:
            self._on_edit(attempt)
        elif attempt.call.tool.startswith(MCP_PREFIX):
            self._on_mcp_call(attempt)

    def save(self) -> None:
        self._carried["calls"] = {
            call.id: [call.tool, _subject(call), _kept(call.change), call.is_powershell]
            for call in list(self._unanswered.values())[-_MOST_UNANSWERED:]
        }
        self._carried["failures"] = [vars(fix) for fix in self._open]
        self._carried["task"] = _kept(self._task)
        # 1.1.0 kept a second copy of the unanswered calls.
        self._carried.pop("logged_calls", None)
        state = self._workspace.state
        state.tool_calls.add(self._log)
        for fix in self._episodes:
            if fix.error:
                state.fixes.save(fix.call, StoredFix(self._transcript, vars(fix)), fix.is_lesson)

    def _on_message(self, message: Message) -> None:
        """Keep the first thing that each side says after a failure, for a model to read."""
        if message.context in WITHHELD:
            return
        if message.role == "user" and len(message.text) > 20:
            self._task = message.text
        for fix in self._open[-1:]:
            if fix.age > _RECENT:
                continue
            if message.role == "user":
                fix.advice = fix.advice or _kept(message.text, _REMARK_CHARS)
            elif fix.agent == message.origin.agent:
                fix.cause = fix.cause or _kept(message.text, _REMARK_CHARS)

    def _on_command(self, attempt: Attempt) -> None:
        command, output = _subject(attempt.call), attempt.result.output
        episodes = [fix for fix in self._aged(attempt) if not fix.command.startswith(MCP_PREFIX)]
        if attempt.failed:
            error = telling_excerpt(output) if is_instructive(output) else ""
            self._record(attempt, blaming_lines(error))
            if error and not is_environmental(error) and only_looks(command):
                # A look that finds nothing needs no fix.
                error = ""
            self._begin(attempt, command, error, episodes)
            return
        self._record(attempt, None)
        for fix in episodes:
            solution = ""
            if fix.error and not fix.edits:
                solution = plain_fix(fix.command, fix.error, fix.commands, command)
            if not solution and not is_second_try(fix.command, command):
                fix.commands.append(command[:_COMMAND_CHARS])
            elif not may_still_fail(fix.command, fix.error, command, output):
                self._end(fix, command)
                fix.solution, fix.is_lesson = solution, bool(solution)

    def _on_edit(self, attempt: Attempt) -> None:
        self._record(attempt, "" if attempt.failed else None)
        for fix in self._aged(attempt):
            if not attempt.failed:
                fix.edits[_subject(attempt.call)] = _kept(attempt.call.change)

    def _on_mcp_call(self, attempt: Attempt) -> None:
        tool, arguments = attempt.call.tool, _subject(attempt.call)
        episodes = [fix for fix in self._of_agent(attempt) if fix.command.startswith(f"{tool}\n")]
        if attempt.failed:
            error = telling_excerpt(attempt.result.output)
            self._begin(attempt, f"{tool}\n{arguments}", error, episodes)
            return
        for fix in episodes:
            self._end(fix, f"{tool}\n{arguments}")

    def _of_agent(self, attempt: Attempt) -> list[Fix]:
        return [fix for fix in self._open if fix.agent == attempt.result.origin.agent]

    def _aged(self, attempt: Attempt) -> list[Fix]:
        """Count one more call in its agent's episodes, and return those that are still open."""
        for fix in self._of_agent(attempt):
            fix.age += 1
        self._open = [fix for fix in self._open if fix.age <= _PATIENCE]
        return self._of_agent(attempt)

    def _record(self, attempt: Attempt, error: str | None) -> None:
        call, origin = attempt.call, attempt.result.origin
        subject = _subject(call)
        if call.is_powershell:
            # A guard is learned from the same form that it is later matched against.
            subject = redact(as_posix(subject))
        logged = ToolCall(
            key=call.id,
            kind="command" if call.tool == SHELL else "edit",
            subject=subject,
            error=error,
            at=timestamp(origin.at),
            session=origin.session,
            transcript=self._transcript,
            uuid=origin.uuid,
            line=origin.line,
        )
        self._log.append(logged)

    def _begin(self, failure: Attempt, command: str, error: str, earlier: list[Fix]) -> None:
        """Open an episode. A lesson has failed if its error has come back with a retry."""
        showings = showings_for(self._workspace, failure)
        for fix in earlier:
            for shown in fix.shown:
                is_back = any(showing.lesson == shown["lesson"] for showing in showings)
                if is_back and share_rerun(fix.command, command):
                    settle(self._workspace, Outcome(**shown), "failed")
        if not error and not showings:
            return
        origin = failure.result.origin
        fix = Fix(
            call=failure.call.id,
            command=command[:_COMMAND_CHARS],
            error=error,
            session=origin.session,
            agent=origin.agent,
            uuid=origin.uuid,
            line=origin.line,
            at=timestamp(origin.at),
            task=shorten(_kept(self._task), 100),
            agent_type=self._carried.get("agent_type") or ("subagent" if origin.agent else "main"),
            shown=[asdict(showing) for showing in showings],
        )
        self._open = [*self._open[1 - _MOST_OPEN :], fix]
        self._episodes.append(fix)

    def _end(self, fix: Fix, passed: str) -> None:
        self._open.remove(fix)
        fix.passed = passed[:_COMMAND_CHARS]
        fix.commands = [command for command in fix.commands if not only_looks(command)]
        for shown in fix.shown:
            settle(self._workspace, Outcome(**shown), "helped")


def _subject(call: Call) -> str:
    """Return a call's command, its path or an outline of its arguments, without secrets."""
    if call.arguments is None:
        return _kept(call.subject, _LOGGED_CHARS)
    described = (f"{name}={_outlined(name, value)}" for name, value in call.arguments.items())
    return _kept("\n".join(described))


def _outlined(name: str, value: object) -> str:
    """Return an argument's value if it is a setting. Of prose and secrets, only the type."""
    is_prose = isinstance(value, str) and not _SETTING.fullmatch(value)
    if is_prose or isinstance(value, dict | list) or _SECRET_NAME.search(name):
        return f"<{type(value).__name__}>"
    return json.dumps(value, ensure_ascii=False)


def _kept(text: str, most: int = _COMMAND_CHARS) -> str:
    # Redacting first, since a secret cut in two would no longer be recognised.
    return redact(text[: 4 * _COMMAND_CHARS])[:most]
