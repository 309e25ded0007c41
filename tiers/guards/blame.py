"""Which words of a failed command are at fault, judging by its error and by its other failures."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from tiers.reflexion.error_words import message
from tiers.text import symptoms
from tiers.text.programs import looks
from tiers.text.shell_line import Command

# An error that says a program does not have this flag, subcommand, script or target.
_NO_SUCH_WORD = re.compile(
    r"(?i)\b(?:unknown|unrecogni[sz]ed|illegal|invalid|unexpected|unsupported|bad|no such|missing)"
    r" (?:\w+ )?"
    r"(?:flags?|options?|switch|arguments?|(?:sub)?command|script|choice|task|predicate)\b"
    r"(?! (?:for|to|value))|but not defined|is not an? \w+ (?:sub)?command|no rule to make target"
    r"|(?:script|command|task) (?:\S+ )?not found"
)
# An error that may be gone a minute later.
_PASSING = re.compile(
    r"(?i)time[d ]*out|connect|network|resolve host|rate limit|\block\b|locked|in use|try again"
    r"|\b5\d\d\b|interrupt|conflict|rejected|nothing to commit|would be overwritten|already exists"
)
_CHECK = re.compile(
    r"(?i)test|spec\b|lint|check|verify|build|tsc|mypy|ruff|vet\b|clippy|^make$|ci\b"
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*|[\w./-]+\.(?:py|sh|js|mjs|ts|rb)")
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]*\w)+")
_MOST_SUBCOMMANDS = 2
# Interpreters fail for what they are given to run.
_INLINE = frozenset({"-c", "-e", "-p", "--eval", "-"})


def named_pattern(command: Command, error: str) -> list[str]:
    """Return a pattern for the program, subcommand or flag that the error says is not there."""
    for line in error.split("\n"):
        if message(line) == f"{command.program}: command not found":
            return [command.program]
        if not _NO_SUCH_WORD.search(line):
            continue
        named = set(re.findall(r"[\w:.-]*\w", line))
        # "illegal option -- A", and "unknown option `foo'" for --foo.
        named |= {f"-{letter}" for letter in re.findall(r"(?:-- |switch )['`]?(\w)\b", line)}
        named |= {f"--{word}" for word in re.findall(r"option ['`](\w[\w-]+)'", line)}
        subcommands = subcommands_of(command)
        for flag in flags_of(command):
            if flag in named or (len(flag) <= 4 and {f"-{letter}" for letter in flag[1:]} & named):
                return [command.program, *_plain(command, subcommands), flag]
        if unknown := [number for number, word in enumerate(subcommands) if word in named]:
            return [command.program, *subcommands[: unknown[-1] + 1]]
    return []


def suspects(commands: list[Command], error: str) -> list[Command]:
    """Return the commands of a failed line that its error names, or else its last pipeline."""
    acting = [c for c in commands if not c.is_wrapper and (c.program == "source" or not looks(c))]
    paths = tuple(_PATH.findall(error))
    if named := [c for c in acting if any(word.startswith(paths) for word in c.arguments)]:
        return named
    starts = [number for number, c in enumerate(acting) if c.follows not in ("|", "||")]
    return acting[max(starts, default=0) :]


def may_be_at_fault(command: Command, error: str) -> bool:
    """Return whether an error that names no word could still be the fault of the command itself."""
    is_excused = may_pass(error) or is_run_of_code(command) or _fails_for_its_input(command)
    return bool(error) and not is_excused


def cannot_start(command: Command, error: str) -> bool:
    """Return whether a command failed for the machine's set-up, and not for the project's code."""
    return symptoms.is_environmental(error) and not _fails_for_its_input(command)


def may_pass(error: str) -> bool:
    return bool(_PASSING.search(error))


def _fails_for_its_input(command: Command) -> bool:
    is_inline = _INLINE & set(command.arguments[:2]) or (command.stdin and not command.arguments)
    # A file that is looked at differs each time, but one that is sourced is part of the set-up.
    only_looks = command.program != "source" and looks(command)
    return bool(is_inline) or only_looks or command.is_wrapper


def invocation(command: Command) -> tuple[str, ...]:
    """Return the words that say what a check or script is run on: all up to its first flag."""
    operands = takewhile(lambda word: not word.startswith("-"), command.arguments)
    return command.program, *operands


def is_run_of_code(command: Command) -> bool:
    """Return whether a command runs the project's checks or scripts, and so fails as they do."""
    words = [command.program, *subcommands_of(command)]
    return any(_CHECK.search(word) or "." in word for word in words) or "run" in words


def shared_patterns(commands: list[Command], error: str) -> Iterator[list[str]]:
    """Yield patterns that all of some failed commands match, the most general first."""
    first = commands[0]
    common = set(first.arguments).intersection(*(command.arguments for command in commands))
    base = [first.program, *(word for word in subcommands_of(first) if word in common)]
    flags = [flag for flag in flags_of(first) if all(flag in flags_of(c) for c in commands)]
    named = re.findall(r"[\w./-]*\w", error.lower())
    if telling := [flag for flag in flags if flag.lstrip("-") in named and len(flag) > 3]:
        yield [*base, telling[0]]
    if len(base) + len(flags) > 1:
        yield [*base, *flags]
    for name in _PATH.findall(error):
        if all(any(word.startswith(name) for word in c.arguments) for c in commands):
            yield [*base, f"{name}*"]


def subcommands_of(command: Command) -> list[str]:
    arguments = command.arguments
    if arguments[:1] == ["-m"] and command.program.startswith("python"):
        return arguments[:2]
    if arguments[:1] in (["-C"], ["-c"]):
        arguments = arguments[2:]
    found: list[str] = []
    for word in arguments[:_MOST_SUBCOMMANDS]:
        if not _SUBCOMMAND.fullmatch(word):
            break
        found.append(word)
    return found


def flags_of(command: Command) -> list[str]:
    names = (word.partition("=")[0] for word in command.arguments)
    return [name for name in names if re.fullmatch(r"--?[A-Za-z][\w-]*", name)]


def _plain(command: Command, subcommands: list[str]) -> list[str]:
    """Return the subcommands that decide which flags there are, and not a branch or a file."""
    if command.program == "git":
        return subcommands[:1]
    if looks(command):
        return []
    return subcommands
