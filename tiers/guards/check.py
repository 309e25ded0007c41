"""The guards that a tool call meets, and the reason that its agent is given. On the hook path."""

from __future__ import annotations

import os

from tiers.guards.armed import Armed
from tiers.guards.matching import has_all, may_run, meets, runs
from tiers.hosts.hook_events import PAUSED, Edit
from tiers.project.paths import Project
from tiers.system.files import in_stored_case, is_within, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tiers.text.shell_line import Command

_OPENING = f"{PAUSED} on purpose; nothing is broken. The project's memory says:"
_INSTEAD = (
    "Do as that says instead. If this call is right all the same, or the user asked for it, "
    "send it again unchanged and it will run."
)
_DUE = "Do that first if it is not done. Then send this call again unchanged and it will run."
_OWED = "Do that first. If it does not apply to this work, send this call again unchanged."
_STRICT = (
    "The user made this guard strict, so sending the call again will not run it. Do as it says "
    "instead, or ask the user."
)
_MOST_SHOWN = 5


class Hit:
    """A guard that a call meets. It `is_reminder` if the call is fine once a step is done.

    `earlier` are the commands that must pass for it to run. Of a step with needs, `owed` says
    what is missing, and it `is_done` if nothing is.
    """

    def __init__(
        self, guard: Armed, *, is_reminder: bool = False, earlier: Sequence[Command] = ()
    ) -> None:
        self.guard = guard
        self.is_reminder = is_reminder
        self.earlier = earlier
        self.owed: list[str] = []
        self.is_done = False


def hits_for_command(guards: list[Armed], line: str) -> list[Hit]:
    likely = [guard for guard in guards if may_run(line, [*guard.commands, *guard.before])]
    if not likely:
        return []
    from tiers.text.shell_line import commands_in, is_past_limits

    commands, hits = commands_in(line), []
    for guard in likely:
        is_unsure = guard.is_strict and is_past_limits(line)
        due = (n for n, c in enumerate(commands) if _meets_any(c, guard.before, guard))
        if any(_is_banned(c, guard) for c in commands) or (is_unsure and guard.commands):
            hits.append(Hit(guard))
        elif (at := next(due, len(commands))) < len(commands) or is_unsure:
            hits.append(Hit(guard, is_reminder=True, earlier=_leading_to(commands[: at + 1])))
    return hits


def _leading_to(commands: list[Command]) -> list[Command]:
    """Return those that the last of some commands waits on, through `&&`."""
    found = []
    for at in range(len(commands) - 1, 0, -1):
        command, later = commands[at - 1], commands[at]
        if later.follows not in ("&&", "|"):
            break
        if later.follows == "&&":
            found.append(command)
    return found


def with_steps_checked(hits: list[Hit], project: Project) -> list[Hit]:
    for hit in hits:
        if hit.is_reminder and (hit.guard.needs or hit.guard.needs_paths):
            from tiers.guards.steps import owed

            hit.owed = owed(project, hit.guard, hit.earlier)
            hit.is_done = not hit.owed
    return hits


def _is_banned(command: Command, guard: Armed) -> bool:
    if not guard.is_learned:
        return _meets_any(command, guard.commands, guard)
    # A line that throws a command's errors away is ready for it to fail.
    return not command.hides_errors and any(runs(command, w, guard.unless) for w in guard.commands)


def _meets_any(command: Command, patterns: Sequence[list[str]], guard: Armed) -> bool:
    met = filter(None, (meets(command, words, guard.unless) for words in patterns))
    return any(not any(has_all(one, words) for words in guard.spared) for one in met)


def hits_for_edits(guards: list[Armed], edits: list[Edit], project: Project, cwd: str) -> list[Hit]:
    watching = (guard for guard in guards if guard.paths or guard.text)
    return [Hit(g) for g in watching if any(_meets(g, edit, project, cwd) for edit in edits)]


def reason(hits: list[Hit]) -> str:
    from tiers.semantic.render import entry
    from tiers.text.markup import escape_tags

    closing, owed = _INSTEAD, dict.fromkeys(part for hit in hits for part in hit.owed)
    if any(hit.guard.is_strict for hit in hits):
        closing = _STRICT
    elif all(hit.is_reminder for hit in hits):
        closing = _OWED if all(hit.owed for hit in hits) else _DUE
    notes = list(dict.fromkeys(entry(hit.guard.id, hit.guard.note, []) for hit in hits))
    missing = [f"Missing: {escape_tags('; '.join(owed))}."] if owed else []
    return "\n".join([_OPENING, *notes[:_MOST_SHOWN], *missing, closing])


def _meets(guard: Armed, edit: Edit, project: Project, cwd: str) -> bool:
    if guard.text and not any(text in edit.added for text in guard.text):
        return False
    path = os.path.normpath(os.path.join(cwd, edit.path))
    if guard.paths and not _is_guarded_path(guard, path, project):
        return False
    if not guard.text:
        return True
    # A file that is written whole replaces all that it held.
    replaced = edit.removed if edit.is_partial else read_text(path)
    return any(edit.added.count(text) > replaced.count(text) for text in guard.text)


def _is_guarded_path(guard: Armed, path: str, project: Project) -> bool:
    from tiers.notes.globs import covers, covers_anywhere

    # The file may be in another worktree than the agent is, or be reached through a link.
    forms = {path, os.path.realpath(path)}
    names = [
        in_stored_case(root, form[len(root) + 1 :].replace(os.sep, "/"))
        for form in forms
        for root in project.checkouts()
        if is_within(form, root)
    ]
    for glob in guard.paths:
        if glob.startswith(("~", "/")) and any(
            covers(os.path.expanduser(glob), f[1:]) for f in forms
        ):
            return True
        if any(covers_anywhere(glob, name) for name in names):
            return True
    return False
