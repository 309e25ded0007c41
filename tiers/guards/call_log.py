"""Recording each command and edit of a transcript, and whether it passed."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from tiers.guards.blame import names_unset_variable
from tiers.hosts.events import EDIT_TOOLS, SHELL, Call, Event, Result
from tiers.redaction.redact import redact
from tiers.reflexion import shell, symptoms
from tiers.reflexion.key_lines import key_lines
from tiers.state.database import State
from tiers.state.tool_calls import ToolCall
from tiers.system.clock import timestamp
from tiers.text.clean import clean
from tiers.text.powershell import as_posix

_COMMAND_CHARS = 1000
_MOST_UNANSWERED = 20


class CallLog:
    """Calls with no result yet are kept in `carried`, since it may come in a later read."""

    def __init__(self, transcript: str, carried: dict[str, Any]) -> None:
        self._transcript = transcript
        self._carried = carried
        self._unanswered: dict[str, list[str]] = carried.get("logged_calls", {})
        self._calls: list[ToolCall] = []

    def see(self, event: Event) -> None:
        if type(event) is Call and (event.tool == SHELL or event.tool in EDIT_TOOLS):
            subject = event.subject
            if event.is_powershell:
                # A guard is learned from the same form that it is later matched against.
                subject = as_posix(redact(subject))
            # Redacting first, since a secret cut in two would no longer be recognised.
            subject = redact(subject[: _COMMAND_CHARS + 500])[:_COMMAND_CHARS]
            self._unanswered[event.id] = [event.tool, subject]
        elif type(event) is Result:
            call = self._unanswered.pop(event.id, None)
            if call and not event.refused:
                self._record(event, *call)

    def save(self, state: State) -> None:
        self._carried["logged_calls"] = dict(list(self._unanswered.items())[-_MOST_UNANSWERED:])
        state.tool_calls.add(self._calls)

    def _record(self, result: Result, tool: str, subject: str) -> None:
        origin, error = result.origin, None
        if result.failed or (tool == SHELL and _has_hidden_failure(subject, result.output)):
            if tool == SHELL:
                error = _error_of(result.output)
            else:
                error = ""
        call = ToolCall(
            key=result.id,
            kind="command" if tool == SHELL else "edit",
            subject=subject,
            error=error,
            at=timestamp(origin.at),
            session=origin.session,
            transcript=self._transcript,
            uuid=origin.uuid,
            line=origin.line,
        )
        self._calls.append(call)


def _has_hidden_failure(command: str, output: str) -> bool:
    if not shell.may_hide_failure(command):
        return False
    # A refused option is short and is not always called an error.
    is_usage = symptoms.is_environmental(output[:120]) and "sage:" in output[:400]
    return (is_usage or symptoms.shows_failure(output)) and not shell.only_quotes(command)


@lru_cache(maxsize=256)
def _error_of(output: str) -> str:
    """Return a failure's telling lines, or nothing if it is only the state of the code."""
    ends = f"{output[:3000]}\n{output[3000:][-3000:]}"
    if symptoms.is_routine_failure(ends) and not names_unset_variable(ends):
        return ""
    text = redact(clean(ends))
    lines = key_lines(text)
    if lines and lines[0].endswith(":"):
        # It introduces a list of what is at fault.
        lines.insert(1, text.partition(lines[0])[2].strip().partition("\n")[0][:200])
    return "\n".join(lines)
