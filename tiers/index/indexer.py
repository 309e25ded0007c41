"""Bringing the index up to date with what changed on disk."""

from __future__ import annotations

import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict, replace

from tiers.index.index import Index, terms_table
from tiers.index.overrides import apply_overrides
from tiers.notes import serena
from tiers.notes.folders import place_of
from tiers.notes.globs import patterns_of
from tiers.notes.guard import Guard
from tiers.notes.kinds import Tier
from tiers.notes.note import Note, path_id
from tiers.notes.read import Unreadable, read_note
from tiers.notes.scan import TIERS, Listing, fingerprint, folder_stamps, note_stamps
from tiers.notes.sections import sections_of
from tiers.project.settings import Settings, load_settings
from tiers.state.annotations import Annotation, text_key
from tiers.state.database import State, open_state
from tiers.state.sql import transaction
from tiers.system.errors import TiersError
from tiers.system.files import modified, stamps
from tiers.text.synonyms import EVERYDAY, related_terms
from tiers.text.terms import joined_terms, terms

# File times tick coarsely, so a file saved this recently may change again under the same stamp.
SETTLING_SECONDS = 0.02
_BATCH = 400


@contextmanager
def writing(index: Index) -> Iterator[None]:
    """A change to the index. What is derived from it knows to start again by `generation`."""
    with transaction(index.db):
        yield
        index.put("generation", os.urandom(8))
    index.met_changes = True


def transaction_on(index: Index) -> AbstractContextManager[None]:
    """A change to what is derived from the notes, which starts no new generation."""
    return transaction(index.db)


def read_context(index: Index) -> None:
    """Copy in what hooks need beside the notes: settings, Serena's patterns, and rankings."""
    project = index.project
    watched = [*project.settings_files(), *serena.config_files(project)]
    # Removing a worktree, or dropping a stash, may take notes with it.
    git_folder = project.common_dir or project.state_folder
    watched += [os.path.join(git_folder, name) for name in ("worktrees", "logs/refs/stash")]
    context = stamps([*watched, project.state_file("rankings")])
    settings, _ = load_settings(project)
    ignored = serena.read_patterns(project).ignored
    with writing(index):
        if (index.get("ignored") or ()) != ignored:
            index.db.execute("UPDATE notes SET stamp = 0")
            for tier in TIERS:
                index.put(f"files:{tier}", None)
        _copy_state(index, settings)
        index.put("ignored", ignored)
        # Stemming these would be a tenth of the time of every prompt's hook.
        index.put("everyday", set(terms(EVERYDAY)))
        index.put("settings", asdict(settings))
        index.put("context", context)


def read_files(index: Index, tier: Tier, listings: list[Listing]) -> None:
    deadline = time.monotonic() + index.allowance
    found = note_stamps(listings)
    refused = [
        (os.path.join(listing.folder, name), cause)
        for listing in listings
        for name, cause in listing.refused.items()
    ]
    refused += [(ascii(path), "has a name that is not UTF-8") for path in found if _is_odd(path)]
    known = dict(index.db.execute("SELECT path, stamp FROM notes WHERE tier = ?", (tier,)))
    changed = [path for path in found if known.get(path) != found[path] and not _is_odd(path)]
    # An agent that cannot wait for all is given the user's own notes, and then the newest.
    own = tuple(listing.folder for listing in listings if listing.scope != "shared")
    changed.sort(key=lambda path: (path.startswith(own), found[path]), reverse=True)
    folders = folder_stamps(index.project, tier, listings)
    settled = not any(map(_is_fresh, folders))
    with writing(index):
        index.put(f"files:{tier}", None)
        index.put(f"refused:{tier}", refused)
        for path in known.keys() - found.keys():
            _drop(index, path, tier)
    ignored = index.get("ignored")
    for start in range(0, len(changed), _BATCH):
        with writing(index):
            # Oldest first, so that of two files with one id the original keeps it.
            for path in sorted(changed[start : start + _BATCH], key=found.__getitem__):
                is_fresh = _is_fresh(path)
                settled &= not is_fresh
                # One off, so that the file is read again next time.
                stamp = found[path] + is_fresh
                _drop(index, path, tier)
                _add(index, path, tier, stamp, ignored)
        if time.monotonic() > deadline and start + _BATCH < len(changed):
            index.behind, settled = True, False
            break
    with writing(index):
        apply_overrides(index)
        count = "SELECT count(*) FROM sections WHERE tier = ?"
        index.put(f"size:{tier}", index.db.execute(count, (tier,)).fetchone()[0])
        index.put(f"files:{tier}", (folders, fingerprint(listings)) if settled else None)


def _copy_state(index: Index, settings: Settings) -> None:
    """Copy what ranking needs from `state.db`, which hooks never open otherwise."""
    rows = []
    if index.project.initialised:
        with (
            suppress(sqlite3.OperationalError, TiersError),
            closing(open_state(index.project, index.patience)) as state,
        ):
            rows = list(_rankings(state, settings, index.project.worktree))
            if (version := state.meta.get("annotations")) != (index.get("annotations") or ""):
                _copy_annotations(index, state.annotations.by_text_key())
                index.put("annotations", version)
    index.db.execute("DELETE FROM rankings")
    index.db.executemany(
        "INSERT INTO rankings VALUES (:id, :strength, :stale, :helped, :hidden)", rows
    )


def _rankings(state: State, settings: Settings, worktree: str) -> Iterator[dict[str, object]]:
    strengths, stale = state.memories.strengths(), state.memories.stale_reasons(worktree)
    tallies = state.outcomes.tallies()
    for memory in {*strengths, *stale, *tallies}:
        tally = tallies[memory]
        yield {
            "id": memory,
            "strength": strengths.get(memory, 1.0),
            "stale": stale.get(memory, ""),
            "helped": tally.helped,
            "hidden": tally.version if tally.is_hidden(tally.version, settings) else "",
        }


def _copy_annotations(index: Index, annotations: dict[str, Annotation]) -> None:
    """Replace the annotations, and have the notes whose own have changed read again."""
    rows = {
        (key, " ".join(said.triggers), "\n".join(said.paths), said.importance, _stored(said.guard))
        for key, said in annotations.items()
    }
    changed = {row[0] for row in rows ^ set(index.db.execute("SELECT * FROM annotations"))}
    index.db.execute("DELETE FROM annotations")
    index.db.executemany("INSERT INTO annotations VALUES (?, ?, ?, ?, ?)", rows)
    index.db.execute(
        "UPDATE notes SET stamp = 0 WHERE row IN (SELECT note FROM sections "
        "WHERE text_key IN (SELECT value FROM json_each(?)))",
        (json.dumps(list(changed)),),
    )
    index.put("files:semantic", None)


def _is_odd(path: str) -> bool:
    return not path.isascii() and any("\ud800" <= char <= "\udfff" for char in path)


def _is_fresh(path: str) -> bool:
    return abs(time.time() - modified(path)) < SETTLING_SECONDS


def _drop(index: Index, path: str, tier: Tier) -> None:
    for (row,) in index.db.execute("SELECT row FROM notes WHERE path = ?", (path,)).fetchall():
        own = "SELECT row FROM sections WHERE note = ?"
        index.db.execute(f"DELETE FROM {terms_table(tier)} WHERE rowid IN ({own})", (row,))
        index.db.execute(f"DELETE FROM globs WHERE section IN ({own})", (row,))
        index.db.execute("DELETE FROM sections WHERE note = ?", (row,))
        index.db.execute("DELETE FROM guards WHERE note = ?", (row,))
        index.db.execute("DELETE FROM notes WHERE row = ?", (row,))


def _add(index: Index, path: str, tier: Tier, stamp: int, ignored: tuple[str, ...]) -> None:
    note, warnings = None, list[str]()
    if not (ignored and serena.matches(ignored, serena.memory_name(index.project, path))):
        try:
            note = read_note(index.project, path)
        except Unreadable as error:
            warnings.append(str(error))
    if note:
        if _is_taken(index, note.id):
            # A copy must not stand in for its original. With no stamp it is read again at every
            # change, and so gets the id if the original goes.
            note, stamp = replace(note, id=path_id(place_of(index.project, path))), 0
        warnings += note.warnings
    values = {"path": path, "tier": tier, "stamp": stamp, "warnings": "\n".join(warnings)}
    if note:
        data = json.dumps(vars(note), default=vars)
        values |= {"id": note.id, "data": data, "is_overriding": bool(note.overrides)}
    row = _insert(index, "notes", values)
    # A retraction has no sections, so nothing loads, recalls or finds it.
    if note and note.origin != "retraction":
        _add_sections(index, row, note)


def _is_taken(index: Index, note_id: str) -> bool:
    others = index.db.execute("SELECT path FROM notes WHERE id = ?", (note_id,)).fetchall()
    return any(os.path.exists(path) for (path,) in others)


def _add_sections(index: Index, row: int, note: Note) -> None:
    labels = " ".join([*note.tags, *note.paths, *note.symbols, "" if note.origin else note.title])
    evidence = " ".join([note.details.get("command", ""), note.details.get("error", "")])
    if note.guard and note.status == "active":
        _insert(index, "guards", {"note": row, "guard": _stored(note.guard), "text": note.text})
    placed = "SELECT 1 FROM places WHERE note = ?"
    if note.symbols and not index.db.execute(placed, (note.id,)).fetchone():
        index.has_unplaced = True
    for section in sections_of(note):
        key = text_key(section.text)
        beside = "SELECT triggers, paths, importance, guard FROM annotations WHERE key = ?"
        annotation = index.db.execute(beside, (key,)).fetchone()
        triggers, paths, importance, guard = annotation or ("", "", None, "")
        if guard and not note.guard and not note.on_request and note.status == "active":
            _insert(index, "guards", {"note": row, "guard": guard, "text": section.text})
        if note.on_request:
            paths = ""
        if note.has_importance or importance is None:
            importance = note.importance
        terms = joined_terms(f"{section.text} {labels} {evidence}")
        words = {
            "terms": terms,
            "related": f"{joined_terms(' '.join(note.related))} {related_terms(terms)}",
            "triggers": joined_terms(" ".join(note.triggers) or triggers),
        }
        values = {
            "note": row,
            "id": note.id,
            "tier": note.tier,
            "key": section.key,
            "text": section.text,
            "text_key": key,
            "agents": "\n".join(note.agents).lower(),
            "paths": "\n".join(note.paths) or paths,
            "is_scoped": bool(note.paths) or note.on_request or note.is_decision,
            "subject": subject_of(note, note.symbols),
            "day": note.updated,
            "pinned": note.pinned and not note.on_request,
            "importance": importance,
        }
        added = _insert(index, "sections", values | words)
        _insert(index, terms_table(note.tier), {"rowid": added, **words})
        for glob in note.paths or filter(None, paths.split("\n")):
            for pattern in patterns_of(glob):
                _insert(index, "globs", {"section": added, **_for_sqlite(pattern)})


def subject_of(note: Note, symbols: Sequence[str]) -> str:
    """Return how a decision is introduced to an agent, and for any other note, nothing."""
    if not note.is_decision or note.on_request:
        return ""
    subject = ", ".join((symbols or note.paths)[:3])
    kind = "history, not an order" if note.origin == "commit" else "decided"
    return f"{subject}: {kind}" if subject else kind


def _for_sqlite(pattern: str) -> dict[str, str]:
    """Return a pattern as GLOB takes it, and the plain text that it starts with."""
    start = re.split(r"[*?\[]", pattern)[0]
    return {"start": start, "pattern": re.sub(r"(?<!\[)\[!", "[^", pattern)}


def _stored(guard: Guard) -> str:
    if guard:
        return json.dumps(vars(guard))
    return ""


def _insert(index: Index, table: str, values: Mapping[str, object]) -> int:
    query = f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)})"
    return index.db.execute(query, values).lastrowid or 0
