"""Carrying out a thinker's operations, as far as their trust allows."""

from __future__ import annotations

from dataclasses import replace

from tiers.learning.claim import claim_of
from tiers.learning.compare import DECISIVE, Relation
from tiers.learning.extract import Extraction
from tiers.learning.neighbours import Match
from tiers.learning.operations import Operation, comparable
from tiers.learning.outright import stands_alone
from tiers.learning.revision import Revision
from tiers.learning.trust import INFERRED, STATED, Statement, judge
from tiers.learning.update import Outcome, Updater
from tiers.session.history import BY_RULES, DONE
from tiers.store.note import Note
from tiers.store.state import get_meta, set_meta

_BY_OP = {"NOOP": Relation.SAME, "UPDATE": Relation.REPLACES, "DELETE": Relation.RETRACTS}


def apply_extraction(revision: Revision, found: Extraction) -> None:
    state, updater, done = revision.state, Updater(revision), set(found.turns)
    for operation in sorted(found.operations, key=lambda operation: operation.turn.at):
        is_applied = revision.attempt(apply_operation, updater, operation)
        # Reading a turn again is free offline, but would cost a call at every run with a model.
        if not is_applied and not operation.by_model:
            done.discard(operation.turn.id)
    count_waiting = "SELECT count(*) FROM messages WHERE learned = 0"
    waiting = state.execute(count_waiting).fetchone()[0]
    level = DONE if found.by_model else BY_RULES
    state.executemany("UPDATE messages SET learned = ? WHERE id = ?", ((level, t) for t in done))
    if learned := waiting - state.execute(count_waiting).fetchone()[0]:
        set_meta(state, "turns", int(get_meta(state, "turns", "0")) + learned)


def apply_operation(updater: Updater, operation: Operation) -> Outcome | None:
    revision = updater.revision
    statement = judge(revision.state, operation)
    matches = updater.matches(statement)
    if target := revision.get(operation.target):
        matches = _as_directed(operation, target, matches)
    if operation.by_model and operation.op == "ADD":
        matches += _drafts(revision, operation, matches)
    corrects = any(m.relation in DECISIVE and m.note.status == "active" for m in matches)
    if corrects and _is_correction(revision, statement, operation):
        statement = replace(statement, origin=STATED)
    elif operation.op != "ADD" and not target:
        return None
    return updater.save(statement, matches)


def _as_directed(operation: Operation, target: Note, matches: list[Match]) -> list[Match]:
    """Take a model's word for how a statement stands to its target, unless that loses a change."""
    seen = next((match for match in matches if match.note.id == target.id), None)
    if operation.op == "NOOP" and seen and seen.relation in DECISIVE:
        return matches
    others = [match for match in matches if match.note.id != target.id]
    return [Match(target, seen.statement if seen else target.text, _BY_OP[operation.op]), *others]


def _drafts(revision: Revision, operation: Operation, matches: list[Match]) -> list[Match]:
    """What the offline thinker made of the same words, which a model's wording replaces."""
    rows = revision.state.execute(
        "SELECT memory, quote FROM sources WHERE key = ? AND change != ? "
        "AND (SELECT count(*) FROM sources AS own WHERE own.memory = sources.memory) = 1",
        (operation.turn.key, revision.change.id),
    )
    mine, quotes = comparable(operation.quote), {name: comparable(quote) for name, quote in rows}
    alike = {name for name, quote in quotes.items() if mine in quote or quote in mine}
    alike -= {match.note.id for match in matches if match.relation is Relation.SAME}
    notes = filter(None, map(revision.get, sorted(alike)))
    return [Match(note, note.text, Relation.REPLACES) for note in notes if note.scope == "local"]


def _is_correction(revision: Revision, statement: Statement, operation: Operation) -> bool:
    """Correcting what is known counts as stating it outright."""
    if statement.origin == INFERRED or operation.turn.at <= get_meta(revision.state, "lost_at"):
        return False
    claim = claim_of(statement.text)
    is_marked = claim.withdraws or claim.changes
    return operation.by_model or (is_marked and stands_alone(statement.text))
