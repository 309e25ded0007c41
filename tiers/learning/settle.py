"""Acting on a model's review of notes, as far as Tiers may without asking."""

from __future__ import annotations

from tiers.index.overrides import closest_statement
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.displace import Statement, protected_among
from tiers.semantic.operation import RETRACTION
from tiers.semantic.policy import may_change
from tiers.semantic.update import Updater
from tiers.state.annotations import Annotation


def drop_unconfirmed_candidates(revision: Revision) -> None:
    """Remove what the word rules set aside, where a model read the same turn and kept nothing."""
    for note in filter(None, map(revision.get, revision.state.drafts.read_by_model())):
        if note.status == "candidate" and may_change(revision.workspace, note, "model"):
            revision.retire(note, "pruned", "pruned")


def settle(revision: Revision, note: Note, annotation: Annotation) -> None:
    workspace = revision.workspace
    if annotation.is_lasting:
        revision.state.drafts.confirm(note.id)
    if note.scope != "local" or not workspace.is_ours(note):
        return
    if note.conflicts:
        note = revision.set_fields(note, {"conflicts": None})
        revision.log(note, "settled")
    other = revision.get(annotation.other)
    if not other or annotation.relation == "none":
        return
    if note.reach != other.reach or other.id in note.overrides:
        return
    is_spare = may_change(workspace, note, "model") and not note.guard and not note.overrides
    if annotation.relation == "repeats":
        if is_spare:
            revision.absorb(other, note)
        return
    outdated = [Statement(other, closest_statement(other, note.text))]
    is_retraction = annotation.relation == "retracts" and is_spare
    # What is left here, `optimize` asks about, from the annotation.
    if protected_among(revision, outdated, "model", "" if is_retraction else note.text):
        return
    if is_retraction:
        note = revision.set_fields(note, {"origin": RETRACTION})
    Updater(revision).put_in_place_of(note, outdated, "model")
