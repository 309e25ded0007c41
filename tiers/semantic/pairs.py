"""Duplicates and contradictions among notes that were written apart, as by two teammates."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

from tiers.learning.claim import claim_of
from tiers.learning.compare import Relation, relate
from tiers.learning.detail import differ_in_detail
from tiers.search.sections import statements_of
from tiers.store.note import Note

# Only the rarest terms of a statement, and their latest uses, nominate partners: that keeps this
# linear.
_TERMS, _POSTINGS, _PARTNERS = 6, 40, 3
_SHORT_NOTE = 3


@dataclass(frozen=True)
class Pair:
    relation: Relation
    older: Note
    old_statement: str
    newer: Note
    new_statement: str


def find_pairs(notes: list[Note]) -> list[Pair]:
    """Two long documents often say like things of different parts, so one side must be short."""
    seen: list[tuple[Note, str, bool]] = []
    by_term: defaultdict[str, list[int]] = defaultdict(list)
    pairs: dict[tuple[str, str], Pair] = {}
    for note in sorted(notes, key=lambda note: (note.updated, note.scope != "shared", note.path)):
        statements = statements_of(note)
        is_short = len(statements) <= _SHORT_NOTE
        for statement in statements:
            words = claim_of(statement).words
            postings = sorted(filter(None, (by_term[term] for term in sorted(words))), key=len)[
                :_TERMS
            ]
            votes = Counter(number for found in postings for number in found[-_POSTINGS:])
            for number, count in votes.most_common(_PARTNERS):
                other, text, is_other_short = seen[number]
                is_close = count >= min(len(words), _TERMS) / 2
                if (
                    is_close
                    and other is not note
                    and (is_short or is_other_short)
                    and _same_audience(note, other)
                ):
                    relation = relate(text, statement)
                    if relation is Relation.UNSURE and _are_twins(text, statement):
                        relation = Relation.REPLACES
                    if relation is not Relation.DISTINCT:
                        pairs.setdefault(
                            (other.id, note.id), Pair(relation, other, text, note, statement)
                        )
            for term in words:
                by_term[term].append(len(seen))
            seen.append((note, statement, is_short))
    return [pair for pair in pairs.values() if not _is_acknowledged(pair)]


def is_whole(note: Note) -> bool:
    """Whether a note says one thing, so that retiring that retires the note."""
    return len(statements_of(note)) <= 1 and "```" not in note.text


def _are_twins(first: str, second: str) -> bool:
    """The same words with another detail, as in `>= 18` and `<= 18`."""
    return claim_of(first).terms == claim_of(second).terms and differ_in_detail(first, second)


def _same_audience(first: Note, second: Note) -> bool:
    return first.agents == second.agents and first.paths == second.paths


def _is_acknowledged(pair: Pair) -> bool:
    return pair.older.id in pair.newer.overrides or pair.newer.id in pair.older.overrides
