"""Pairing the calls of a transcript with their results."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.hosts.events import SHELL, Call, Event, Result
from tiers.text.symptoms import has_failed


@dataclass(frozen=True, slots=True)
class Attempt:
    """A call that ran. It may have `failed` although its result does not say so."""

    call: Call
    result: Result
    failed: bool


def attempt_ended_by(event: Event, unanswered: dict[str, Call]) -> Attempt | None:
    """Return the attempt that a result ends. A call waits in `unanswered` until then."""
    if type(event) is Call:
        unanswered[event.id] = event
    if type(event) is not Result:
        return None
    call = unanswered.pop(event.id, None)
    if not call or event.refused:
        return None
    if call.tool != SHELL:
        return Attempt(call, event, event.failed)
    return Attempt(call, event, has_failed(call.subject, event.output, is_error=event.failed))
