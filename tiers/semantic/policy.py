"""The one place that decides whether a note may be retired, reworded or overridden."""

from __future__ import annotations

from enum import Enum

from tiers.language.meaning import claim_of, is_number
from tiers.language.relation import Relation, relate
from tiers.notes import serena
from tiers.notes.guard import Guard
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.semantic.operation import PEOPLE, Author
from tiers.workspace import Workspace


class Permission(Enum):
    """What an author may do to a note."""

    CHANGE = "its file may be rewritten or deleted"
    OVERRIDE = "its file stays, but it may stop loading for this user"
    KEEP = "it stays as it is, until a person says otherwise"


def decide(
    workspace: Workspace, note: Note, author: Author, successor: str = "", scope: Scope = "local"
) -> Permission:
    """Return what may be done to a note. `successor` is the text, of a `scope`, to replace it."""
    if author == "reviewer":
        is_expected = serena.memory_name(workspace.project, note.path) in serena.CONVENTIONAL
        is_fixed = workspace.is_read_only(note) or (is_expected and note.is_one_statement)
        # The user's own notes serve other projects too, which this review does not speak for.
        return Permission.OVERRIDE if is_fixed or note.scope == "user" else Permission.CHANGE
    if note.is_protected and author != "person" and not _only_corrects(note, successor):
        return Permission.KEEP
    if note.scope in ("local", scope) and "\n" not in note.text and workspace.is_ours(note):
        return Permission.CHANGE
    return Permission.OVERRIDE


def may_change(workspace: Workspace, note: Note, author: Author) -> bool:
    return decide(workspace, note, author) is Permission.CHANGE


def guard_with(note: Note, added: Guard, author: Author) -> Guard:
    """Return a note's guard with as much added as an author may add."""
    joined = note.guard.joined(added)
    if author in PEOPLE or not note.has_persons_guard:
        return joined
    # An addition to a strict guard would be strict, and any of these narrows what is stopped.
    old = note.guard
    is_narrowed = (
        joined.unless != old.unless
        or (bool(old.before) and (joined.needs, joined.needs_paths) != (old.needs, old.needs_paths))
        or bool(old.paths and joined.text and not old.text)
        or bool(old.text and joined.paths and not old.paths)
    )
    return old if old.is_strict or is_narrowed else joined


def keeps_guard(note: Note, successor: str) -> bool:
    """Whether a note's guard still fits the text that replaces it: that does not turn it round."""
    old, new = claim_of(note.text), claim_of(successor)
    if new.withdraws or (old.denied ^ new.denied) & old.words & new.words:
        return False
    stopped = claim_of(" ".join([*note.guard.commands, *note.guard.text])).words
    return not stopped & (new.words - new.denied - old.words)


def _only_corrects(note: Note, successor: str) -> bool:
    """Whether a text changes one value in a note, and so takes over its pin and guard intact."""
    if not successor or relate(note.text, successor) is not Relation.REPLACES:
        return False
    changed = claim_of(note.text).words ^ claim_of(successor).words
    return keeps_guard(note, successor) and (not note.pinned or all(map(is_number, changed)))
