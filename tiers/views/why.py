"""Memories as callers see them, and the provenance of each."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from tiers.code.changes import listed
from tiers.index.knowledge import sections_covering
from tiers.index.places import place_decisions
from tiers.notes.note import Note
from tiers.project.paths import Project
from tiers.review.unmerged import on_other_branches
from tiers.state.changes import Entry
from tiers.state.outcomes import Tally
from tiers.state.sources import Source, count_mentions, count_sessions
from tiers.system.processes import git
from tiers.text.clean import clean
from tiers.transient.themes import saved_themes, sessions_since_applied
from tiers.views.guards import GuardRecord, guard_records, repeated_rules
from tiers.workspace import Workspace


@dataclass(frozen=True)
class Sharer:
    name: str
    day: str
    commit: str


@dataclass(frozen=True)
class Recurrence:
    """Of the `sessions` since a theme's change was `applied`, it came up `again` in some."""

    target: str
    applied: str
    before: int
    again: int
    sessions: int


@dataclass(frozen=True)
class Provenance:
    """Where a memory came from, and what has become of it.

    `fate` is `live`, or how it ended. `earlier` are the texts that it took the place of.
    """

    id: str
    text: str
    fate: str
    note: Note | None
    successor: str | None
    earlier: list[tuple[str, str]]
    strength: float
    stale: str
    sources: list[Source]
    changes: list[Entry]
    tally: Tally
    is_hidden: bool
    is_dropped: bool
    shared_by: Sharer | None
    guard: GuardRecord | None
    repeated: int
    recurrence: Recurrence | None

    def described(self) -> dict[str, Any]:
        own = "id text fate successor strength stale changes guard repeated shared_by".split()
        own.append("recurrence")
        return {
            **fields_of(self, *own),
            "replaced": [{"id": name, "text": text} for name, text in self.earlier],
            "sources": list(map(_cited, self.sources)),
            "tally": fields_of(self.tally, "shown", "helped", "failed")
            | {"hidden": self.is_hidden},
        }


def fields_of(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def described(note: Note, sources: list[Source], loads: bool) -> dict[str, Any]:
    """The JSON form of a memory, which scripts rely on: fields may be added, but never changed."""
    own = "id tier status scope title text path tags importance pinned created updated".split()
    own += ["paths", "symbols"]
    return {
        **fields_of(note, *own),
        "kind": "decision" if note.is_decision else None,
        "loads": loads,
        "mentions": count_mentions(sources),
        "sources": list(map(_cited, sources)),
    }


def _cited(source: Source) -> dict[str, Any]:
    return fields_of(source, *"session transcript uuid line tool_use_id commit quote at".split())


def notes_about(workspace: Workspace, path: str) -> list[tuple[Note, list[Source]]]:
    """Return the notes that come with a file, or with the files in a folder, decisions first."""
    index, project = workspace.index, workspace.project
    place_decisions(index, is_forced=True)
    names = [project.name_of(path)]
    if os.path.isdir(path):
        names = listed(project.root, "--literal-pathspecs", "ls-files", "-z", "--", *names)
    ids = dict.fromkeys(section.id for name in names for section in sections_covering(index, name))
    notes = sorted(map(workspace.find, ids), key=lambda n: (not n.is_decision, n.created))
    return [(note, workspace.state.sources.of(note.id)) for note in notes]


def most_repeated(workspace: Workspace, ids: set[str]) -> list[tuple[Note, int]]:
    """Those of some memories that are live, each with the sessions that it was said in."""
    sources = workspace.state.sources.by_memory()
    notes = [note for note in workspace.notes("semantic", "reflexion") if note.id in ids]
    counted = [(note, count_sessions(sources[note.id])) for note in notes]
    return sorted(counted, key=lambda pair: (-pair[1], -pair[0].importance))


def provenance_of(workspace: Workspace, prefix: str) -> Provenance:
    """The provenance of a memory, live or retired."""
    state = workspace.state
    note, note_id = workspace.live_or_retired(prefix)
    memory = state.memories.get(note_id)
    tally = workspace.tallies()[note_id]
    if note:
        text, fate, successor = note.text, "live", None
    else:
        assert memory
        text, successor = memory.text, memory.successor
        is_away = note_id in on_other_branches(workspace)
        fate = memory.fate or ("on another branch" if is_away else "deleted by hand")
    changes = state.changes.entries(200, note_id)[::-1]
    is_lesson = bool(memory and memory.tier == "reflexion")
    is_workers = any(change.actor in ("worker", "reflect") for change in changes[-1:])
    return Provenance(
        id=note_id,
        text=text,
        fate=fate,
        note=note,
        successor=successor,
        earlier=[(old.id, old.text) for old in reversed(state.memories.ancestors(note_id))],
        strength=memory.strength if memory else 1.0,
        stale=state.memories.stale_reasons(workspace.project.worktree).get(note_id, ""),
        sources=state.sources.of(note_id),
        changes=changes,
        tally=tally,
        shared_by=_sharer_of(workspace.project, note) if note else None,
        is_hidden=bool(note and tally.is_hidden(note.version, workspace.settings)),
        is_dropped=is_lesson and fate == "superseded" and not successor and is_workers,
        guard=next((g for g in guard_records(workspace) if g.id == note_id), None),
        repeated=sum(rule.times for rule in repeated_rules(workspace) if rule.id == note_id),
        recurrence=_recurrence(workspace, note) if note else None,
    )


def _recurrence(workspace: Workspace, note: Note) -> Recurrence | None:
    """Return how a theme has fared, given its record or the knowledge that it became."""
    names = (note.id, note.details.get("key"))
    theme = next((t for t in saved_themes(workspace) if t.id in names and t.applied), None)
    if not theme:
        return None
    before = sum(source.at <= theme.applied for source in theme.sources)
    return Recurrence(
        theme.target, theme.applied, before, *sessions_since_applied(workspace, theme)
    )


def _sharer_of(project: Project, note: Note) -> Sharer | None:
    """Return the author of the commit that added a shared note, if this clone has that commit."""
    if note.scope != "shared":
        return None
    layout = "--format=%x00%P%x00%aN%x00%as%x00%h%x00"
    log = ("log", "--follow", "--no-show-signature", "--name-status", layout, "--", note.path)
    fields = (git(project.root, "--literal-pathspecs", *log) or "").split("\0")[1:]
    for start in range(0, len(fields) - 4, 5):
        parents, name, day, commit, status = fields[start : start + 5]
        # Short notes are so alike that git may take a new one for a copy.
        if status.strip().startswith(("A", "C")):
            # A shallow clone's oldest commit seems to have added everything.
            if (
                not parents
                and git(project.root, "rev-parse", "--is-shallow-repository") == "true\n"
            ):
                return None
            return Sharer(name=clean(name), day=day, commit=commit)
    return None
