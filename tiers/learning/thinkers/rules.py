"""The offline thinker. It never rewords: it picks sentences."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from tiers.language.meaning import claim_of
from tiers.language.own_words import list_items, own_sentences
from tiers.language.rule_patterns import (
    asks_to_remember,
    is_name,
    rule_kinds,
    stands_alone,
    without_lead_in,
)
from tiers.language.scorer import features_by_sentence, fitted
from tiers.learning.trust import source_in
from tiers.notes.kinds import Op
from tiers.redaction.redact import MASK
from tiers.semantic.operation import MENTIONED, Operation
from tiers.state.messages import Turn
from tiers.text.width import shorten

# Past this length a message is a document or a specification, whose "always" is about one task.
_CONVERSATIONAL = 1500
_MOST_CANDIDATES = 2
# A sentence with one of these features is worded like a rule, and is kept whatever its score.
_RULE_FEATURES = frozenset({"habit", "lasting", "prefer", "opens_ban", "opens_use", "opens_we"})
_NO_ORDER = "without a model, only a plain standing order loads by itself"
_LONGEST_RULE = 160
_CONTINUES = re.compile(
    r"(?i)(?:it|they|that|because|otherwise|not|so|only|except|but|unless)\b|.*\binstead\W*$"
)
_TAKEN_BACK = re.compile(r"(?i)(?:actually,? )?(?:just kidding|jk\b|scratch that|never ?mind\W*$)")
_MAY_CORRECT = re.compile(
    r"(?i)\b(?:now|actually|instead|longer|anymore|forget|scrap|disregard|\w{3,}ed)\b|[^\x00-\x7f]"
)


def operations_for(turn: Turn) -> list[Operation]:
    picked = _picked(turn.text, turn.context)
    return [replace(one, sources=(source_in(turn, quote),)) for one, quote in picked]


# People send the same prompts and commands again and again.
@lru_cache(maxsize=1024)
def _picked(message: str, context: str) -> list[tuple[Operation, str]]:
    """Return an operation with no sources, and its quote, for each sentence worth keeping."""
    sentences = own_sentences(message)
    is_conversational = sum(map(len, sentences)) < _CONVERSATIONAL
    kinds: list[str | None] = [None] * len(sentences)
    if is_conversational:
        kinds = rule_kinds(sentences, list_items(message))
    features = features_by_sentence(message, sentences, context)
    scores = [fitted().score(found) for found in features]
    bar = max(0.0, min(sorted(scores)[-_MOST_CANDIDATES:], default=0))
    operations, used = [], -1
    for number, sentence in enumerate(sentences):
        following = "".join(sentences[number + 1 : number + 2])
        if number <= used or _TAKEN_BACK.match(following):
            continue
        kind, quote = kinds[number], sentence
        is_like_rule = is_conversational and is_worded_like_rule(sentence, features[number])
        is_requested = asks_to_remember(sentence)
        if kind or is_like_rule or is_requested or scores[number] >= bar:
            op: Op = "ADD"
        elif is_conversational and _may_correct(sentence):
            op = "UPDATE"
        else:
            continue
        if op == "ADD" and _completes(sentence, following):
            quote, used = f"{sentence} {following}", number + 1
            kind = kind or kinds[used]
        text = _tidied(quote)
        # "The key is [redacted]" would only take up room.
        if text.rstrip(".").endswith(f"is {MASK}"):
            kind = None
        if len(text.split()) > 1 or not text.isascii():
            operation = Operation(text, "rules", (), op, is_requested=is_requested)
            if kind == "personal":
                operation = replace(operation, scope="user")
            elif not kind:
                held = _NO_ORDER if is_like_rule or is_requested else ""
                operation = replace(operation, origin=MENTIONED, held=held)
            operations.append((operation, quote))
    return operations


def is_worded_like_rule(sentence: str, features: dict[str, float]) -> bool:
    if len(sentence) > _LONGEST_RULE or _RULE_FEATURES.isdisjoint(features):
        return False
    return "mostly_pasted" not in features and stands_alone(sentence)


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
    if is_name(text):
        return text
    first = text.split(" ", 1)[0]
    # Only an ordinary word gets a capital: `pnpm` must stay as it was typed.
    is_ordinary = first.isalpha() and not claim_of(first).terms
    if is_ordinary and first.islower():
        return text[0].upper() + text[1:]
    return text
