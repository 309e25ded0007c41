"""The guards that a tool call meets, and the reason that its agent is given. On the hook path."""

from __future__ import annotations

import os

from tiers.guards.armed import Armed
from tiers.guards.matching import may_run, runs
from tiers.hosts.hook_events import PAUSED, Edit
from tiers.project.paths import Project
from tiers.system.files import is_within, read_text

_OPENING = f"{PAUSED} on purpose; nothing is broken. The project's memory says:"
_INSTEAD = (
    "Do as that says instead. If this call is right all the same, or the user asked for it, "
    "send it again unchanged and it will run."
)
_DUE = "Do that first if it is not done. Then send this call again unchanged and it will run."
_STRICT = (
    "The user made this guard strict, so sending the call again will not run it. Do as it says "
    "instead, or ask the user."
)
_MOST_SHOWN = 5


class Hit:
    """A guard that a call meets. It `is_reminder` if the call is fine once a step is done."""

    def __init__(self, guard: Armed, *, is_reminder: bool = False) -> None:
        self.guard = guard
        self.is_reminder = is_reminder


def hits_for_command(guards: list[Armed], line: str) -> list[Hit]:
    likely = [guard for guard in guards if may_run(line, [*guard.commands, *guard.before])]
    if not likely:
        return []
    from tiers.text.shell_line import commands_in

    commands, hits = commands_in(line), []
    for guard in likely:
        met = [c for c in commands if any(runs(c, words, guard.unless) for words in guard.commands)]
        if guard.is_learned:
            # A line that throws a command's errors away is ready for it to fail.
            met = [command for command in met if not command.hides_errors]
        if met:
            hits.append(Hit(guard))
        elif any(runs(c, words, guard.unless) for c in commands for words in guard.before):
            hits.append(Hit(guard, is_reminder=True))
    return hits


def hits_for_edits(guards: list[Armed], edits: list[Edit], project: Project, cwd: str) -> list[Hit]:
    watching = (guard for guard in guards if guard.paths or guard.text)
    return [Hit(g) for g in watching if any(_meets(g, edit, project, cwd) for edit in edits)]


def reason(hits: list[Hit]) -> str:
    from tiers.semantic.render import entry

    closing = _INSTEAD
    if any(hit.guard.is_strict for hit in hits):
        closing = _STRICT
    elif all(hit.is_reminder for hit in hits):
        closing = _DUE
    notes = dict.fromkeys(entry(hit.guard.id, hit.guard.note, []) for hit in hits)
    return "\n".join([_OPENING, *list(notes)[:_MOST_SHOWN], closing])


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
    from tiers.notes.globs import covers

    # The file may be in another worktree than the agent is, or be reached through a link.
    forms = {path, os.path.realpath(path)}
    names = [
        form[len(root) + 1 :].replace(os.sep, "/")
        for form in forms
        for root in project.checkouts()
        if is_within(form, root)
    ]
    for glob in guard.paths:
        if glob.startswith(("~", "/")) and any(
            covers(os.path.expanduser(glob), f[1:]) for f in forms
        ):
            return True
        # As in .gitignore, a bare name matches in any folder.
        globs = [glob] if "/" in glob else [glob, f"*/{glob}"]
        if any(covers(each, name) for each in globs for name in names):
            return True
    return False
