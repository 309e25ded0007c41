"""Removing a text from everything that Tiers keeps, beyond undo."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from tiers.erase import erase
from tiers.notes.note import Note
from tiers.project.paths import LONG_WAIT, WORKER_LOCK, Project, require_project
from tiers.revision import Revision, revising
from tiers.state.memories import PURGED
from tiers.state.sql import PATIENCE
from tiers.state.user_history import opened_user_history
from tiers.system.errors import TiersError
from tiers.system.locks import Lock
from tiers.text.decode import decode
from tiers.text.prints import print_of
from tiers.workspace import Workspace, opened

_SHORTEST_TEXT, _SHORTEST_LINE = 4, 21
# Front matter that Tiers fills in itself. A word that is only there is not the user's.
_OUR_KEYS = re.compile(r"(?m)^(?:id|origin|created|updated|learned_guard):.*|^\w+:")
Pattern = re.Pattern[str]


def purge(
    project: Project, prefixes: Sequence[str], texts: Sequence[str], dry_run: bool
) -> list[str]:
    """Purge memories by id, and texts wherever they are. Returns the ids of the memories that went.

    Another memory that shares a purged one's words is left alone, unless `texts` names them. Other
    projects follow, as far as it concerns the user's notes.
    """
    if any(len(text.strip()) < _SHORTEST_TEXT for text in texts):
        raise TiersError(
            f"A text to purge needs at least {_SHORTEST_TEXT} characters; give more of it."
        )
    with Lock(project.state_file(WORKER_LOCK), LONG_WAIT), opened(project) as workspace:
        ids = [workspace.live_or_retired(prefix)[1] for prefix in prefixes]
        users_ids, users_words = _users_share(workspace, ids, texts)
        # The texts go from everywhere. A memory's own wordings go only from records and history.
        named = _pattern(texts)
        either = _pattern([*texts, *(t for name in ids for t in _wordings(workspace, name))])
        with revising(workspace, "purge", dry_run) as revision:
            for note in workspace.notes():
                pattern = either if note.status == "record" else named
                _purge_note(revision, note, pattern, note.id in ids)
        ids = list(dict.fromkeys([*ids, *revision.retired]))
        if dry_run:
            return ids
        spared = [note.id for note in workspace.notes() if note.status != "record" and not texts]
        workspace.close_caches()
        erase(workspace.state, revision.change, ids, partial(either.sub, PURGED), spared)
    if users_ids or users_words:
        _tell_other_projects(users_ids, users_words, named)
    return ids


def _wordings(workspace: Workspace, note_id: str) -> list[str]:
    note, _ = workspace.live_or_retired(note_id)
    memory = workspace.memory(note_id)
    found = [memory.text] if memory else []
    found += [source.quote for source in workspace.state.sources.of(note_id)]
    found += [note.text, note.quote, note.details.get("error", "")] if note else []
    lines = (line for text in found for line in text.split("\n"))
    found += [line for line in lines if len(line) >= _SHORTEST_LINE and line[0] != "#"]
    return [text for text in found if len(text) >= _SHORTEST_TEXT and text != PURGED]


def _pattern(texts: Sequence[str]) -> Pattern:
    # A copy may lack a final stop, or end in "…". In a name as short as `.env`, the stop counts.
    pairs = ((text.strip(), text.strip(" .…\n")) for text in texts if text != PURGED)
    words = {bare if len(bare) >= _SHORTEST_TEXT else whole for whole, bare in pairs} - {""}
    longest_first = sorted(words, key=len, reverse=True)
    choices = (r"\s+".join(map(re.escape, text.split())) for text in longest_first)
    return re.compile("|".join(choices) or "(?!)", re.I)


def _has(note: Note, file_text: str, pattern: Pattern) -> bool:
    """Whether a note has some words, as its file spells them or as they were read from it."""
    values = [note.text, note.quote, *note.triggers, *note.was, *map(str, note.details.values())]
    values += [*note.guard.commands, *note.guard.before, *note.guard.text, *note.guard.paths]
    values += [*note.tags, *note.paths]
    return bool(pattern.search(" ".join([_OUR_KEYS.sub("", file_text), *values])))


def _purge_note(revision: Revision, note: Note, pattern: Pattern, is_named: bool) -> None:
    if not (current := revision.get(note.id)):
        return
    decoded = decode(revision.bytes_of(current))
    # A file that Tiers wrote has the words in its name too, so it goes whole.
    is_single = note.origin and note.status != "record"
    if is_named or (is_single and _has(note, decoded.text, pattern)):
        revision.retire(current, "rejected", "purged")
    elif not is_single and pattern.search(decoded.text):
        with revision.naming(current):
            revision.rewrite(current, decoded.encode(pattern.sub(PURGED, decoded.text)))


def _users_share(
    workspace: Workspace, named: list[str], texts: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the ids and the wordings that a purge takes from the user's store, live or retired."""
    with opened_user_history() as history:
        held = {memory.id: memory.text for memory in history.memories.of_scope("user")}
    live = {note.id: note for note in workspace.notes() if note.scope == "user"}
    patterns = {text: _pattern([text]) for text in texts}
    ids, wordings = [], []
    for name in {*held, *live}:
        note, kept = live.get(name), held.get(name, "")
        found = [
            text
            for text, pattern in patterns.items()
            if pattern.search(kept) or (note and _has(note, "", pattern))
        ]
        wordings += found
        # A note written by hand only has the words blanked.
        if name in named or (found and (not note or note.origin)):
            ids.append(name)
            wordings += _wordings(workspace, name)
    return ids, wordings


def _tell_other_projects(ids: list[str], wordings: list[str], named: Pattern) -> None:
    with opened_user_history(for_writing=True) as history:
        history.purge(ids, sorted(set(map(print_of, wordings)) - {""}))
        history.scrub(partial(named.sub, PURGED))
        roots = history.projects()
    # Opening a project has it follow the purge. One that cannot be opened now does so later.
    for root in filter(os.path.isdir, roots):
        with suppress(TiersError, OSError, sqlite3.Error):
            project = require_project(root)
            with Lock(project.state_file(WORKER_LOCK), PATIENCE), opened(project):
                pass
