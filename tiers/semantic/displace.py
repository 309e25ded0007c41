"""Putting older statements aside for a newer one, as far as the policy allows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tiers.index.overrides import named_statements, overridden_by
from tiers.language.relation import says_the_same
from tiers.notes.kinds import Fate, Verb
from tiers.notes.note import Note
from tiers.notes.values import DEFAULT_IMPORTANCE
from tiers.revision import Revision
from tiers.semantic.operation import PEOPLE, Author
from tiers.semantic.policy import Permission, decide, guard_with, keeps_guard


@dataclass(frozen=True)
class Statement:
    """One of the things that a note says."""

    note: Note
    text: str


@dataclass
class Displaced:
    """What was put aside.

    `replaced` are gone. `overridden` stay in their files, and a newer note must name them.
    """

    replaced: list[Note] = field(default_factory=list)
    overridden: list[Statement] = field(default_factory=list)


def protected_among(
    revision: Revision, outdated: Sequence[Statement], author: Author, successor: str
) -> list[Note]:
    """Return the loaded notes that an author may not put aside for a text."""
    notes = (old.note for old in outdated if old.note.status == "active")
    return [n for n in notes if decide(revision.workspace, n, author, successor) is Permission.KEEP]


def displace(
    revision: Revision, outdated: Sequence[Statement], author: Author, newer: Note | None
) -> Displaced:
    """Retire or override statements in favour of a note, or with none, take them back."""
    done = Displaced()
    text, scope = (newer.text, newer.scope) if newer else ("", "local")
    for old in outdated:
        if not (note := revision.get(old.note.id)):
            continue
        permission = decide(revision.workspace, note, author, text, scope)
        if permission is Permission.KEEP:
            continue
        if permission is Permission.OVERRIDE and note.status != "active":
            continue
        if newer:
            newer = _inherit(revision, note, revision.get(newer.id) or newer, author)
        if permission is Permission.OVERRIDE:
            done.overridden.append(old)
            continue
        if newer:
            done.overridden += _still_overridden(revision, note, newer)
        fate: Literal["superseded", "retracted"] = "superseded" if newer else "retracted"
        drop_statement(revision, old, fate, "retired" if author == "reviewer" else fate, newer)
        done.replaced.append(note)
    return done


def drop_statement(
    revision: Revision, old: Statement, fate: Fate, verb: Verb, newer: Note | None = None
) -> None:
    """Take one statement out of a note, and the note with it if it says nothing else."""
    note = revision.get(old.note.id)
    if note and (note.is_one_statement or old.text == note.text):
        revision.retire(note, fate, verb, newer)
    elif note and old.text in note.statements:
        revision.replace_text(note, old.text, "")
        revision.change.record(note.id, "removed", old.text)


def named_by(revision: Revision, newer: Note) -> list[Statement]:
    """Return what a note overrides, or as a candidate would."""
    older = filter(None, map(revision.get, newer.overrides))
    return [Statement(note, text) for note in older for text in named_statements(newer, note)]


def links_to(statements: Sequence[Statement], is_in_force: bool = True) -> dict[str, object]:
    """Return the front matter that names some statements as overridden."""
    is_protected = is_in_force and any(old.note.is_protected for old in statements)
    return {
        "overrides": list(dict.fromkeys(old.note.id for old in statements)) or None,
        "was": list(dict.fromkeys(" ".join(old.text.split()) for old in statements)) or None,
        "overrides_protected": is_protected or None,
    }


def overridden_because_of(revision: Revision, newer: Note) -> list[Statement]:
    older = filter(None, map(revision.get, newer.overrides))
    return [Statement(note, text) for note in older for text in overridden_by(newer, note)]


def _still_overridden(revision: Revision, retired: Note, newer: Note) -> list[Statement]:
    """Return what must not load again just because the note that overrode it is replaced."""
    return [
        old
        for old in overridden_because_of(revision, retired)
        if old.note.id != newer.id and not says_the_same(old.text, newer.text)
    ]


def _inherit(revision: Revision, old: Note, newer: Note, author: Author) -> Note:
    """Give a correction the pin, guard and reach of the note that it corrects."""
    if not old.is_one_statement or not revision.workspace.is_ours(newer):
        return newer
    if newer.scope == "shared" and author not in PEOPLE:
        return newer
    kept: dict[str, object] = {
        name: getattr(old, name)
        for name in ("pinned", "tags", "agents", "paths", "symbols")
        if getattr(old, name) and not getattr(newer, name)
    }
    if old.importance != DEFAULT_IMPORTANCE and not newer.has_importance:
        kept["importance"] = old.importance
    if old.guard and keeps_guard(old, newer.text):
        is_learned = not (old.has_persons_guard or newer.has_persons_guard)
        kept |= guard_with(old, newer.guard, author).front_matter(is_learned)
    elif old.guard and old.status == "active":
        revision.change.record(old.id, "disarmed", str(old.guard))
        revision.notices.append(f"The guard on {old.guard} went with the old wording.")
    return revision.set_fields(newer, kept) if kept else newer
