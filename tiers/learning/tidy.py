"""A model keeping memory tidy: adding to a memory, merging two, and doubting or moving one.

What is not done is recorded with its reason, which the next brief shows.
"""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import date

from tiers.code.places import files_of
from tiers.index.overrides import closest_statement
from tiers.language.meaning import claim_of
from tiers.language.negation import turns_round
from tiers.learning.replies import Tidying
from tiers.learning.trust import LONGEST_TEXT, judge, unfounded
from tiers.notes.compose import patch_text
from tiers.notes.folders import candidates_folder
from tiers.notes.kinds import Verb
from tiers.notes.note import Note
from tiers.notes.values import CRITICAL_IMPORTANCE
from tiers.redaction.redact import safe_text
from tiers.revision import Revision
from tiers.semantic.displace import Statement, links_to, overridden_because_of
from tiers.semantic.notices import decline
from tiers.semantic.operation import INFERRED, RETRACTION, STATED, Operation, decision_fields
from tiers.semantic.policy import may_change
from tiers.semantic.update import Updater
from tiers.state.sources import count_sessions
from tiers.text.width import shorten

# The share of a memory's words that a fuller or merged wording must keep.
_KEPT = 0.6


def extend(updater: Updater, operation: Operation, note: Note) -> Note:
    """Give a note the fuller wording that came with a repeat of it."""
    revision, text = updater.revision, operation.text
    if text in (note.text, " ".join(operation.source.quote.split())) or note.origin == INFERRED:
        return note
    fuller = judge(revision.state, replace(operation, op="UPDATE"), note)
    is_repeated = count_sessions(list(fuller.sources)) >= revision.settings.promote_mentions
    if reason := _dropped(closest_statement(note, text), text):
        decline(revision, note, f"the new wording {reason}")
    elif fuller.origin == INFERRED or not fuller.target:
        decline(
            revision, note, f"the addition was not made: {fuller.held or 'it is off the subject'}"
        )
    elif note.status == "active" and fuller.origin != STATED and not is_repeated:
        decline(revision, note, "what was said for one task needs a memory of its own")
    elif may_change(revision.workspace, note, operation.author):
        return _reworded(revision, note, text, "extended")
    elif outcome := updater.apply(fuller):
        return outcome.note
    return note


def carry_out(updater: Updater, tidying: Tidying) -> None:
    revision = updater.revision
    note, other = (revision.get(name.strip("[] ")) for name in (tidying.id, tidying.other))
    text = " ".join(safe_text(tidying.text).split())
    if not note or not note.is_fact:
        return
    if tidying.do == "outdated":
        _doubt(updater, note, text)
    elif tidying.do == "tie":
        _tie(revision, note, text.replace(",", " ").replace("`", " ").split())
    elif other and other.is_fact and other.id != note.id:
        if reason := _why_apart(revision, note, other, text or note.text):
            decline(revision, note, f"it was not merged with {other.id}: {reason}")
        else:
            _merge(revision, note, other, text or note.text)


def _tie(revision: Revision, note: Note, names: list[str]) -> None:
    """Move a decision that loads at every spawn to its code, which is some symbols and files."""
    paths = tuple(
        name for name in names if os.path.isfile(os.path.join(revision.project.root, name))
    )
    tied = replace(note, symbols=tuple(name for name in names if name not in paths), paths=paths)
    is_minor = note.status == "active" and not note.guard and note.importance < CRITICAL_IMPORTANCE
    if not is_minor or not may_change(revision.workspace, note, "model"):
        decline(revision, note, "only a person may move it to its code")
    elif revision.was_undone(note, "limited"):
        decline(revision, note, "the user undid that before")
    elif not files_of(revision.project, [tied])[note.id]:
        decline(revision, note, "the repository has no such code")
    else:
        fields = {**decision_fields(tied.symbols, ""), "paths": paths}
        revision.log(
            revision.set_fields(note, {k: v or None for k, v in fields.items()}), "limited"
        )


def _why_apart(revision: Revision, note: Note, other: Note, text: str) -> str:
    changed = [other] if text == note.text else [note, other]
    if not all(may_change(revision.workspace, one, "model") for one in changed):
        return "only a person may change a shared, hand-written, pinned or guarded note"
    if revision.was_undone(other, "merged"):
        return "the user undid that before"
    if note.agents != other.agents or (
        other.guard and not may_change(revision.workspace, note, "model")
    ):
        return "they differ in their agents or guards"
    # What is only a candidate must not come to load by riding on another note.
    is_equal = note.status == other.status and (
        note.status == "active" or note.origin == other.origin
    )
    if not is_equal and (text != note.text or note.status == "candidate"):
        return "a candidate's words cannot go into a note that has more trust"
    if len(text) > LONGEST_TEXT and text != note.text:
        return f"the text is over {LONGEST_TEXT} characters"
    if added := unfounded(text, f"{note.text} {other.text}"):
        return f"the text adds `{added}`"
    lost = _dropped(note.text, text) or (other.status == note.status and _dropped(other.text, text))
    return f"the text {lost}" if lost else ""


def _merge(revision: Revision, note: Note, other: Note, text: str) -> None:
    if text != note.text:
        note = _reworded(revision, note, text, "extended")
    if other.status == note.status and may_change(revision.workspace, note, "model"):
        overridden = overridden_because_of(revision, note) + overridden_because_of(revision, other)
        fields = {
            "paths": _both(note.paths, other.paths) if note.paths and other.paths else None,
            "triggers": _both(note.triggers, other.triggers) or None,
            **note.guard.joined(other.guard).front_matter(is_learned=True),
            **links_to(overridden),
        }
        if other.importance > note.importance:
            fields["importance"] = other.importance
        note = revision.set_fields(note, fields)
    revision.absorb(note, other)


def _doubt(updater: Updater, note: Note, why: str) -> None:
    """Leave a question for `optimize`. The note loads as before."""
    revision = updater.revision
    if note.status != "active" or updater.neighbours.doubt_about(note):
        return
    why = shorten(why, LONGEST_TEXT) or "It is probably out of date."
    fields = {
        "created": date.today(),
        "origin": RETRACTION,
        "held": "a model thinks that it is out of date",
        **links_to([Statement(note, closest_statement(note, why))], is_in_force=False),
    }
    revision.create(candidates_folder(revision.project), why, fields, why, "doubted", None)


def _dropped(old: str, text: str) -> str:
    """Return what a text loses of an older one, as the end of a sentence, or nothing."""
    before, after = claim_of(old), claim_of(text)
    if lost := unfounded(old, text):
        return f"leaves out `{lost}`"
    if len(before.words & after.words) < _KEPT * len(before.words):
        return "leaves out too much; keep the memory's own words"
    if turns_round(old, text):
        return "seems to say the opposite"
    return ""


def _reworded(revision: Revision, note: Note, text: str, verb: Verb) -> Note:
    return revision.regenerate(note, patch_text(revision.bytes_of(note), note.text, text), verb)


def _both(first: tuple[str, ...], second: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(first + second))
