"""What accepting a proposal does, as data, and the one function that does it."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from datetime import date

from tiers import hosts
from tiers.notes.compose import append_text, patch_text
from tiers.notes.guard import Guard
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.displace import Statement, drop_statement
from tiers.semantic.moves import moved_to
from tiers.semantic.operation import RETRACTION
from tiers.semantic.update import Updater
from tiers.session.locate import installed_hosts
from tiers.state.sources import command_source
from tiers.system.clock import now
from tiers.text.digests import digest
from tiers.transient.themes import KNOWLEDGE, Theme, save_theme
from tiers.workspace import Workspace


@dataclass(frozen=True)
class Move:
    """Give a note a wider scope."""

    note: Note
    scope: Scope


@dataclass(frozen=True)
class ShareAll:
    notes: list[Note]


@dataclass(frozen=True)
class Load:
    """Make a candidate knowledge."""

    note: Note


@dataclass(frozen=True)
class Disarm:
    """Take the guard off a note."""

    note: Note


@dataclass(frozen=True)
class Mend:
    """Put the text in a statement's place. With no other text, the statement goes."""

    note: Note
    statement: str


class Retire(Mend):
    """Take away something that agents are told, unless the person rewords it."""


@dataclass(frozen=True)
class Supersede:
    """Retire a statement in favour of a newer note."""

    note: Note
    statement: str
    newer: Note
    is_retraction: bool


@dataclass(frozen=True)
class Merge:
    """Retire a note in favour of one that says the same."""

    note: Note
    keeper: Note


@dataclass(frozen=True)
class Enforce:
    """Add a local note that guards a line of an instruction file."""

    file: str
    line: str
    guard: Guard


@dataclass(frozen=True)
class Prevent:
    """Add a shared rule. `key` names the lesson or check that it came from."""

    key: str


@dataclass(frozen=True)
class EditFile:
    """Put the text in a statement's place in a file outside the store, or else add it."""

    path: str
    statement: str = ""


@dataclass(frozen=True)
class Improve:
    """Make a theme's change, and keep a record by which to tell whether it still recurs."""

    theme: Theme


_OnNote = Move | Load | Disarm | Mend | Merge
Effect = _OnNote | ShareAll | Supersede | Enforce | Prevent | EditFile | Improve


def apply(revision: Revision, effect: Effect, text: str) -> None:
    """Carry out an effect with the proposal's text, which the person may have reworded."""
    match effect:
        case EditFile():
            _edit_file(revision, effect, text)
        case Improve(theme):
            _improve(revision, theme, text)
        case ShareAll(notes):
            for own in notes:
                apply(revision, Move(own, "shared"), "")
        case Supersede():
            _supersede(revision, effect)
        case Enforce(file, line, guard):
            fields = {"enforces": file, "line": line if text != line else None}
            folder = revision.project.folder("knowledge", "local")
            added = revision.create(
                folder, line, fields | guard.front_matter(), text, "added", None
            )
            revision.change.record(added.id, "guarded", str(guard))
        case Prevent(key):
            header = {"created": date.today(), "origin": "prevention", "key": key}
            folder = revision.project.folder("knowledge", "shared")
            revision.create(folder, text, header, text, "learned", command_source(text))
        case _:
            # An earlier decision of the same review may have changed the note, or retired it.
            if note := revision.get(effect.note.id):
                _change_note(revision, note, effect, text)


def reworded(revision: Revision, note: Note, text: str) -> Note:
    if text and text != note.text:
        return revision.replace_text(note, note.text, text)
    return note


def _change_note(revision: Revision, note: Note, effect: _OnNote, text: str) -> None:
    match effect:
        case Move(_, scope):
            moved_to(revision, reworded(revision, note, text), scope)
        case Load():
            # The proposal names no other note, so accepting it is no leave to weaken one.
            Updater(revision).promote(reworded(revision, note, text), "model", {})
        case Disarm():
            revision.set_fields(note, Guard().front_matter())
            revision.change.record(note.id, "disarmed", str(note.guard))
        case Mend(_, statement) if text and text != statement:
            revision.log(revision.replace_text(note, statement, text), "edited")
        case Mend(_, statement):
            drop_statement(revision, Statement(note, statement), "superseded", "retired")
        case Merge():
            if keeper := revision.get(effect.keeper.id):
                revision.absorb(keeper, note)


def _supersede(revision: Revision, effect: Supersede) -> None:
    """Drop the older statement, and clear the newer note's links to it."""
    newer, updater = revision.get(effect.newer.id), Updater(revision)
    if newer and newer.status == "candidate":
        updater.promote(newer, "reviewer", {})
    elif newer:
        if newer.origin and not revision.workspace.is_read_only(newer):
            others = [name for name in newer.conflicts if name != effect.note.id]
            fields: dict[str, object] = {"conflicts": others or None}
            if effect.is_retraction:
                fields["origin"] = RETRACTION
            newer = revision.set_fields(newer, fields)
        updater.put_in_place_of(newer, [Statement(effect.note, effect.statement)], "reviewer")


def command_files(workspace: Workspace, theme: Theme, text: str) -> dict[str, str]:
    """Return the text of each file that gives the user's hosts a theme's slash command."""
    found: dict[str, str] = {}
    for host in installed_hosts(workspace.state) or [hosts.DEFAULT]:
        found |= hosts.setup(host).command_files(workspace.project.root, theme.target[1:], text)
    return found


def _improve(revision: Revision, theme: Theme, text: str) -> None:
    project = revision.project
    if theme.is_command:
        for path, content in command_files(revision.workspace, theme, text).items():
            revision.change.write(path, content.encode(), "")
            revision.change.record("", "added", project.shown(path))
    elif theme.target == KNOWLEDGE:
        apply(revision, Prevent(theme.id), text)
    else:
        _edit_file(revision, EditFile(os.path.join(project.root, theme.target), theme.old), text)
    save_theme(revision, replace(theme, text=text, applied=now()))


def _edit_file(revision: Revision, effect: EditFile, text: str) -> None:
    before = revision.change.read(effect.path) or b""
    if effect.statement:
        after = patch_text(before, effect.statement, text)
    else:
        after = append_text(before, f"- {text}")
    revision.change.write(effect.path, after, digest(before))
    revision.change.record("", "edited", revision.project.shown(effect.path))
