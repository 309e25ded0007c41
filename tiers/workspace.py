"""A project, opened: its settings, history and indexes.

An agent waits for `tiers search`, so what a search does not need is imported where it is used.
"""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tiers.index.conversation import ConversationIndex
from tiers.index.index import Index
from tiers.index.refresh import refresh
from tiers.index.sqlite_support import require_sqlite
from tiers.notes.kinds import Tier
from tiers.notes.scan import TIERS
from tiers.project import inbox
from tiers.project.paths import Project, user_history
from tiers.state.database import State, is_damage, open_state, set_aside
from tiers.state.refusals import naming_refusals
from tiers.system.errors import TiersError
from tiers.system.files import stamp_of

if TYPE_CHECKING:
    from tiers.index.embed import Embedder
    from tiers.notes.note import Note
    from tiers.project.settings import Settings
    from tiers.state.memories import Memory
    from tiers.state.outcomes import Tally
    from tiers.state.user_history import UserHistory


class Workspace:
    def __init__(self, project: Project, cleanup: ExitStack) -> None:
        self.project = project
        self.index = Index(project)
        self.is_rehearsal = False
        self._cleanup = cleanup
        cleanup.callback(self.index.close)

    @cached_property
    def settings(self) -> Settings:
        return self._loaded_settings[0]

    @cached_property
    def settings_warnings(self) -> list[tuple[str, str]]:
        return self._loaded_settings[1]

    @cached_property
    def _loaded_settings(self) -> tuple[Settings, list[tuple[str, str]]]:
        from tiers.project.settings import load_settings

        return load_settings(self.project)

    @cached_property
    def state(self) -> State:
        return self._cleanup.enter_context(closing(open_state(self.project)))

    @cached_property
    def conversation(self) -> ConversationIndex:
        return self._cleanup.enter_context(closing(ConversationIndex(self.project, self.state)))

    @cached_property
    def embedder(self) -> Embedder | None:
        if not self.settings.embed_model:
            return None
        from tiers.index.embed_model import open_embedder

        embedder = open_embedder(self.project, self.settings.embed_model)
        return embedder and self._cleanup.enter_context(closing(embedder))

    def rehearse(self) -> None:
        """From now on, work on a throwaway copy of the history."""
        self.state = self._cleanup.enter_context(closing(self.state.throwaway_copy()))
        self.is_rehearsal = True

    def refresh(self, *tiers: Tier) -> None:
        self.index.with_repair(refresh, *(tiers or TIERS))

    def notes(self, *tiers: Tier) -> list[Note]:
        from tiers.index import catalog

        def read(index: Index) -> list[Note]:
            refresh(index, *(tiers or TIERS))
            return catalog.all_notes(index, *tiers)

        return self.index.with_repair(read)

    def find(self, prefix: str) -> Note:
        from tiers.index import catalog

        self.refresh()
        return catalog.find_note(self.index, prefix)

    def live_or_retired(self, prefix: str) -> tuple[Note | None, str]:
        """Return a memory's note, if it still has one, and its whole id."""
        try:
            note = self.find(prefix)
        except TiersError:
            with _user_history() as history:
                elsewhere = history.memories.ids_starting(prefix)
            known = list({*self.state.memories.ids_starting(prefix), *elsewhere})
            if len(known) != 1:
                raise
            return None, known[0]
        return note, note.id

    def memory(self, note_id: str) -> Memory | None:
        """Return what is known of a memory. Of the user's, other projects may know better."""
        own = self.state.memories.get(note_id)
        if own and own.scope != "user":
            return own
        with _user_history() as history:
            common = history.memories.get(note_id)
        if own and common:
            said = max(own.said or "", common.said or "")
            return replace(own, said=said, text=common.text, fate=common.fate)
        return own or common

    def is_ours(self, note: Note) -> bool:
        """Whether Tiers wrote a note's text, and no person has changed it since."""
        known = self.memory(note.id)
        is_unchanged = not known or known.text == note.text or note.origin == "retraction"
        return bool(note.origin) and is_unchanged and not self.is_read_only(note)

    def is_read_only(self, note: Note) -> bool:
        from tiers.notes import serena

        if note.scope == "user" or not self._read_only_patterns:
            return False
        return serena.matches(self._read_only_patterns, serena.memory_name(self.project, note.path))

    @cached_property
    def _read_only_patterns(self) -> tuple[str, ...]:
        from tiers.notes import serena

        return serena.read_patterns(self.project).read_only

    def possibly_removed(self) -> list[Memory]:
        """Return what the user forgot or undid, and all that they could have deleted by hand."""
        own = [
            memory for memory in self.state.memories.possibly_removed() if memory.scope != "user"
        ]
        with _user_history() as history:
            return history.memories.possibly_removed() + own

    def tallies(self) -> defaultdict[str, Tally]:
        """Return how each lesson and guard has done, up to what hooks reported just now."""
        from tiers.state.outcomes import outcomes_in

        return self.state.outcomes.tallies(outcomes_in(inbox.read_all(self.project)))

    def warnings(self) -> list[tuple[str, str]]:
        from tiers.index import catalog

        self.refresh()
        return self.settings_warnings + catalog.file_warnings(self.index)


@contextmanager
def opened(project: Project, in_haste: bool = False) -> Iterator[Workspace]:
    """Open a project. Damage that shows only halfway through is cleared for the next run.

    A reader that is `in_haste` leaves out the checks that nothing on disk calls for.
    """
    try:
        with naming_refusals(), ExitStack() as cleanup:
            if not in_haste or not os.path.exists(project.index):
                require_sqlite()
            workspace = Workspace(project, cleanup)
            # Reading the settings refuses a store of a newer format.
            _ = in_haste or workspace.settings
            if project.initialised and not (in_haste and _is_repaired(workspace)):
                _repair(workspace, cleanup)
            yield workspace
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        _clear_damage(project)
        raise TiersError(
            f"A database in {project.state_folder} was damaged and has been replaced, and no "
            "memory was lost; run the command again."
        ) from None


def _is_repaired(workspace: Workspace) -> bool:
    is_cut_short = os.path.exists(workspace.project.state_file("staging"))
    return not is_cut_short and workspace.state.meta.get("repaired_at") == _user_history_stamp()


def _repair(workspace: Workspace, cleanup: ExitStack) -> None:
    from tiers.repair import repair

    state, stamp = workspace.state, _user_history_stamp()
    if repair(workspace.project, state):
        workspace.index.close()
        workspace.index = cleanup.enter_context(closing(Index(workspace.project)))
    if not state.is_read_only and state.meta.get("repaired_at") != stamp:
        with suppress(sqlite3.OperationalError):
            state.meta.set("repaired_at", stamp)


def _user_history_stamp() -> str:
    return " ".join(str(stamp_of(user_history(name))) for name in ("history.db", "history.db-wal"))


def _user_history() -> AbstractContextManager[UserHistory]:
    from tiers.state.user_history import opened_user_history

    return opened_user_history()


def _clear_damage(project: Project) -> None:
    from tiers.index.database import discard

    discard(project.index)
    discard(project.state_file("conversation", "index.db"))
    discard(project.state_file("vectors.db"))
    with closing(open_state(project)) as state:
        damage = state.damage()
    if damage:
        set_aside(project, damage)
