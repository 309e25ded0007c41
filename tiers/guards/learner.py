"""Guards from failures, with no model: what is known to fail here, and has not worked."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tiers.guards import blame
from tiers.guards.matching import runs
from tiers.guards.replay import Pass, passes_of
from tiers.notes.guard import Guard
from tiers.reflexion.align import is_same_error
from tiers.reflexion.excerpt import names_unset_variable
from tiers.reflexion.mine import Fix
from tiers.state.database import State
from tiers.state.tool_calls import ToolCall
from tiers.text.shell_line import Command, commands_in

# An error that names no word must come in this many conversations, or this often in one.
_CONVERSATIONS, _FAILURES = 2, 3
_CONVERSATIONS_OF_TROUBLE = 4
# Each of a subcommand's failures is compared with the others, so only the latest are.
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Failed:
    call: ToolCall
    command: Command
    error: str


Groups = dict[tuple[str, ...], list[Failed]]


@dataclass(frozen=True)
class LearnedGuard:
    """A guard that has passed its replay. `instead` is a line that worked, if one is known."""

    guard: Guard
    failures: list[Failed]
    instead: str


def learned_guards(state: State, after: int) -> Iterator[LearnedGuard]:
    """Yield the guards that are borne out by the failures logged after a number."""
    new = {call.key for call in state.tool_calls.failures(after)}
    if not new:
        return
    named, alike, runs_of_code, unable = _grouped(state.tool_calls.failures(), new)
    for pattern, failures in named.items():
        yield from _replayed(state, [list(pattern)], failures, is_named=True)
    for failures in filter(_is_repeated, _by_error(alike)):
        patterns = blame.shared_patterns([f.command for f in failures], failures[-1].error)
        yield from _replayed(state, list(patterns), failures, is_named=False)
    for pattern, failures in runs_of_code.items():
        if since := _for_want_of_a_variable(state, pattern, failures):
            yield from _replayed(state, [list(pattern)], since, is_named=True)
    for pattern, failures in unable.items():
        if _has_never_started(failures):
            yield from _replayed(state, [list(pattern)], failures, is_named=False)


def _has_never_started(failures: list[Failed]) -> bool:
    """Return whether the machine has refused a command too often for it to be passing trouble."""
    least = _CONVERSATIONS
    if any(blame.may_pass(failure.error) for failure in failures):
        least = _CONVERSATIONS_OF_TROUBLE
    return len({f.call for f in failures}) >= _FAILURES and _conversations(failures) >= least


def _grouped(calls: list[ToolCall], new: set[str]) -> list[Groups]:
    """Group failures by the word that the error names, by subcommand, and by what was run.

    The last group is of those left over that are the machine's fault, by program and subcommand.
    """
    groups: list[Groups] = [defaultdict(list) for _ in range(4)]
    named, alike, runs_of_code, unable = groups
    for call in calls:
        failed = [Failed(call, command, call.error or "") for command in commands_in(call.subject)]
        suspects = blame.suspects([failure.command for failure in failed], call.error or "")
        blamed = {f: blame.named_pattern(f.command, f.error) for f in failed}
        for failure, words in blamed.items():
            command = failure.command
            if words:
                named[tuple(words)].append(failure)
            if any(blamed.values()) or command not in suspects:
                continue
            name = (command.program, *blame.subcommands_of(command))
            is_at_fault = blame.may_be_at_fault(command, failure.error)
            if is_at_fault:
                alike[name].append(failure)
            elif blame.is_run_of_code(command):
                runs_of_code[blame.invocation(command)].append(failure)
            if (len(name) == 1 or not is_at_fault) and blame.cannot_start(command, failure.error):
                unable[name].append(failure)
    return [
        {key: found for key, found in group.items() if any(f.call.key in new for f in found)}
        for group in groups
    ]


def _by_error(groups: Groups) -> Iterator[list[Failed]]:
    for failures in groups.values():
        by_error: dict[str, list[Failed]] = defaultdict(list)
        for failure in failures[-_MOST_COMPARED:]:
            known = (error for error in by_error if is_same_error(error, failure.error))
            by_error[next(known, failure.error)].append(failure)
        yield from by_error.values()


def _for_want_of_a_variable(
    state: State, words: tuple[str, ...], failures: list[Failed]
) -> list[Failed]:
    """Return the failures of a check or script that cannot start as it is run, if it is one.

    Its error has named an unset variable, and it has failed again in another conversation with no
    pass between. The cause is often cut from later output, so those need not name it again.
    """
    explained = [failure for failure in failures if names_unset_variable(failure.error)]
    if not explained:
        return []
    passes = passes_of(state, words)
    unless = _what_makes_it_work(passes, explained)
    last = max((p.call.order for p in passes if runs(p.command, words, unless)), default=("", 0))
    explained = [failure for failure in explained if failure.call.order > last]
    since = [f for f in failures if f.call.order > last and f not in explained]
    if explained and _is_repeated(since + explained):
        return [*since, *explained]
    return []


def _is_repeated(failures: list[Failed]) -> bool:
    calls = {failure.call for failure in failures}
    return len(calls) >= _FAILURES or _conversations(failures) >= _CONVERSATIONS


def _conversations(failures: list[Failed]) -> int:
    return len({failure.call.transcript for failure in failures})


def _replayed(
    state: State, patterns: list[list[str]], failures: list[Failed], is_named: bool
) -> Iterator[LearnedGuard]:
    """Yield the first pattern that would have stopped no call that worked."""
    for words in patterns:
        passes = passes_of(state, words)
        unless = _what_makes_it_work(passes, failures)
        stopped = [found for found in passes if runs(found.command, words, unless)]
        if stopped and not _has_stopped_working(stopped, failures, is_named or "*" in words[-1]):
            continue
        guard = Guard(commands=(shlex.join(words).replace("'", ""),), unless=unless)
        if unless:
            instead = passes[-1].call.subject
        else:
            instead = what_worked(state, words, [failure.call.key for failure in failures])
        yield LearnedGuard(guard, failures, instead)
        return


def _what_makes_it_work(passes: list[Pass], failures: list[Failed]) -> tuple[str, ...]:
    """Return a wrapper, variable or flag that every pass since the first failure has, if any."""
    first = min(failure.call.order for failure in failures)
    since = [found for found in passes if found.call.order > first] or passes
    if not since:
        return ()
    absent = set().union(*(_extras(failure.command) for failure in failures))
    common = [word for word in _extras(since[0].command) if word not in absent]
    return tuple(w for w in common if all(w in _extras(found.command) for found in since))[:1]


def _extras(command: Command) -> list[str]:
    prefix = (f"{word.partition('=')[0]}=*" if "=" in word else word for word in command.prefix)
    return [*prefix, *blame.flags_of(command)]


def _has_stopped_working(passes: list[Pass], failures: list[Failed], is_named: bool) -> bool:
    """Return whether a word that once worked has since been refused by name, time after time."""
    since = [failure for failure in failures if failure.call.order > passes[-1].call.order]
    return is_named and _conversations(since) >= _CONVERSATIONS


def what_worked(state: State, words: Sequence[str], calls: list[str]) -> str:
    """Return the line that last ended an episode of these calls without a pattern's command."""
    lines = (Fix.stored(fix.data).passed for fix in reversed(state.fixes.of_calls(calls)))
    others = (line for line in lines if not any(runs(c, words) for c in commands_in(line)))
    return next(filter(None, others), "")
