"""Whether a tool call meets a guard. On the hook path; the parser is loaded for a likely hit."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tiers.text.shell_line import Command

# Quotes and backslashes can split a word without changing it.
_UNQUOTED = str.maketrans("", "", "'\"\\")
_PLACES = ("-C", "-F", "--filter", "--dir", "--cwd", "--prefix", "--namespace", "--context")


def may_run(line: str, patterns: Sequence[Sequence[str]]) -> bool:
    """Return False if a line plainly lacks the words of every pattern, without parsing it."""
    text = line.replace("\\\n", "").translate(_UNQUOTED)
    return any(all(map(text.__contains__, literal_parts(words))) for words in patterns)


def literal_parts(words: Sequence[str]) -> list[str]:
    """Return text that any line must hold to match a pattern."""
    program, *arguments = words
    # `-f` may be written as part of `-rf`.
    whole = [word.lstrip("-") for word in arguments if not _is_short_flags(word)]
    parts = (word.translate(_UNQUOTED).split("*") for word in (program.rpartition("/")[2], *whole))
    return [part for split in parts for part in split if part]


def runs(command: Command, words: Sequence[str], unless: Sequence[str] = ()) -> bool:
    """Return whether a command is one that has failed here, given as a pattern.

    A program that fails by itself may well work through a runner, or from another folder.
    """
    is_found_otherwise = command.has_folder or any(
        "=" not in word and word not in ("time", "timeout", "env", "export") and not word.isdigit()
        for word in command.prefix
    )
    return not (len(words) == 1 and is_found_otherwise) and _is(command, words, unless)


def meets(command: Command, words: Sequence[str], unless: Sequence[str] = ()) -> Command | None:
    """Return the command, or the one that it is a runner for, if that is what a rule names."""
    found: Command | None = command
    while found and not _is(found, words, unless):
        found = _started_by(found)
    return found


def has_all(command: Command, words: Sequence[str]) -> bool:
    return all(_has([*command.prefix, *command.arguments], word) for word in words)


def _is(command: Command, words: Sequence[str], unless: Sequence[str]) -> bool:
    """Return whether a command is a pattern's program, with all its other words as arguments."""
    program, *wanted = words
    if not fits(program.rpartition("/")[2], command.program):
        return False
    if not all(_has(command.arguments, word) or _is_fed(command, word) for word in wanted):
        return False
    return _has_subcommand(command, wanted) and not any(has_all(command, [w]) for w in unless)


def _has_subcommand(command: Command, wanted: list[str]) -> bool:
    """A word that is known as a subcommand must be in its place. Any other may be anywhere."""
    from tiers.guards.spellings import SUBCOMMANDS

    known = SUBCOMMANDS.get(command.program, frozenset())
    leading = []
    for word in (word for word in wanted if not word.startswith("-")):
        if word not in known:
            break
        leading.append(word)
    arguments = command.arguments
    # The value of `git -C push` or `pnpm --filter test` is a folder or a package.
    own = [
        w for before, w in zip(["", *arguments], arguments, strict=False) if before not in _PLACES
    ]
    return [word for word in own if word in known][: len(leading)] == leading


def _started_by(command: Command) -> Command | None:
    from tiers.guards.spellings import RUNNERS, SUBCOMMANDS

    leads, arguments = RUNNERS.get(command.program.rstrip(".0123456789"), ()), command.arguments
    for at, (before, word) in enumerate(zip(["", *arguments], arguments, strict=False)):
        if word.startswith("-") or before in _PLACES or word in leads:
            continue
        if before and before in leads:
            return command.inner(at)
        if "" in leads:
            return None if word in SUBCOMMANDS[command.program] else command.inner(at)
        if "--" not in leads:
            return None
    return None


def fits(pattern: str, word: str) -> bool:
    """Return whether a word is the pattern, in which `*` stands for any characters."""
    first, *rest = pattern.split("*")
    if not rest:
        return word == pattern
    if not word.startswith(first):
        return False
    at = len(first)
    for part in rest[:-1]:
        if (found := word.find(part, at)) < 0:
            return False
        at = found + len(part)
    return word[at:].endswith(rest[-1])


def _has(arguments: list[str], word: str) -> bool:
    if any(fits(word, argument) for argument in arguments):
        return True
    if word.startswith("--"):
        return any(fits(word, argument.partition("=")[0]) for argument in arguments)
    if _is_short_flags(word):
        letters = "".join(argument for argument in arguments if _is_short_flags(argument))
        return all(letter in letters for letter in word[1:])
    return False


def _is_fed(command: Command, word: str) -> bool:
    """Return whether a `*text*` word is in a heredoc, which is one way to give a long argument."""
    return word.startswith("*") and bool(command.stdin) and fits(word, command.stdin)


def _is_short_flags(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) <= 4
