"""Carrying out what a thinker found, as far as its trust allows."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from tiers.learning import tidy
from tiers.learning.replies import Tidying
from tiers.learning.thinkers import rules
from tiers.learning.trust import judge
from tiers.revision import Revision
from tiers.semantic.evolve import promote_habit
from tiers.semantic.operation import Operation
from tiers.semantic.update import Applied, Updater
from tiers.state.database import State
from tiers.state.messages import BY_RULES, DONE
from tiers.text.terms import terms
from tiers.workspace import Workspace


@dataclass
class Extraction:
    """Operations, and the keys of the turns that are done with once they are applied.

    `shown` are the memories that the model had before it.
    """

    by_model: bool
    operations: list[Operation] = field(default_factory=list)
    turns: list[str] = field(default_factory=list)
    shown: Collection[str] = ()
    tidying: list[Tidying] = field(default_factory=list)

    def in_parts(self, most: int) -> list[Extraction]:
        """Return the same work, oldest first, in parts of about `most` operations."""
        if len(self.operations) <= most:
            return [self]
        parts, last_turn = [replace(self, operations=[], turns=[])], None
        for operation in sorted(self.operations, key=_when):
            if operation.source.key != last_turn:
                if len(parts[-1].operations) >= most:
                    parts.append(replace(self, operations=[], turns=[], tidying=[]))
                parts[-1].turns.append(last_turn := operation.source.key)
            parts[-1].operations.append(operation)
        earlier = {turn for part in parts[:-1] for turn in part.turns}
        parts[-1].turns = [turn for turn in self.turns if turn not in earlier]
        return parts


def extract_by_rules(workspace: Workspace) -> Extraction:
    found = Extraction(by_model=False)
    for turn in workspace.state.messages.unlearned():
        found.operations += rules.operations_for(turn)
        found.turns.append(turn.key)
    return found


def apply_extraction(revision: Revision, found: Extraction) -> None:
    updater, done = Updater(revision), set(found.turns)
    requests = requests_in(revision.state, found.turns) if found.by_model else []
    # The sort is stable, so a request comes after what a model made of the same message.
    for operation in sorted([*found.operations, *requests], key=_when):
        if operation in requests and _is_met(revision, operation):
            continue
        is_applied = revision.attempt(apply_operation, updater, operation, found.shown)
        # Reading a turn again is free offline, but would cost a call at every run with a model.
        if not is_applied and not found.by_model:
            done.discard(operation.source.key)
    for tidying in found.tidying:
        revision.attempt(tidy.carry_out, updater, tidying)
    revision.state.messages.mark_learned(done, DONE if found.by_model else BY_RULES)


def apply_operation(
    updater: Updater, operation: Operation, shown: Collection[str] = ()
) -> Applied | None:
    """Return None if the operation changes nothing, and reinforces nothing."""
    state, target = updater.revision.state, updater.revision.get(operation.target)
    if operation.target and not target:
        return _apply_to_retired(updater, operation)
    outcome = updater.apply(judge(state, operation, target), shown)
    if not outcome or outcome.op == "DELETE":
        return outcome
    note = outcome.note
    if operation.op == "NOOP" and target and note.id == target.id:
        note = tidy.extend(updater, operation, note)
    return replace(outcome, note=promote_habit(updater, note))


def _apply_to_retired(updater: Updater, operation: Operation) -> Applied | None:
    """Handle an operation on a memory that was forgotten, or has gone since the brief."""
    forgotten = updater.neighbours.forgotten.get(operation.target)
    if operation.op == "UPDATE":
        return apply_operation(updater, replace(operation, op="ADD", target=""))
    if operation.op == "DELETE" or not forgotten:
        return None
    judged = judge(updater.revision.state, operation, None)
    return updater.apply(replace(judged, op="ADD", target="", text=forgotten))


def requests_in(state: State, keys: list[str]) -> list[Operation]:
    """Return what follows "remember:" in some turns, which is kept whatever a model makes of it."""
    turns = filter(None, map(state.messages.by_key, keys))
    return [one for turn in turns for one in rules.operations_for(turn) if one.is_requested]


def _is_met(revision: Revision, request: Operation) -> bool:
    """Whether a model has made knowledge of a request, in any words that keep most of it."""
    remarks = revision.state.sources.remarks_in([request.source.key])
    notes = filter(None, (revision.get(remark.memory) for remark in remarks))
    kept = {term for note in notes if note.status == "active" for term in terms(note.text)}
    asked = set(terms(request.text))
    return len(asked & kept) * 2 >= len(asked)


def _when(operation: Operation) -> tuple[str, int]:
    return operation.source.at, operation.source.line or 0
