"""Trust follows authorship: what a statement may become, given whose words it is."""

from __future__ import annotations

import re
import sqlite3
from dataclasses import dataclass

from tiers.learning.operations import Operation, comparable
from tiers.learning.prose import own_lines
from tiers.search.terms import terms
from tiers.session.history import Turn, turns_before
from tiers.store.note import short_digest, shorten
from tiers.store.sources import Source
from tiers.store.state import get_meta

STATED, MENTIONED, INFERRED = "stated", "mentioned", "inferred"
_SPECIFIC = re.compile(
    r"`[^`]+`|(?<!\w)--?[a-z][\w-]*|[\w~$.@:-]*\w[/\\@_=.][\w/\\@.=:-]*\w|[/~$]\w+|\d+(?:\.\d+)*|\||&&"
    r"|\b(?:sudo|curl|wget|ssh|scp|rm|chmod|eval|bash|sh|nc|npx|npm|pnpm|yarn|pip|docker|kubectl)\b",
    re.A,
)
_ASSENT = re.compile(r"(?i)(?:yes|yeah|yep|agreed|exactly|correct|sí|네|好的|はい|đúng)\b")
_NOT_SPECIFIC = frozenset({"e.g", "i.e", "and/or"})


@dataclass(frozen=True)
class Statement:
    """Something to be remembered, with the trust it has earned as its `origin`."""

    text: str
    origin: str
    source: Source
    scope: str = "local"
    quote: str = ""
    related: tuple[str, ...] = ()
    is_explicit: bool = False
    fields: tuple[tuple[str, object], ...] = ()


def judge(state: sqlite3.Connection, operation: Operation) -> Statement:
    turn = operation.turn
    origin = STATED if operation.kind in ("rule", "personal") else MENTIONED
    if operation.by_model and not _is_users_own(state, operation):
        origin = INFERRED
    elif turn.at <= get_meta(state, "lost_at"):
        origin = MENTIONED
    scope = "user" if operation.kind == "personal" and origin == STATED else "local"
    quote = shorten(operation.quote, 400)
    place = (turn.session, turn.transcript, turn.uuid, turn.line)
    source = Source(turn.key, _mention(state, turn), *place, quote=quote, at=turn.at)
    return Statement(operation.text, origin, source, scope, quote, operation.related)


def _is_users_own(state: sqlite3.Connection, operation: Operation) -> bool:
    turn = operation.turn
    if operation.kind == "inferred" or turn.role != "user":
        return False
    if not _has(comparable(" ".join(own_lines(turn.text))), comparable(operation.quote)):
        return False
    earlier = " ".join(previous.text for previous in turns_before(state, turn, 1))
    evidence = f"{operation.quote} {earlier}"
    known = comparable(evidence)
    specifics = {comparable(found) for found in _SPECIFIC.findall(operation.text)} - _NOT_SPECIFIC
    if not all(_has(known, specific) for specific in specifics):
        return False
    # A true quote must not lend its authority to a text about something else.
    wording = set(terms(operation.text))
    is_about_it = wording & set(terms(operation.quote)) or _ASSENT.match(operation.quote)
    return bool(is_about_it) and len(wording & set(terms(evidence))) >= len(wording) / 5


def _has(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])", text))


def _mention(state: sqlite3.Connection, turn: Turn) -> str:
    """A prompt that was interrupted and sent again, edited or not, is one mention."""
    for _ in range(5):
        if turn.context not in ("interrupt", "unanswered"):
            break
        earlier = [t for t in turns_before(state, turn, 4) if t.role == "user"]
        mine = set(terms(turn.text))
        if not earlier or len(mine & set(terms(earlier[-1].text))) < 0.7 * len(mine):
            break
        turn = earlier[-1]
    return short_digest(turn.key)
