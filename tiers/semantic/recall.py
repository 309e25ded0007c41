"""The few memories that bear on a prompt, or none. On the hook path."""

from __future__ import annotations

from math import log, pow

from tiers.index.index import Index
from tiers.index.knowledge import (
    IndexedSection,
    sections_about,
    sections_covering,
    sections_matching,
    uses_of,
)
from tiers.index.refresh import refresh
from tiers.semantic.by_path import ROOM, Recalled, by_fit, first_few
from tiers.semantic.render import is_for
from tiers.system import limits
from tiers.text.terms import fts_query, is_cjk, terms

_EVERYDAY_WEIGHT = 0.3
# What a term counts for in a note's triggers or related words: as a match, and as a use.
_TRIGGER_WEIGHT, _RELATED_WEIGHT = 0.7, 0.6
_COUNTS_AS = {"terms": 1, "triggers": 0.5, "related": 0.1}
# A term in both a note's text and its triggers is what the note is about.
_CONFIRMED_WEIGHT = 1.3
# A term that only one note has weighs 1. Triggers give chance more words, so they raise the bar.
_BAR, _TRIGGER_BAR = 0.84, 0.08
_SHORT_PROMPT_WORDS = 12
_LEAST_SIZE = 40
_POOL = 20
_BETWEEN_NAMES = dict.fromkeys(map(ord, ".,:;!?)[]{}<>'\"=#*"), " ")


def for_prompt(index: Index, prompt: str, agent: str, seen: set[str]) -> tuple[Recalled, list[str]]:
    """Return keys and entries, best first, and the keys of all decisions that it may bear on."""
    refresh(index, "semantic")
    size = max(index.get("size:semantic") or 0, _LEAST_SIZE)
    if len(prompt) < 3000:
        text = prompt
    else:
        text = f"{prompt[:2000]} {prompt[-1000:]}"
    weights = _weights(index, list(dict.fromkeys(terms(text)))[:200], size)
    telling = [term for term, weight in weights.items() if weight > _EVERYDAY_WEIGHT]
    pool = sections_matching(index, fts_query(telling), _POOL) if telling else []
    scored = sorted(((_score(weights, s), s) for s in pool), key=lambda pair: -pair[0])
    scored = [(score, section) for score, section in scored if is_for(section.agents, agent)]
    fitting = [section.key for _, section in scored if section.subject]
    bar = max(_bar(size, text), 0.7 * scored[0][0] if scored else 0)
    found = by_fit(_named_in(index, text), fitting) + [s for score, s in scored if score >= bar]
    new = [
        section for section in found if section.key not in seen and is_for(section.agents, agent)
    ]
    # Room is left for what comes with the first file.
    return first_few(index, new, ROOM // 2), fitting


def _named_in(index: Index, text: str) -> list[IndexedSection]:
    """Return the sections for the symbols and the files that a prompt names."""
    names = []
    for word in text.translate(_BETWEEN_NAMES).split():
        name = word.strip("`(")
        # A plain word may be a function's name by chance.
        if name != word or not name.isalpha() or not name[1:].islower():
            names.append(name.partition("(")[0])
    found = sections_about(index, names[:200]) if names else []
    files = [word.strip("@`'\",.:;()") for word in text.split() if "/" in word or "." in word[:-1]]
    for name in files[:20]:
        found += sections_covering(index, index.project.name_of(name))
    return found


def _score(weights: dict[str, float], section: IndexedSection) -> float:
    own, asked = set(section.terms.split()), set(section.triggers.split())
    counts_for = dict.fromkeys(section.related.split(), _RELATED_WEIGHT)
    counts_for |= dict.fromkeys(asked, _TRIGGER_WEIGHT)
    counts_for |= dict.fromkeys(own, 1)
    counts_for |= dict.fromkeys(own & asked, _CONFIRMED_WEIGHT)
    shared = [term for term in weights if term in counts_for]
    score = sum(weights[term] * counts_for[term] for term in shared)
    # A long passage matches more by chance.
    score /= pow(max(1, len(own) / 25), 0.3)
    if asked:
        return score - _TRIGGER_BAR
    # With no triggers to say what a note is about, one word in common is mostly chance.
    return score if sum(weights[term] > _EVERYDAY_WEIGHT for term in shared) > 1 else score / 2


def _weights(index: Index, wanted: list[str], size: int) -> dict[str, float]:
    """How telling each term that the store knows is, from 0 to 1."""
    everyday = index.get("everyday") or ()
    weights = {}
    for term in wanted:
        notes = sum(_COUNTS_AS[column] * uses for column, uses in uses_of(index, term).items())
        weight = max(0.0, log(size / max(notes, 1)) / log(size))
        if term in everyday or len(term) < 2 or (term.isdigit() and len(term) < 3):
            weight *= _EVERYDAY_WEIGHT
        elif is_cjk(term[0]):
            # One word of these scripts gives about two overlapping pairs.
            weight *= 0.6
        if notes:
            weights[term] = weight
    best = sorted(weights, key=lambda term: -weights[term])[: limits.QUERY_TERMS]
    return {term: weights[term] for term in best}


def _bar(size: int, prompt: str) -> float:
    """More notes and longer prompts both give chance more tries, so the bar rises with each."""
    words = len(prompt.split())
    if not prompt.isascii():
        words += sum(map(is_cjk, prompt)) // 3
    return _BAR + 0.13 * log(size / _LEAST_SIZE) + 1.5 * log(max(1, words / _SHORT_PROMPT_WORDS))
