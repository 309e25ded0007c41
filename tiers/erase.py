"""Erasing text from all that a project keeps beside its notes, beyond undo.

A purge, a scrub of secrets and a purge made in another project differ only in which words go.
"""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from functools import partial
from pathlib import Path

from tiers.notes.read import Unreadable, read_bytes, read_note
from tiers.notes.scan import every_note
from tiers.project.caches import drop_caches
from tiers.project.handover import drop_requests
from tiers.project.paths import Project, user_history
from tiers.state.database import State
from tiers.state.erasure import Scrub
from tiers.state.journal import Change, journalled
from tiers.state.memories import PURGED
from tiers.state.spares import drop_copies
from tiers.state.user_history import Purge, opened_user_history
from tiers.system.files import read_text, remove, write_text
from tiers.text.decode import decode
from tiers.text.digests import digest
from tiers.text.prints import Prints, print_of

_FOLLOWED = "user_purge:"
_LOGS = ("errors.log", "notices*", "health/*.error", "inbox/*")


def erase(state: State, change: Change, ids: list[str], scrub: Scrub, spared: list[str]) -> None:
    """Follow a change that took words out of the notes, in every other place.

    Memories with the `ids` are blanked. The history of those that are `spared` is left as it is.
    """

    def has_text(text: str) -> bool:
        return scrub(text) != text

    project = change.project
    state.erasure.erase(ids, scrub, spared, change.id)
    drop_copies(project, has_text)
    drop_requests(project, has_text)
    # Notices quote the starts of notes, and the others cannot be searched.
    for path in (project.state_file("notices"), *unsearchable_files(project)):
        remove(str(path))
    for path in log_files(project):
        if has_text(text := read_text(str(path))):
            write_text(str(path), scrub(text))
    drop_caches(project)


def log_files(project: Project) -> list[Path]:
    return [path for pattern in _LOGS for path in Path(project.state_folder).glob(pattern)]


def unsearchable_files(project: Project) -> list[Path]:
    own, users = Path(project.state_folder), Path(user_history(""))
    return [*own.glob("report.html"), *own.glob("*.damaged*"), *users.glob("*.damaged*")]


def follow_user_history(project: Project, state: State) -> None:
    """Join the user's history, and erase what other projects have purged from the user's store.

    Where nothing can be written, it is tried again next time.
    """
    with suppress(OSError, sqlite3.OperationalError):
        if state.meta.get("enrolled") != ascii(project.main):
            _enrol(project, state)
        with opened_user_history() as history:
            # What is read again after the history was lost is blanked as it is read.
            recent = (p for p in history.purges() if p.at >= state.meta.get("lost_at"))
            purges = [p for p in recent if not state.meta.get(_FOLLOWED + p.key)]
        if purges:
            _follow(project, state, purges)


def _enrol(project: Project, state: State) -> None:
    """Hand over what this project alone knew of the user's notes, as all did in 1.0.0."""
    with opened_user_history(for_writing=True) as history:
        history.publish(state.memories.of_scope("user"), is_news=False)
        history.enrol(project)
    state.meta.set("enrolled", ascii(project.main))


def _follow(project: Project, state: State, purges: list[Purge]) -> None:
    ids = [memory for purge in purges for memory in purge.memories]
    # The user may have put it in other words here.
    quotes = {source.quote for memory in ids for source in state.sources.of(memory)} - {PURGED}
    prints = Prints([*(p for purge in purges for p in purge.prints), *map(print_of, quotes)])
    with journalled(project, state, "purge") as change:
        spared = _blank_records(change, prints)
    erase(state, change, ids, partial(prints.blank, PURGED), spared)
    for purge in purges:
        state.meta.set(_FOLLOWED + purge.key, 1)


def _blank_records(change: Change, prints: Prints) -> list[str]:
    """Blank the words in records, and return the ids of the other notes, which are left alone."""
    project, others = change.project, []
    for path in every_note(project):
        with suppress(Unreadable):
            note = read_note(project, path)
            if note and note.status != "record":
                others.append(note.id)
            elif note and prints.are_in((old := decode(data := read_bytes(path))).text):
                change.write(path, old.encode(prints.blank(PURGED, old.text)), digest(data), True)
    return others
