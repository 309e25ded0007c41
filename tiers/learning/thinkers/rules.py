"""The offline thinker. It never rewords: it picks sentences."""

from __future__ import annotations

import re

from tiers.learning.claim import claim_of
from tiers.learning.operations import Operation
from tiers.learning.outright import outright_kind, stands_alone, without_lead_in
from tiers.learning.prose import own_sentences
from tiers.learning.scorer import cues_by_sentence, fitted
from tiers.session.history import Turn
from tiers.store.note import shorten
from tiers.store.redact import MASK

# Past this length a message is a document or a specification, whose "always" is about one task.
_CONVERSATIONAL = 1500
_MOST_CANDIDATES = 2
_OPENERS = "keep let's don't i'm i'd we're run put write add test remove maybe avoid only".split()
_CONTINUES = re.compile(
    r"(?i)(?:it|they|that|because|otherwise|not|so|only|except|but|unless)\b|.*\binstead\W*$"
)
_TAKEN_BACK = re.compile(r"(?i)(?:actually,? )?(?:just kidding|jk\b|scratch that|never ?mind\W*$)")
_MAY_CORRECT = re.compile(
    r"(?i)\b(?:now|actually|instead|longer|anymore|forget|scrap|disregard|\w{3,}ed)\b|[^\x00-\x7f]"
)


def operations_for(turn: Turn) -> list[Operation]:
    sentences = own_sentences(turn.text)
    is_conversational = sum(map(len, sentences)) < _CONVERSATIONAL
    scores = [fitted().score(cues) for cues in cues_by_sentence(turn.text, sentences, turn.context)]
    bar = max(0.0, sorted(scores)[-_MOST_CANDIDATES:][0]) if scores else 0
    operations, used = [], -1
    for number, (sentence, score) in enumerate(zip(sentences, scores, strict=True)):
        if number <= used:
            continue
        op, kind = "ADD", outright_kind(sentence, score) if is_conversational else None
        if not kind and score < bar:
            if not (is_conversational and _may_correct(sentence)):
                continue
            op = "UPDATE"
        quote, following = sentence, sentences[number + 1 : number + 2]
        if following and _TAKEN_BACK.match(following[0]):
            continue
        if op == "ADD" and following and _completes(sentence, following[0]):
            quote, used = f"{sentence} {following[0]}", number + 1
        text = _tidied(quote)
        if len(text.split()) > 1 or not text.isascii():
            # "The key is [redacted]" would only take up room.
            is_hollow = text.rstrip(".").endswith(f"is {MASK}")
            operations.append(
                Operation(op, "fact" if is_hollow else kind or "fact", text, turn, quote)
            )
    return operations


def _may_correct(sentence: str) -> bool:
    if len(sentence) > 160 or not _MAY_CORRECT.search(sentence):
        return False
    claim = claim_of(sentence)
    return (claim.withdraws or claim.changes) and stands_alone(sentence)


def _completes(sentence: str, following: str) -> bool:
    """Whether the next sentence gives this one's reason, or what to do in place of it."""
    if len(following) > 160 or "?" in following:
        return False
    if _CONTINUES.match(following):
        return True
    is_ban = re.search(r"(?i)\b(?:never|don'?t|do not) use\b", sentence)
    return bool(is_ban and re.fullmatch(r"(?i)(?:always |we |just )?use(?: \S+){1,6}", following))


def _tidied(quote: str) -> str:
    text = shorten(without_lead_in(re.sub(r"^\(([^()]*)\)$", r"\1", quote)), 500)
    first = text.split(" ", 1)[0]
    # Only an ordinary word gets a capital: `pnpm` must stay as it was typed.
    is_ordinary = first in _OPENERS or (first.isalpha() and not claim_of(first).terms)
    return text[0].upper() + text[1:] if is_ordinary and first.islower() else text
