"""Whether the lessons that a hook showed for a failure helped, as its transcript tells."""

from __future__ import annotations

from datetime import datetime

from tiers.hosts.attempts import Attempt
from tiers.project import inbox
from tiers.reflexion.match import ErrorOutput, verdicts
from tiers.state.journal import mark_rankings_changed
from tiers.state.outcomes import Outcome, outcomes_in
from tiers.workspace import Workspace

# Some hosts date a result by the start of its command, which may run for ten minutes.
_EARLIEST, _LATEST = -10 * 10**9, 600 * 10**9


def showings_for(workspace: Workspace, failure: Attempt) -> list[Outcome]:
    """Return each lesson's showing for a failure: it fits the error, and is nearest in time."""
    try:
        at = int(datetime.fromisoformat(failure.result.origin.at).timestamp() * 10**9)
    except (ValueError, OverflowError, OSError):
        return []
    outcomes = workspace.state.outcomes.between(at + _EARLIEST, at + _LATEST)
    outcomes += outcomes_in(inbox.read_all(workspace.project))
    shown = [o for o in outcomes if o.kind == "shown" and _EARLIEST <= o.time - at <= _LATEST]
    if not shown:
        return []
    nearest = {o.lesson: o for o in sorted(shown, key=lambda o: abs(o.time - at), reverse=True)}
    error = ErrorOutput(failure.call.subject, failure.result.output)
    found = verdicts(workspace.index, error)
    return [nearest[v.lesson] for v in found if v.matches and v.lesson in nearest]


def settle(workspace: Workspace, showing: Outcome, kind: str) -> None:
    """Record that a showing `helped` or `failed`. By its key, each counts once."""
    outcome = Outcome(f"{showing.key}-{kind}", showing.lesson, kind, showing.version)
    with workspace.state.transaction():
        workspace.state.outcomes.add(outcome)
    if not workspace.is_rehearsal:
        mark_rankings_changed(workspace.project)
