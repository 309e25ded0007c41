"""Counting and capping model calls."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from tiers.learning.thinkers.model import ThinkerFailed, Usage
from tiers.project.activity import report_health
from tiers.redaction.redact import redact
from tiers.state.database import State
from tiers.system.errors import TiersError
from tiers.workspace import Workspace

_MOST_DOUBLINGS = 6


def is_backing_off(state: State) -> bool:
    """After each failure in a row, the worker waits twice as long, up to about an hour."""
    failures = state.calls.failures_in_a_row()
    if not failures:
        return False
    waited = datetime.now(UTC) - datetime.fromisoformat(failures[0])
    return waited < timedelta(minutes=2 ** min(len(failures), _MOST_DOUBLINGS))


@contextmanager
def metered(workspace: Workspace) -> Iterator[Usage]:
    """One call. It is counted before it is made, so that a crash cannot hide it from the cap."""
    state, settings = workspace.state, workspace.settings
    if state.calls.totals(1).calls >= settings.daily_calls:
        capped = (
            f"The cap of {settings.daily_calls} model calls a day is reached; turns wait for "
            "tomorrow, or raise daily_calls."
        )
        report_health(workspace.project, "thinker", capped)
        raise ThinkerFailed(capped)
    call = state.calls.begin(settings.thinker)
    usage, problem = Usage(), "interrupted"
    try:
        yield usage
        problem = ""
    except TiersError as error:
        problem = redact(str(error))
        raise type(error)(problem) from None
    finally:
        state.calls.end(call, usage.input_tokens, usage.output_tokens, usage.dollars, problem)
        report_health(workspace.project, "thinker", problem)
