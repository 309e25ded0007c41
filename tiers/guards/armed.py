"""The guards in force, kept in one small file so that a tool call need not open the index.

On the hook path.
"""

from __future__ import annotations

import marshal
import os

from tiers.project.paths import Project
from tiers.system.files import is_current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tiers.notes.kinds import Tier

GUARDING_TIERS: tuple[Tier, ...] = ("semantic", "reflexion")


class Armed:
    """A guard, with its commands split into words, and the note to give as its reason.

    Each command is there in all its spellings, and so is each of its `needs`. A step is owed only
    for changes within `scope`, if it has one. A command with all the words of a `spared` list is
    what the note advises. It `is_learned` if Tiers made it from failures, and so may disarm it.
    """

    def __init__(
        self,
        *,
        id: str,
        note: str,
        agents: str = "",
        commands: Sequence[list[str]] = (),
        before: Sequence[list[str]] = (),
        unless: tuple[str, ...] = (),
        paths: tuple[str, ...] = (),
        text: tuple[str, ...] = (),
        spared: Sequence[list[str]] = (),
        needs: dict[str, list[list[str]]] | None = None,
        needs_paths: tuple[str, ...] = (),
        scope: tuple[str, ...] = (),
        is_strict: bool = False,
        is_learned: bool = False,
    ) -> None:
        self.id = id
        self.note = note
        self.agents = agents
        self.commands = commands
        self.before = before
        self.unless = unless
        self.paths = paths
        self.text = text
        self.spared = spared
        self.needs = needs or {}
        self.needs_paths = needs_paths
        self.scope = scope
        self.is_strict = is_strict
        self.is_learned = is_learned


class Watch:
    """What a call is checked against: the guards, and the `files` in which notes have symbols.

    The files are one text, with a line break around each, which loads quickly at any size.
    """

    def __init__(self, guards: list[Armed], files: str) -> None:
        self.guards = guards
        self.files = files


def saved_watch(project: Project) -> Watch | None:
    """Return it as last saved, or None if the guards' notes or any folder have changed."""
    try:
        with open(guards_file(project), "rb") as file:
            watched, guards, files = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return None
    if project.settings_files()[0] not in watched or not is_current(watched):
        return None
    return Watch([Armed(**fields) for fields in guards], files)


def guards_file(project: Project) -> str:
    return f"{os.path.splitext(project.index)[0]}.guards"
