"""Trying a guard on the project's own past calls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tiers.guards.armed import Armed
from tiers.guards.arming import needs_of, patterns_of
from tiers.guards.check import hits_for_edits
from tiers.guards.matching import literal_parts, meets, runs
from tiers.hosts.hook_events import Edit
from tiers.notes.guard import Guard, words_of
from tiers.project.paths import Project
from tiers.state.database import State
from tiers.state.tool_calls import ToolCall
from tiers.text.shell_line import Command, commands_in

# A guard that would have stopped more than this share of all commands is about everyday work.
_MOST_STOPPED, _LEAST_HISTORY = 0.03, 200


@dataclass(frozen=True)
class Pass:
    call: ToolCall
    command: Command


def passes_of(
    state: State, words: Sequence[str], unless: Sequence[str] = (), after: int = 0
) -> list[Pass]:
    """Return the times that a pattern's command is known to have worked, oldest first."""
    return [
        Pass(call, command)
        for call in state.tool_calls.passes_holding(literal_parts(words), after)
        for command in commands_in(call.subject)
        if runs(command, words, unless) and (command.decides_status or not command.hides_errors)
    ]


def times_broken(state: State, project: Project, guard: Guard) -> int:
    """Return how many past commands and edits a guard would have stopped. Text is not kept."""
    broken = len(_stopped_commands(state, guard))
    if guard.paths and not guard.text:
        armed = Armed(id="", note="", paths=guard.paths)
        edits = (Edit(path) for path in state.tool_calls.edited_paths())
        broken += sum(bool(hits_for_edits([armed], [e], project, project.root)) for e in edits)
    return broken


def is_too_broad(state: State, guard: Guard) -> bool:
    most = _MOST_STOPPED * max(state.tool_calls.count_commands(), _LEAST_HISTORY)
    return len(_stopped_commands(state, guard)) > most


def _stopped_commands(state: State, guard: Guard) -> set[str]:
    return _calls_meeting(state, patterns_of(guard.commands, is_learned=False), guard.unless)


def _calls_meeting(state: State, patterns: list[list[str]], unless: Sequence[str] = ()) -> set[str]:
    return {
        call.key
        for words in patterns
        for call in state.tool_calls.passes_holding(literal_parts(words))
        if any(meets(command, words, unless) for command in commands_in(call.subject))
    }


def unseen_need(state: State, guard: Guard) -> str:
    """Return a need that has never passed in a long history, and so would always be asked for."""
    needs = needs_of(guard) if state.tool_calls.count_commands() >= _LEAST_HISTORY else {}
    return next((need for need, ways in needs.items() if not _calls_meeting(state, ways)), "")


def has_only_failed(state: State, command: str, unless: Sequence[str], failed: list[str]) -> bool:
    """Return whether a guard would have stopped one of some failed lines, and none that worked."""
    words = words_of(command)
    is_met = any(runs(c, words, unless) for line in failed for c in commands_in(line))
    return is_met and not passes_of(state, words, unless)
