"""Duplicates and contradictions among notes that were written apart, as by two teammates."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from tiers.language.meaning import claim_of
from tiers.language.relation import Relation, relate
from tiers.language.wording import has_small_difference
from tiers.notes.note import Note

_RAREST_TERMS = 6
_LATEST_USES = 40
_MOST_PARTNERS = 3
_SHORT_NOTE = 3


@dataclass(frozen=True)
class Pair:
    relation: Relation
    older: Note
    old_statement: str
    newer: Note
    new_statement: str


def find_pairs(notes: list[Note]) -> list[Pair]:
    """Return the pairs of notes that repeat or may contradict each other.

    Two long documents often say like things of different parts, so one side must be short.
    """
    seen: list[tuple[Note, str, bool]] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    pairs: dict[tuple[str, str], Pair] = {}
    for note in sorted(notes, key=lambda note: (note.updated, note.scope != "shared", note.path)):
        statements = note.statements
        is_short = len(statements) <= _SHORT_NOTE
        for statement in statements:
            words = claim_of(statement).words
            for other, text, is_other_short in (seen[n] for n in _partners(words, by_term)):
                if other is note or not (is_short or is_other_short):
                    continue
                if other.reach != note.reach:
                    continue
                if (relation := _relation(text, statement)) is not Relation.DISTINCT:
                    pair = Pair(relation, other, text, note, statement)
                    pairs.setdefault((other.id, note.id), pair)
            for term in words:
                by_term[term].append(len(seen))
            seen.append((note, statement, is_short))
    return [pair for pair in pairs.values() if not _is_acknowledged(pair)]


def _partners(words: frozenset[str], by_term: Mapping[str, list[int]]) -> list[int]:
    """Return the numbers of the earlier statements worth comparing with one that has `words`.

    Looking only at its rarest terms, and their latest uses, keeps the whole search linear.
    """
    postings = sorted(filter(None, (by_term[term] for term in sorted(words))), key=len)
    votes = Counter(
        number for found in postings[:_RAREST_TERMS] for number in found[-_LATEST_USES:]
    )
    least = min(len(words), _RAREST_TERMS) / 2
    return [number for number, count in votes.most_common(_MOST_PARTNERS) if count >= least]


def _relation(old: str, new: str) -> Relation:
    """Relate two statements. Those that differ only as `>= 18` and `<= 18` do contradict."""
    relation = relate(old, new)
    is_twin = relation is Relation.UNSURE and claim_of(old).terms == claim_of(new).terms
    if is_twin and has_small_difference(old, new):
        return Relation.REPLACES
    return relation


def _is_acknowledged(pair: Pair) -> bool:
    return pair.older.id in pair.newer.overrides or pair.newer.id in pair.older.overrides
