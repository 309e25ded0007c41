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
from tiers.state.database import State, open_state
from tiers.state.healing import healing, naming_refusals
from tiers.state.sql import PATIENCE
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
        self.is_rehearsal = False
        self._cleanup = cleanup

    @cached_property
    def index(self) -> Index:
        return self._cleanup.enter_context(closing(Index(self.project)))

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

    def close_caches(self) -> None:
        """Let go of the caches, so that they can be deleted. Their next use opens them again."""
        for name in ("index", "conversation", "embedder"):
            if cache := vars(self).pop(name, None):
                cache.close()

    def refresh(self, *tiers: Tier) -> None:
        """Bring the index up to date. If notes have gone by accident, they are restored first."""
        refresh(self.index, *(tiers or TIERS))
        if self.index.met_changes:
            if self.safeguard():
                refresh(self.index, *(tiers or TIERS))
            self.index.met_changes = False

    def safeguard(self) -> bool:
        """Restore lost notes and copy changed ones. Returns whether there was anything to say."""
        import logging

        from tiers.state.safekeeping import safeguard

        told = safeguard(self.project, PATIENCE)
        for line in told:
            logging.getLogger("tiers").warning(line)
        return bool(told)

    def notes(self, *tiers: Tier) -> list[Note]:
        from tiers.index import catalog

        self.refresh(*tiers)
        return catalog.all_notes(self.index, *tiers)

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
def opened(project: Project, only_to_search: bool = False) -> Iterator[Workspace]:
    """Open a project, and put right a change cut short, a purge made elsewhere, and lost notes.

    A search, which an agent waits for, leaves out the checks that nothing on disk calls for.
    """
    with naming_refusals(), healing(project), ExitStack() as cleanup:
        if not only_to_search or not os.path.exists(project.index):
            require_sqlite()
        workspace = Workspace(project, cleanup)
        # Reading the settings refuses a store of a newer format.
        _ = only_to_search or workspace.settings
        if project.initialised and not (only_to_search and _is_repaired(workspace)):
            _repair(workspace)
        yield workspace


def _is_repaired(workspace: Workspace) -> bool:
    is_cut_short = os.path.exists(workspace.project.state_file("staging"))
    return not is_cut_short and workspace.state.meta.get("repaired_at") == _user_history_stamp()


def _repair(workspace: Workspace) -> None:
    from tiers.erase import follow_user_history
    from tiers.project.stray_notes import collect_stray_notes
    from tiers.state.journal import recover

    state, stamp = workspace.state, _user_history_stamp()
    recover(workspace.project, state)
    if os.path.isdir(workspace.project.former_store):
        collect_stray_notes(workspace.project)
    workspace.safeguard()
    follow_user_history(workspace.project, state)
    if not state.is_read_only and state.meta.get("repaired_at") != stamp:
        with suppress(sqlite3.OperationalError):
            state.meta.set("repaired_at", stamp)


def _user_history_stamp() -> str:
    return " ".join(str(stamp_of(user_history(name))) for name in ("history.db", "history.db-wal"))


def _user_history() -> AbstractContextManager[UserHistory]:
    from tiers.state.user_history import opened_user_history

    return opened_user_history()
