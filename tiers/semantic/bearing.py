"""How an operation bears on what is already known: what it repeats, and what it outdates."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from tiers.index.overrides import closest_statement
from tiers.language.meaning import claim_of
from tiers.language.relation import DECISIVE, Relation, gives_exception
from tiers.language.wording import quotes_overlap
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.displace import Statement
from tiers.semantic.neighbours import Match, Neighbours
from tiers.semantic.operation import INFERRED, RETRACTION, STATED, Operation
from tiers.semantic.policy import may_change
from tiers.state.sources import Remark
from tiers.text.terms import terms


@dataclass
class Bearing:
    """`unsure` may be at odds with the operation, and `drafts` are cruder wordings of it.

    It `is_retraction` if it only takes back what is `outdated`, and says nothing in its place.
    """

    same: Note | None = None
    outdated: list[Statement] = field(default_factory=list)
    unsure: list[Note] = field(default_factory=list)
    drafts: list[Note] = field(default_factory=list)
    is_retraction: bool = False


def bearing_of(
    neighbours: Neighbours, operation: Operation, shown: Collection[str]
) -> Bearing | None:
    """Return None if these very words became a memory before, and that has since gone.

    `shown` are the memories that a model had before it.
    """
    revision = neighbours.revision
    remarks = revision.state.sources.remarks_in([source.key for source in operation.sources])
    earlier = [
        revision.get(remark.memory)
        for remark in remarks
        if remark.change != revision.change.id and _is_same_remark(remark, operation)
    ]
    if operation.author != "rules":
        # One remark may give both a rule for every task and a decision about some code.
        earlier = [n for n in earlier if not n or n.is_decision == operation.is_decision]
    if earlier and not any(earlier):
        return None
    made = [note for note in earlier if note and note.origin != RETRACTION]
    matches = _by_words(neighbours, operation, {remark.memory for remark in remarks})
    repeated = [match.note for match in matches if match.relation is Relation.SAME]
    found = Bearing(drafts=_drafts(revision, operation, made, repeated))
    settled = [*made, *found.drafts]
    if target := revision.get(operation.target):
        is_contradicted = any(m.note == target and m.relation in DECISIVE for m in matches)
        if operation.op != "NOOP":
            found.outdated.append(Statement(target, closest_statement(target, operation.text)))
            settled.append(target)
        # A model's word that a rule is a repeat is not taken where that would lose a change.
        elif not (is_contradicted and operation.origin == STATED):
            made.insert(0, target)
            settled.append(target)
    gone = [*found.drafts, *(old.note for old in found.outdated)]
    found.same = next((note for note in (*made, *repeated) if note not in gone), None)
    others = [m for m in matches if m.relation is not Relation.SAME and m.note not in settled]
    _add_others(found, neighbours, operation, others, shown)
    if found.same and operation.origin == STATED:
        restated = closest_statement(found.same, operation.text)
        overriding = neighbours.overriding(found.same, restated)
        found.outdated += [Statement(note, note.text) for note in overriding]
    found.outdated = [
        old for old in found.outdated if not neighbours.overriding(old.note, old.text)
    ]
    return found


def _by_words(neighbours: Neighbours, operation: Operation, said_with: set[str]) -> list[Match]:
    if operation.scope == "user":
        neighbours.hold_user_store()
    # What is said in one breath is meant to hold together.
    apart = set[str]() if claim_of(operation.text).changes else said_with
    return [
        match
        for match in neighbours.of(operation.text)
        if _is_for_the_same(match, operation)
        if match.relation is Relation.SAME or match.note.id not in apart
    ]


def _add_others(
    found: Bearing,
    neighbours: Neighbours,
    operation: Operation,
    others: list[Match],
    shown: Collection[str],
) -> None:
    """Add what the word rules make of the notes that the operation does not name."""
    decisive = []
    for match in others:
        was_seen = match.note.id in shown or match.note.id in neighbours.revision.written
        is_models = operation.author == "model" and was_seen and match.note.id != operation.target
        if neighbours.overriding(match.note, match.statement):
            continue
        is_weakened = (
            match.note.is_protected
            and not operation.is_by_person
            and (match.relation in DECISIVE or gives_exception(match.statement, operation.text))
        )
        if is_weakened or (match.relation in DECISIVE and not is_models):
            decisive.append(match)
        # Where a model and the rules disagree, the pair gets a second look.
        elif not is_models or (match.relation in DECISIVE and operation.op == "ADD"):
            found.unsure.append(match.note)
    only_withdraws = all(match.relation is Relation.RETRACTS for match in decisive)
    is_loaded = any(match.note.status == "active" for match in decisive)
    found.is_retraction = operation.op == "DELETE" or (
        only_withdraws and is_loaded and not found.outdated and not found.same
    )
    # A plain repeat is no reason to doubt a third note.
    if not found.same or found.same.status == "candidate":
        found.outdated += [Statement(match.note, match.statement) for match in decisive]


def _is_for_the_same(match: Match, operation: Operation) -> bool:
    """A rule for other paths, agents or people neither repeats nor contradicts this one."""
    note, fields = match.note, operation.fields
    if note.on_request or note.is_decision != operation.is_decision:
        return False
    # A model names the decision that it changes. Word rules cannot weigh so long a text.
    if note.is_decision and operation.author == "model" and match.relation is not Relation.SAME:
        return False
    # Someone who talks names no paths, so their words bear on a note for any.
    paths = fields.get("paths", () if operation.is_by_person else note.paths)
    if note.reach != (fields.get("agents", ()), paths, fields.get("symbols", ())):
        return False
    is_widened = operation.is_by_person and operation.scope not in ("local", note.scope)
    # Only a local note that says nothing else can be moved to where the repeat is wanted.
    can_move = note.scope == "local" and match.statement == note.text
    return match.relation is not Relation.SAME or not is_widened or can_move


def _is_same_remark(remark: Remark, operation: Operation) -> bool:
    """Whether a memory was already made of the very remark that an operation cites."""
    # The words that take one rule back often state the next.
    if remark.is_retraction and operation.op == "ADD":
        return False
    quotes = [source.quote for source in operation.sources if source.key == remark.key]
    if not any(quotes_overlap(quote, remark.quote) for quote in quotes):
        return False
    mine, theirs = set(terms(operation.text)), set(terms(remark.text))
    return len(mine & theirs) >= max(1, min(len(mine), len(theirs)) / 3)


def _drafts(
    revision: Revision, operation: Operation, made: list[Note], repeated: list[Note]
) -> list[Note]:
    """Return what was made of the same words before, which a model's wording takes the place of."""
    is_inferred = operation.origin == INFERRED
    # A draft that a model has read past is pruned, so even its held-back wording must stand in.
    if operation.author != "model" and (operation.author != "agent" or is_inferred):
        return []
    drafts = []
    for note in {note.id: note for note in (*made, *repeated)}.values():
        is_draft = note.id in revision.state.drafts
        if note.status == "candidate":
            is_replaced = is_draft or (note.origin == INFERRED and not is_inferred)
        else:
            is_replaced = is_draft and operation.origin == STATED and note not in repeated
        if is_replaced and may_change(revision.workspace, note, operation.author):
            drafts.append(note)
    return drafts
