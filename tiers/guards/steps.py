"""Steps that are due before a command: noting when one is done, and saying what is still owed.

A checkout has one small file of the commands that have passed since its last edit. All its agents
share that, since it is often a subagent or an earlier session that ran the checks.
"""

from __future__ import annotations

import os
import time

from tiers.guards.armed import Armed
from tiers.guards.matching import may_run, meets
from tiers.project.paths import Project
from tiers.system.files import PROSE, modified, read_text, try_to_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from tiers.text.shell_line import Command

# Work that no hook saw, such as a pull, outdates a pass in the end.
_HOURS = 12
# With one of these, a program only says what it would do.
_IDLE = frozenset(
    "--help --version --dry-run --collect-only --co --list --listTests -list --no-run".split()
)
# A command with one of these in its words runs tests, and with one of the options, only some.
_OF_TESTS = ("test", "jest", "spec", "mocha", "phpunit")
_PICKING = frozenset(
    "-k -m -t -g -run --grep --filter --testNamePattern --test-name-pattern --tests --lf "
    "--last-failed --deselect --ignore --changed --onlyChanged -only-testing".split()
)
_SETTINGS = (".json", ".toml", ".ini", ".cfg", ".yml", ".yaml", ".xml", ".xcodeproj")


class Run:
    """A line of shell that has ended."""

    def __init__(
        self, line: str, output: str, *, has_failed: bool, has_exit_code: bool = True
    ) -> None:
        self.line = line
        self.output = output
        self.has_failed = has_failed
        self.has_exit_code = has_exit_code

    def settles(self, needs: dict[str, list[list[str]]]) -> set[str]:
        """Return the needs that it shows to have passed, or, if it failed, to be owed again."""
        from tiers.text.shell_line import commands_in

        commands = commands_in(self.line)
        if self.has_failed:
            return needs_met(needs, commands, in_part=True)
        shown = [command for command in commands if self._shows_result(command)]
        if shown != commands and self._reports_a_pass():
            shown = commands
        return needs_met(needs, shown)

    def _shows_result(self, command: Command) -> bool:
        """No sign of failure proves nothing where the exit code and the last lines are hidden."""
        from tiers.text.programs import KEEP_THE_END

        # `head` has cut nothing from no output.
        harmless = KEEP_THE_END if self.output.strip() else KEEP_THE_END | {"head"}
        return (self.has_exit_code and command.decides_status) or command.readers <= harmless

    def _reports_a_pass(self) -> bool:
        from tiers.text.clean import clean
        from tiers.text.summaries import reports_a_pass

        return reports_a_pass(clean(self.output))


def note_edits(project: Project, paths: list[str]) -> None:
    if os.path.exists(_file(project)) and has_code(map(project.name_of, paths)):
        try_to_write(_file(project), "")


def has_code(names: Iterable[str]) -> bool:
    """Whether some files, named from the root, include one of the project's that is not prose."""
    return any(not os.path.isabs(name) and not name.endswith(PROSE) for name in names)


def note_run(project: Project, guards: list[Armed], run: Run) -> None:
    """Note the needs that a line met. If it failed, in part or whole, earlier passes are void."""
    needs = {
        need: ways for g in guards for need, ways in g.needs.items() if may_run(run.line, ways)
    }
    if needs:
        at = 0 if run.has_failed else time.time()
        noted = "".join(f"{at} {need}\n" for need in run.settles(needs))
        try_to_write(_file(project), noted, append=True)


def needs_met(
    needs: dict[str, list[list[str]]], commands: Sequence[Command], in_part: bool = False
) -> set[str]:
    return {
        need
        for need, ways in needs.items()
        for words in ways
        for run in filter(None, (meets(command, words) for command in commands))
        if not (_IDLE & set(run.arguments)) - set(words)
        if in_part or not _picks_tests(run, words)
    }


def _picks_tests(run: Command, words: list[str]) -> bool:
    """Whether a run takes fewer tests than the words that it meets ask for."""
    if not any(sign in word for word in words for sign in _OF_TESTS):
        return False
    added = (word for word in run.arguments if word not in words)
    if any(word.replace(":", "=").partition("=")[0] in _PICKING for word in added):
        return True
    # Where the need names a part itself, one more only adds to it.
    return any(map(_is_part, run.arguments)) and not any(map(_is_part, words[1:]))


def _is_part(word: str) -> bool:
    """Whether a word is a source file or an inner folder. `tests/` and `./...` are the whole."""
    if word.startswith("-") or "=" in word or ".config." in word or word.endswith(_SETTINGS):
        return False
    path = word.removesuffix("...").strip("./")
    return "/" in path or os.path.splitext(path.partition("::")[0])[1][1:].isalpha()


def owed(project: Project, guard: Armed, earlier: Sequence[Command]) -> list[str]:
    """Return what is missing of a guard's step. The `earlier` commands are on the same line."""
    from tiers.code.changes import edited_files, new_files

    passes = (line.partition(" ") for line in read_text(_file(project)).splitlines())
    recent = {need: float(at) for at, _, need in passes if at.replace(".", "", 1).isdigit()}
    has_paths = guard.needs_paths or guard.scope
    changed = edited_files(project.root) if has_paths or recent.keys() & guard.needs.keys() else []
    # The user's editor and the shell change files too, and the change may be committed by now.
    edits = (modified(os.path.join(project.root, name)) for name in changed if has_code([name]))
    since = max([time.time() - _HOURS * 3600, *edits])
    passed = {need for need, at in recent.items() if at >= since} | needs_met(guard.needs, earlier)
    return missing(guard, passed, changed + new_files(project.root) if has_paths else [])


def missing(guard: Armed, passed: set[str], changed: Sequence[str]) -> list[str]:
    from tiers.notes.globs import covers, covers_anywhere

    if guard.scope and not any(covers(glob, name) for glob in guard.scope for name in changed):
        return []
    unmet = (need for need in guard.needs if need not in passed)
    found = [f"`{need}` has not been seen to pass in full since the last edit" for need in unmet]
    globs = guard.needs_paths
    if globs and not any(covers_anywhere(glob, name) for glob in globs for name in changed):
        found.append(f"{' or '.join(f'`{glob}`' for glob in globs)} has not changed with this work")
    return found


def _file(project: Project) -> str:
    return f"{os.path.splitext(project.index)[0]}.passed"
