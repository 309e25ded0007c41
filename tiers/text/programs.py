"""What a line of shell does: the programs that it runs, and whether they only look."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from tiers.text.shell_line import Command

_LOOKERS = frozenset(
    "grep rg ag egrep cat bat head tail less diff nl strings tiers ls find fd which type test [ [[ "
    "pgrep ps lsof stat file wc pwd sort uniq cut awk sed jq tr du tree date command "
    "dir where findstr Get-Content Get-ChildItem Get-Command Get-Item Get-Location Get-Process "
    "Test-Path Select-String Select-Object Sort-Object Where-Object Measure-Object Out-String "
    "Out-Null".split()
)
_GIT_LOOKS = frozenset(
    "diff log show grep blame status branch rev-parse cat-file ls-files ls-tree remote describe "
    "tag rev-list merge-base reflog ls-remote".split()
)
# After a pipe, these too only pass on what they are given.
_FILTERS = _LOOKERS | frozenset("tee column more yq paste fold xcpretty xcbeautify".split())
# After a pipe, these leave the end of the output, which is where a run sums itself up.
KEEP_THE_END = frozenset(("tail", "tee", "cat"))
_SCENERY = frozenset(
    "cd export unset echo printf set source . : sleep true exit break continue pushd popd "
    "Set-Location Push-Location Pop-Location Start-Sleep Write-Host Write-Output".split()
)
_RUNNERS = frozenset("npm pnpm yarn bun mise uv poetry pdm pipenv bundle".split())
_SHELLS = ("bash", "sh", "zsh", "(eval)")
_REPORTS_AS = {"git": ("git", "fatal", "error")}
# A hook, a lesson and a stored fix have only the line, and not the name of its shell.
_POWERSHELL = r"(?i)\$env:|(?:^|[\s&])(?:\.\.?|[a-z]:)\\[\w.]|\.(?:exe|cmd|bat)(?:\s|$)"


def all_commands(line: str) -> list[Command]:
    """Return a line's commands, in either shell, without wrappers such as `sudo`."""
    # The failure hook imports this module, and seldom needs a parser.
    from tiers.text.powershell import as_posix
    from tiers.text.shell_line import commands_in

    if re.search(_POWERSHELL, line.partition("\n")[0]):
        line = as_posix(line)
    return [command for command in commands_in(line) if not command.is_wrapper]


def main_commands(line: str) -> list[Command]:
    """Return the commands that a line is there for, which `cd` and `| tail` are not."""
    return [command for command in all_commands(line) if not _is_scenery(command)]


def programs(line: str) -> list[str]:
    """Return the name of each main command that does more than look."""
    return [name_of(command) for command in main_commands(line) if not looks(command)]


def name_of(command: Command) -> str:
    """Return a program with its subcommand or script: `git push`, `python app.py`."""
    program, rest = command.program, command.arguments
    if rest[:1] in (["-C"], ["-c"]) and program in ("git", "make"):
        rest = rest[2:]
    if rest[:1] == ["-m"] and rest[1:] and program not in _LOOKERS:
        program, *rest = rest[1:]
    if program in _RUNNERS and rest[:1] in (["run"], ["exec"]):
        rest = rest[1:]
    is_inline = rest[:1] in (["-c"], ["-e"]) or program in _LOOKERS or program in ("pytest", "tsc")
    subject = _file_name(next((word for word in rest if not word.startswith("-")), ""))
    if is_inline or not subject or " " in subject:
        return program
    return f"{program} {subject}"


def looks(command: Command) -> bool:
    """Return whether a command only shows what is there, or sets the scene for another."""
    if command.program == "git":
        return name_of(command).split()[-1] in _GIT_LOOKS
    return command.program in _LOOKERS or _is_scenery(command)


def only_looks(line: str) -> bool:
    words = set(line.split())
    may_look = "git" in words or words & _LOOKERS or words & _SCENERY
    return bool(may_look) and not programs(line)


def is_complaint(printed: str, commands: list[Command]) -> bool:
    """Return whether a line of output is the word of a looking command, or of the shell on it.

    The rest is the content of files, however much like an error.
    """
    reporter, _, rest = printed.partition(":")
    reporter = _file_name(reporter.rstrip())
    if reporter in _SHELLS:
        named = set(rest.replace(":", " ").split())
        return any(named & {command.program, *command.arguments} for command in commands)
    return any(reporter in _REPORTS_AS.get(c.program, (c.program,)) for c in commands)


def share_rerun(failed: str, later: str) -> float:
    """Return how much of what one line ran a later one runs, perhaps with other options."""
    names = programs(failed) or [name_of(command) for command in main_commands(failed)]
    # Most later lines plainly lack the words, and need not be parsed.
    likely = [name for name in names if all(stem in later.lower() for stem in _stems([name]))]
    if not likely:
        return 0
    run = _stems(word for command in main_commands(later) for word in _words_run(command))
    return sum(_stems([name]) <= run for name in likely) / len(names)


def _words_run(command: Command) -> list[str]:
    # `pip install pytest` and `which pytest` name a program without running it.
    if command.program in _LOOKERS or "install" in command.arguments:
        return [name_of(command)]
    # An argument with a space is prose or a script.
    return [command.program, *(_file_name(word) for word in command.arguments if " " not in word)]


def _stems(texts: Iterable[str]) -> set[str]:
    """Return the words of some texts, with `python3` as `python`."""
    return {word.rstrip("3") for text in texts for word in text.lower().split()}


def _is_scenery(command: Command) -> bool:
    return command.program in _SCENERY or (command.follows == "|" and command.program in _FILTERS)


def _file_name(word: str) -> str:
    return word.rpartition("/")[2]
