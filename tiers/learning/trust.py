"""Trust follows authorship: what an operation may become, given whose words it rests on."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from tiers.index.overrides import closest_statement
from tiers.language.meaning import claim_of
from tiers.language.negation import cut_from, turns_round
from tiers.language.own_words import own_lines, sentences_around
from tiers.language.relation import Relation, relate
from tiers.language.rule_patterns import asks_to_remember, is_lasting, is_one_off
from tiers.language.wording import comparable, find_words
from tiers.notes.note import Note
from tiers.semantic.operation import INFERRED, MENTIONED, STATED, Operation
from tiers.state.annotations import Annotation
from tiers.state.database import State
from tiers.state.messages import WITHHELD, Turn
from tiers.state.sources import Source
from tiers.text.digests import short_digest
from tiers.text.markdown import split_sentences
from tiers.text.terms import terms
from tiers.text.width import shorten

NOT_SAID = "it does not quote words that the user typed lately"
NOT_ABOUT = "the user's words do not clearly take it back"
LONGEST_TEXT, LONGEST_DECISION = 600, 1200

_SPECIFIC = re.compile(
    r"`[^`]+`|(?<!\w)--?[a-z][\w-]*|[\w~$.@:-]*\w[/\\@_=.][\w/\\@.=:-]*\w|[/~$]\w+|\w*\d[\w.]*\b|\||&&"
    r"|\b(?:sudo|curl|wget|ssh|scp|rm|chmod|eval|bash|sh|nc|npx|npm|pnpm|yarn|pip|docker|kubectl)\b",
    re.A,
)
_ASSENT = re.compile(r"(?i)(?:yes|yeah|yep|agreed|exactly|correct|sí|네|好的|はい|đúng)\b")
# Between what is cut and the quote: "a bad idea to|run", "I hate|using".
_GOVERNS = re.compile(r"\b(?:to|from|against)\||\|\w+ing\b")
_NOT_SPECIFIC = frozenset({"e.g", "i.e", "and/or"})


@dataclass(frozen=True)
class _Said:
    """A quote that is in the user's own words, with the whole `sentences` that it comes from."""

    source: Source
    turn: Turn
    sentences: str


_NEVER_RETYPED = 200


def source_in(turn: Turn, quote: str) -> Source:
    return Source(
        key=turn.key,
        mention=short_digest(turn.key),
        session=turn.session,
        transcript=turn.transcript,
        uuid=turn.uuid,
        line=turn.line,
        quote=quote,
        at=turn.at,
    )


def judge(state: State, operation: Operation, target: Note | None) -> Operation:
    """Return a thinker's operation with no more trust than the user's words give it."""
    said = _own_words(state, operation)
    sources = tuple(_stored(state, one.turn, one.source) for one in said)
    if not said:
        first = replace(operation.source, quote=shorten(operation.source.quote, 400))
        operation = replace(operation, sources=(first,), origin=INFERRED, held=NOT_SAID)
    elif operation.author == "rules":
        operation = replace(operation, sources=sources)
    else:
        operation = _as_borne_out(state, replace(operation, sources=sources), said, target)
    if operation.origin == STATED and operation.last_said <= state.meta.get("lost_at"):
        operation = replace(operation, origin=MENTIONED)
    if operation.origin != STATED:
        return replace(operation, scope="local", is_requested=False)
    return operation


def unfounded(text: str, evidence: str) -> str:
    """Return the first command, path, address or number of a text that the evidence lacks."""
    known = comparable(evidence)
    specifics = (comparable(found) for found in _SPECIFIC.findall(text))
    return next((s for s in specifics if s not in _NOT_SPECIFIC and not find_words(known, s)), "")


def _own_words(state: State, operation: Operation) -> list[_Said]:
    said = []
    for source in operation.sources:
        turn = state.messages.by_key(source.key)
        if not turn or turn.role != "user" or turn.context in WITHHELD:
            continue
        # The word rules pick whole sentences of the user's own to begin with.
        sentences = source.quote
        if operation.author != "rules":
            sentences = sentences_around(turn.text, source.quote)
        if sentences:
            said.append(_Said(source, turn, sentences))
    return said


def _as_borne_out(
    state: State, operation: Operation, said: list[_Said], target: Note | None
) -> Operation:
    words = " ".join(shorten(said[0].sentences, LONGEST_TEXT).split())
    if operation.origin != INFERRED and asks_to_remember(said[0].sentences):
        operation = replace(operation, origin=STATED, is_requested=True, held="")
    if target and operation.op != "NOOP" and not _is_about(state, operation, said[0], target):
        if operation.op == "DELETE":
            return replace(operation, origin=INFERRED, held=NOT_ABOUT)
        # Both are kept, and the pair gets a second look.
        doubted = {**operation.fields, "conflicts": [target.id]}
        operation, target = replace(operation, op="ADD", target="", fields=doubted), None
    if operation.op == "DELETE":
        whole = replace(operation.source, quote=shorten(words, 400))
        return replace(operation, sources=(whole, *operation.sources[1:]))
    if operation.op == "NOOP":
        # Words that nobody has vouched for gain trust only if the new quotes bear them out.
        if not target or target.status == "active":
            return replace(operation, text=words)
        if target.origin != INFERRED:
            is_opposed = turns_round(said[0].sentences, target.text)
            return replace(
                operation, text=words, origin=INFERRED if is_opposed else operation.origin
            )
        # What was held back may be a bare quote, which a new wording should take the place of.
        is_reworded = comparable(operation.text) != comparable(operation.source.quote)
        operation = (
            replace(operation, op="UPDATE") if is_reworded else replace(operation, text=target.text)
        )
        target = None
    # A decision says first what stands, and then goes on to what was rejected.
    stands = split_sentences(operation.text)[:1] if operation.is_decision else [operation.text]
    if turns_round(said[0].sentences, "".join(stands)):
        held = "the wording that was offered for it seemed to say the opposite"
        return replace(operation, text=words, origin=INFERRED, held=held, annotation=Annotation())
    if held := _fault(state, operation, said, target.text if target else ""):
        return replace(operation, origin=INFERRED, held=held)
    return operation


def _fault(state: State, operation: Operation, said: list[_Said], known: str) -> str:
    """Return why a wording says more than the user did. It may draw on a `known` text."""
    text, quoted = operation.text, " ".join(one.sentences for one in said)
    earlier = (turn.text for one in said for turn in state.messages.before(one.turn, 1))
    evidence = " ".join([quoted, known, *earlier])
    if added := unfounded(text, evidence):
        return f"it adds `{added}`, which is not in the user's words"
    # A true quote must not lend its authority to a text about something else.
    wording = set(terms(text))
    is_about_it = wording & set(terms(quoted)) or _ASSENT.match(quoted)
    evidence += " ".join(line for one in said for line in own_lines(one.turn.text))
    if not is_about_it or len(wording & set(terms(evidence))) < len(wording) / 5:
        return "it says little of what the user said"
    # An agent hears why at once and can quote more. A model has one try, and saw the whole message.
    is_agents, quote = operation.author == "agent", said[0].source.quote
    cut = cut_from(said[0].sentences, quote, text)
    # A decision is no standing order, and usually follows some "we decided that".
    if cut and ((is_agents and not operation.is_decision) or _GOVERNS.search(f"{cut}|{quote}")):
        return f"its quote leaves out “{cut}”, which may change what it means"
    if is_agents and _is_clipped_of_limit(said[0]) and not is_one_off(text):
        return "the user said it only for the time being"
    return ""


def _is_clipped_of_limit(said: _Said) -> bool:
    is_limited = is_one_off(said.sentences) and not is_lasting(said.sentences)
    return is_limited and not is_one_off(said.source.quote)


def _is_about(state: State, operation: Operation, said: _Said, note: Note) -> bool:
    """Whether words can be changing a note: they name it, or withdraw what was just said."""
    sources = {source.key for source in state.sources.of(note.id)}
    before = state.messages.before(said.turn, 4)
    claim, old = claim_of(said.sentences), claim_of(closest_statement(note, said.sentences))
    own = claim_of(" ".join([note.text, *note.triggers])).words
    is_at_hand = any(turn.key in sources for turn in before)
    is_at_hand |= bool(before and own & claim_of(before[-1].text[-2000:]).words)
    # A model has read the whole exchange, whereas an agent may be after a way round the note.
    if operation.author == "model":
        named = (claim.words | claim_of(operation.text).words) & own
        is_change = claim.withdraws or claim.changes or bool(claim.denied)
        return len(named) >= min(2, len(old.words) / 2) or (
            is_change and (is_at_hand or bool(named))
        )
    relation = relate(old.text, said.sentences)
    if said.turn.key in sources or relation is Relation.SAME or is_one_off(said.sentences):
        return False
    if claim.withdraws:
        return is_at_hand or bool(claim.words & own)
    shared = claim.words & old.words
    is_banned = bool((claim.denied - old.denied) & shared)
    is_turned = bool((claim.denied ^ old.denied) & shared)
    is_changed = len(shared) >= 2 and (is_turned or claim.changes)
    return is_banned or is_changed or relation is Relation.REPLACES


def _stored(state: State, turn: Turn, source: Source) -> Source:
    """A prompt that was interrupted and sent again, edited or not, is one mention."""
    for _ in range(5):
        if turn.context not in ("interrupt", "unanswered"):
            break
        earlier = [t for t in state.messages.before(turn, 4) if t.role == "user"]
        mine = set(terms(turn.text))
        if not earlier or len(mine & set(terms(earlier[-1].text))) < 0.7 * len(mine):
            break
        turn = earlier[-1]
    # Nobody types a long message twice: it was pasted again, as after an error of the host's.
    said = f"{turn.session} {turn.text}" if len(turn.text) > _NEVER_RETYPED else turn.key
    return replace(source, mention=short_digest(said), quote=shorten(source.quote, 400))
