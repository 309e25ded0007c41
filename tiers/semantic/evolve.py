"""How memories change with time and repetition."""

from __future__ import annotations

from collections.abc import Callable

from tiers.index.catalog import all_notes
from tiers.language.relation import Relation
from tiers.language.rule_patterns import is_question, stands_alone
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.operation import HABIT, MENTIONED
from tiers.semantic.policy import may_change
from tiers.semantic.update import Updater
from tiers.state.sources import Source, count_mentions, count_sessions


def decay(revision: Revision, times: int) -> None:
    """What this change learned starts at full strength, however many turns were read with it."""
    revision.state.memories.weaken_all(revision.settings.decay**times, revision.change.id)


def consolidate(revision: Revision) -> None:
    """Merge candidates that agree. Only those new since the last time need comparing."""
    updater, state = Updater(revision), revision.state
    newest = state.memories.newest_number()
    old = state.memories.ids_up_to(state.meta.number("consolidated_row"))
    for note in candidates(revision):
        # Without embeddings, what one run wrote was compared by the same rule as it was saved.
        is_compared = note.id in revision.written and not revision.workspace.embedder
        if note.id in old or is_compared or not (current := revision.get(note.id)):
            continue
        matches = updater.neighbours.of(current.text, revision.settings.agree_cosine)
        agreeing = {m.note.id: m.note for m in matches if m.relation is Relation.SAME}
        group = [
            n
            for n in (agreeing | {current.id: current}).values()
            if _may_merge(revision, n, current)
        ]
        if len(group) > 1:
            _merge(revision, group)
    state.meta.set("consolidated_row", newest)


def promote(revision: Revision) -> None:
    updater, least = Updater(revision), revision.settings.promote_mentions
    for note_id in revision.state.memories.candidates_with_sources(least):
        note = revision.get(note_id)
        if note and note.origin == MENTIONED and stands_alone(note.text):
            _promote_if_earned(updater, note, count_mentions)


def promote_habit(updater: Updater, note: Note) -> Note:
    """Make a habit knowledge once it has been said in enough sessions."""
    return _promote_if_earned(updater, note, count_sessions) if note.origin == HABIT else note


def _promote_if_earned(updater: Updater, note: Note, count: Callable[[list[Source]], int]) -> Note:
    revision, settings = updater.revision, updater.revision.settings
    is_barred = revision.workspace.is_read_only(note) or revision.was_undone(note, "promoted")
    if note.status != "candidate" or is_barred:
        return note
    lost_at = revision.state.meta.get("lost_at")
    sources = [source for source in revision.state.sources.of(note.id) if source.at > lost_at]
    if count(sources) < settings.promote_mentions:
        return note
    importance = max(note.importance, settings.promote_importance)
    return updater.promote(note, "rules", {"importance": importance})


def candidates(revision: Revision) -> list[Note]:
    known = {note.id: note for note in all_notes(revision.workspace.index, "transient")}
    notes = (known | revision.written).values()
    return [
        note for note in notes if note.status == "candidate" and note.id not in revision.retired
    ]


def _may_merge(revision: Revision, note: Note, first: Note) -> bool:
    """Only equals merge, so that an inference never borrows the trust of a mention."""
    is_equal = note.status == "candidate" and note.origin == first.origin
    if not is_equal or note.overrides or revision.was_undone(note, "merged"):
        return False
    return may_change(revision.workspace, note, "rules")


def _merge(revision: Revision, group: list[Note]) -> None:
    best = max(group, key=lambda n: (stands_alone(n.text), not is_question(n.text), len(n.text)))
    for note in group:
        if note is not best:
            revision.absorb(best, note)
    importance = max(note.importance for note in group) + revision.settings.consolidate_step
    best = revision.set_fields(
        revision.get(best.id) or best, {"importance": round(min(1, importance), 2)}
    )
    revision.state.memories.strengthen(best.id, 1)
    revision.log(best, "consolidated")
