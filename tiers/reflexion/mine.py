"""Finding, in a stream of events, a failure, what changed, and the later success."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tiers.hosts.events import EDIT_TOOLS, MCP_PREFIX, SHELL, Call, Event, Message, Result
from tiers.redaction.redact import redact
from tiers.reflexion import shell, symptoms
from tiers.reflexion.advice import advice_in, is_diagnosis
from tiers.reflexion.arguments import argument_remedy, outline
from tiers.reflexion.excerpt import telling_excerpt
from tiers.reflexion.hiding import masks_result
from tiers.reflexion.key_lines import key_line
from tiers.reflexion.one_offs import generalised
from tiers.reflexion.remedy import explanation, is_second_try, remedy
from tiers.state.database import State
from tiers.state.fixes import StoredFix
from tiers.state.messages import WITHHELD
from tiers.system.clock import timestamp
from tiers.text.width import shorten

# Calls after which a failure is taken to have been abandoned.
_PATIENCE = 15
# Calls after which what is said, or another call to an MCP tool, is no longer about a failure.
_RECENT = 4
_MOST_OPEN = 8
_COMMAND_CHARS = 600


@dataclass
class Fix:
    """A failure and what followed it. It is open until a later call does its job.

    For an MCP tool, `command` is the tool and an outline of its arguments. `advice` is what the
    user said. `issue` is a model's title, and `failures` how often a model gave no verdict.
    """

    call: str
    command: str
    error: str
    session: str
    agent: str
    uuid: str | None
    line: int
    at: str
    task: str
    agent_type: str
    age: int = 0
    commands: list[str] = field(default_factory=list)
    edits: dict[str, str] = field(default_factory=dict)
    cause: str = ""
    solution: str = ""
    is_lesson: bool = False
    passed: str = ""
    advice: str = ""
    issue: str = ""
    is_judged: bool = False
    failures: int = 0

    @classmethod
    def stored(cls, data: dict[str, Any]) -> Fix:
        """From `state.db`. A field added later needs a default, and one removed is ignored."""
        return cls(**{own.name: data[own.name] for own in fields(cls) if own.name in data})


class Miner:
    """Open failures are kept in `carried`, since their fixes may come in a later read."""

    def __init__(self, transcript: str, carried: dict[str, Any]) -> None:
        self._transcript = transcript
        self._carried = carried
        self._calls: dict[str, list[str]] = carried.get("calls", {})
        self._open = [Fix.stored(fix) for fix in carried.get("failures", [])]
        self._task: str = carried.get("task", "")
        self._just_fixed: list[Fix] = []
        self.fixes: list[Fix] = []

    def see(self, event: Event) -> None:
        if type(event) is Call:
            self._just_fixed = []
            if event.tool == SHELL or event.tool in EDIT_TOOLS:
                self._calls[event.id] = [event.tool, event.subject, event.change]
            elif event.arguments is not None:
                self._calls[event.id] = [event.tool, outline(event.arguments), ""]
        elif type(event) is Result:
            call = self._calls.pop(event.id, None)
            if call and not event.refused:
                self._on_result(event, *call)
        elif type(event) is Message:
            self._on_message(event)

    def save(self, state: State) -> None:
        unanswered = list(self._calls.items())[-20:]
        self._carried["calls"] = {key: [_kept(part) for part in call] for key, call in unanswered}
        self._carried["failures"] = [asdict(fix) for fix in self._open]
        self._carried["task"] = _kept(self._task)
        for fix in self.fixes:
            state.fixes.add(fix.call, StoredFix(self._transcript, asdict(fix)), fix.is_lesson)

    def _on_message(self, message: Message) -> None:
        if message.role == "user":
            self._task = message.text if len(message.text) > 20 else self._task
            self._hear(message)
            return
        for fix in (*self._open, *self._just_fixed):
            if (
                not fix.cause
                and (fix.age <= _RECENT or fix.solution)
                and fix.agent == message.origin.agent
            ):
                fix.cause = explanation(message.text, fix.error)

    def _hear(self, message: Message) -> None:
        """Take the user's first words after a failure as advice on it, if they read as such."""
        if not self._open or message.context in WITHHELD:
            return
        fix = self._open[-1]
        if fix.advice or fix.age > _RECENT or symptoms.is_routine_failure(fix.error):
            return
        fix.advice = advice_in(message.text)
        if is_diagnosis(fix.advice):
            self._found(fix, "", is_lesson=False)
        elif not fix.advice:
            fix.age += _RECENT // 2

    def _on_mcp_result(self, result: Result, tool: str, arguments: str) -> None:
        if result.failed:
            if error := telling_excerpt(result.output):
                self._keep_open(result, f"{tool}\n{arguments}", error)
            return
        for fix in [fix for fix in self._open if fix.agent == result.origin.agent]:
            failed_tool, _, failed_arguments = fix.command.partition("\n")
            if failed_tool == tool:
                self._open.remove(fix)
                fix.passed = _kept(f"{tool}\n{arguments}")
                passed = fix.passed.partition("\n")[2]
                if fix.age <= _RECENT:
                    self._found(fix, *argument_remedy(failed_arguments, fix.error, passed))

    def _on_result(self, result: Result, tool: str, subject: str, change: str) -> None:
        if tool.startswith(MCP_PREFIX):
            self._on_mcp_result(result, tool, subject)
            return
        is_shell = tool == SHELL
        failed = result.failed or (is_shell and _is_hidden_failure(subject, result.output))
        for fix in [fix for fix in self._open if fix.agent == result.origin.agent]:
            fix.age += 1
            if fix.age > _PATIENCE:
                self._open.remove(fix)
            elif not is_shell and not failed:
                fix.edits[_kept(subject)] = _kept(change)
            elif is_shell and not failed and not fix.command.startswith(MCP_PREFIX):
                self._follow(fix, subject[: 4 * _COMMAND_CHARS], result.output)
        if failed and is_shell:
            self._begin(result, subject)

    def _follow(self, fix: Fix, command: str, output: str) -> None:
        if not is_second_try(fix.command, fix.error, command, fix.age):
            if not shell.only_looks(command):
                fix.commands.append(_kept(command))
        elif not _may_still_fail(fix, command, output):
            self._open.remove(fix)
            fix.passed = _kept(command)
            self._found(fix, *remedy(fix.command, fix.error, fix.commands, fix.edits, fix.passed))

    def _found(self, fix: Fix, solution: str, is_lesson: bool) -> None:
        """Keep a fix. The user's advice is one if it explains the error, or nothing else does."""
        if is_diagnosis(fix.advice) or (fix.advice and not solution and not fix.edits):
            solution, is_lesson = f'{solution} The user said: "{fix.advice}"'.strip(), True
        fix.solution, fix.is_lesson = generalised(solution), is_lesson
        if solution and fix not in self.fixes[-_MOST_OPEN:]:
            self.fixes.append(fix)
            self._just_fixed.append(fix)

    def _begin(self, result: Result, command: str) -> None:
        ends = f"{result.output[:3000]}\n{result.output[3000:][-3000:]}"
        is_promising = symptoms.is_environmental(ends) or symptoms.breaks_house_rule(ends)
        if not is_promising and (symptoms.is_routine_failure(ends) or shell.only_looks(command)):
            return
        if error := telling_excerpt(result.output):
            self._keep_open(result, command, error)

    def _keep_open(self, result: Result, command: str, error: str) -> None:
        origin = result.origin
        place = (origin.session, origin.agent, origin.uuid, origin.line, timestamp(origin.at))
        task = shorten(_kept(self._task), 100)
        kind = self._carried.get("agent_type") or ("subagent" if origin.agent else "main")
        self._open = [
            *self._open[1 - _MOST_OPEN :],
            Fix(result.id, _kept(command), error, *place, task, kind),
        ]


def _is_hidden_failure(command: str, output: str) -> bool:
    if "|" not in command or len(output) > 20_000:
        return False
    return symptoms.shows_failure(output) and not shell.only_looks(command)


def _may_still_fail(fix: Fix, command: str, output: str) -> bool:
    if masks_result(fix.command, command):
        return True
    return shell.may_hide_failure(command) and key_line(fix.error) in output


def _kept(text: str) -> str:
    # Redacting first, since a secret cut in two would no longer be recognised.
    return redact(text[: 4 * _COMMAND_CHARS])[:_COMMAND_CHARS]
