"""What Tiers did in the last seven days."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.project import inbox
from tiers.project.activity import BRIEFED, RECALLED, start_of_last, uses_since
from tiers.state.outcomes import outcomes_in
from tiers.system.clock import time_at
from tiers.workspace import Workspace

_LEARNING = ("learned", "promoted", "recorded")


@dataclass(frozen=True)
class Week:
    """`learned` counts the new notes and lessons that are still kept.

    `briefed` counts the agents that began with knowledge, `recalled` the notes and lessons given
    to one later, and `stopped` the calls that guards stopped.
    """

    learned: int
    briefed: int
    recalled: int
    stopped: int


def week_of(workspace: Workspace) -> Week:
    project, state, start = workspace.project, workspace.state, start_of_last(7)
    new = state.changes.memories_since(time_at(start), _LEARNING)
    tallies = state.outcomes.tallies(outcomes_in(inbox.read_all(project)), since=start).values()
    return Week(
        learned=sum(note.id in new for note in workspace.notes("semantic", "reflexion")),
        briefed=uses_since(project, BRIEFED, start),
        recalled=uses_since(project, RECALLED, start) + sum(tally.shown for tally in tallies),
        stopped=sum(tally.stopped for tally in tallies),
    )
