"""Whether a new statement repeats, replaces or retracts an old one.

Similarity cannot tell a reversal from a repeat, so this looks at what differs. A duplicate is
cheap and a lost fact is not: anything short of a clear case is `UNSURE` or `DISTINCT`.
"""

from __future__ import annotations

import re
from enum import Enum
from functools import cache, lru_cache
from itertools import combinations

from tiers.language.meaning import ParsedClaim, claim_of, is_number
from tiers.language.rule_patterns import is_name
from tiers.language.wording import has_small_difference, wording


class Relation(Enum):
    """How a new statement bears on an old one. Among several, the lowest value wins."""

    SAME = 1
    REPLACES = 2
    RETRACTS = 3
    UNSURE = 4
    DISTINCT = 5


DECISIVE = (Relation.REPLACES, Relation.RETRACTS)
# Choices of which a project makes one.
_RIVALS = """
npm pnpm yarn bun; pip uv poetry pipenv conda; tabs spaces; single double; master main trunk;
jest vitest mocha; pytest unittest; black ruff yapf; eslint biome; webpack vite rollup esbuild;
mysql postgres sqlite mariadb mongodb; redux zustand mobx; react vue svelte angular; maven gradle;
enabled disabled; before after; true false; rebase squash; yaml toml json xml; aws gcp azure;
docker podman; daily weekly monthly hourly nightly; seconds minutes hours days weeks; utc local;
camelCase snake_case kebab-case PascalCase; short long; light dark; public private; sync async;
english spanish korean japanese chinese vietnamese; inglés español; uppercase lowercase
"""
# Words whose presence or absence leaves a statement the same, unless little else is shared.
_GENERIC_VERBS = """run write put keep add set follow format do live located stay listen apply
call named happen hit make send sit belong place hold include give take work come handled done
tracked escribe usamos 작성 돌려 실행 运行 跑 写 chạy viết"""
_GENERIC_WORDS = """file code directly straight new automatically auto anyway project repo real
actual explicitly properly first next alongside type style stick git 것 する るこ"""
# Several values can be true at once of these.
_OPEN_ENDED = re.compile(r"(?i)\b(?:support|allow|open|ignor|skip|block|exclud|includ|accept|see)")
_LIMITS = re.compile(r"(?i)\b(?:unless|except|other than|apart from)\b")
# Words that change a statement's force, so never mere rewording.
_CHANGES_FORCE = """only except unless sometimes rarely optional skip drop remove disable off out
less fewer least maximum minimum force old legacy"""


@lru_cache(maxsize=20_000)
def relate(old: str, new: str, is_close: bool = False) -> Relation:
    """Return how a new statement bears on an old one.

    `is_close` says that embeddings find the two alike, which excuses a little rewording.
    """
    relation = _by_terms(old, new, is_close)
    if relation is Relation.SAME and has_small_difference(old, new):
        return Relation.UNSURE
    if relation is Relation.DISTINCT and gives_exception(old, new):
        return Relation.UNSURE
    return relation


def says_the_same(old: str, new: str) -> bool:
    """Whether a statement repeats another, in any words."""
    return relate(old, new) is Relation.SAME


def gives_exception(old: str, new: str) -> bool:
    """Whether a statement says all of an old one, but turns it, limits it or moves its number."""
    before, after = claim_of(old), claim_of(new)
    numbers = set(filter(is_number, before.words))
    subject = before.words - numbers - _generic()
    if not subject or not subject <= after.words:
        return False
    is_moved = bool(numbers - after.words) and any(map(is_number, after.words - before.words))
    is_turned = bool((before.denied ^ after.denied) & subject)
    is_limited = len(_LIMITS.findall(new)) > len(_LIMITS.findall(old))
    return is_limited or (len(subject) > 1 and (is_turned or is_moved))


def _by_terms(old: str, new: str, is_close: bool) -> Relation:
    if wording(old) == wording(new):
        return Relation.SAME
    before, after = claim_of(old), claim_of(new)
    if is_name(old) and is_name(new) and max(len(before.terms), len(after.terms)) <= 4:
        if before.terms[-1:] == after.terms[-1:]:
            return Relation.SAME
        return Relation.REPLACES
    # Most pairs end here: they have too little in common for any relation.
    least = max(1, 0.1 * len(before.words), 0 if after.withdraws else 0.2 * len(after.words))
    if len(before.words & after.words) < least:
        return Relation.DISTINCT
    if after.withdraws != before.withdraws:
        return _withdrawal(before, after)
    lost = [term for term in before.terms if term not in after.words | _generic()]
    gained = [term for term in after.terms if term not in before.words | _generic()]
    shared = before.words & after.words
    flipped = ((before.denied ^ after.denied) & shared) - _generic()
    if not lost and not gained and shared - _generic():
        return _same_words(before, after, bool(flipped))
    if not flipped and _is_reworded(before, after, lost, gained, is_close):
        return Relation.SAME
    if _takes_new_value(before, after, lost, gained, flipped):
        return Relation.REPLACES
    if _may_clash(before, after, lost, gained, flipped):
        return Relation.UNSURE
    return Relation.DISTINCT


def overlap(first: ParsedClaim, second: ParsedClaim) -> float:
    """The share of the shorter claim that the other has too."""
    mine, theirs = first.words - _generic(), second.words - _generic()
    return len(mine & theirs) / (min(len(mine), len(theirs)) or 1)


def _withdrawal(before: ParsedClaim, after: ParsedClaim) -> Relation:
    shared = (before.words & after.words) - _generic()
    if before.withdraws:
        agrees = shared <= after.denied
        if overlap(before, after) > 0.6 and not agrees:
            return Relation.UNSURE
        return Relation.DISTINCT
    if not shared or (not after.cancels and shared <= before.denied and len(shared) < 2):
        return Relation.DISTINCT
    covered = len(shared) / len(before.words - _generic())
    is_whole = covered >= 0.5 and not re.search(r"(?i)\band\b|;|\. \w", before.text)
    if is_whole and after.words - _generic() == shared and (after.cancels or not before.denied):
        return Relation.RETRACTS
    names_successor = after.changes and after.denied == shared and len(after.words - shared) == 1
    if is_whole and names_successor and not before.denied:
        return Relation.REPLACES
    is_about_it = max(covered, overlap(before, after)) >= 1 / 3 or bool(shared & after.exact)
    if is_about_it and covered >= 0.1:
        return Relation.UNSURE
    return Relation.DISTINCT


def _same_words(before: ParsedClaim, after: ParsedClaim, is_flipped: bool) -> Relation:
    verbs = [claim.words & claim_of(_GENERIC_VERBS).words for claim in (before, after)]
    if verbs[0] - verbs[1] and verbs[1] - verbs[0] and len(before.words & after.words) < 3:
        return Relation.DISTINCT
    if is_flipped:
        # With two negations in play, "don't A without B" may well mean "B before A".
        is_plain = not re.search(r"(?i)\b(?:without|unless|until)\b", before.text + after.text)
        is_plain &= len(before.words ^ after.words) < 2
        if is_plain:
            return Relation.REPLACES
        return Relation.UNSURE
    if bool(before.denied) != bool(after.denied) or _is_swapped(before, after):
        return Relation.UNSURE
    return Relation.SAME


def _is_swapped(before: ParsedClaim, after: ParsedClaim) -> bool:
    """Whether terms changed places within one frame, as against the sentence being recast."""
    order = [term for term in dict.fromkeys(before.terms) if term in after.words][:30]
    places = [after.terms.index(term) for term in order]
    if places == sorted(places):
        return False
    numbers = [[term for term in claim.terms if is_number(term)] for claim in (before, after)]
    if numbers[0] != numbers[1] or _words_without(before, set(order)) == _words_without(
        after, set(order)
    ):
        return True
    pivots = [n for n, term in enumerate(order) if term in claim_of("before after over").words]
    return any(
        a > b > c and order.index(after.terms[b]) in pivots for a, b, c in combinations(places, 3)
    )


def _is_reworded(
    before: ParsedClaim, after: ParsedClaim, lost: list[str], gained: list[str], is_close: bool
) -> bool:
    """Whether the few words that differ come from a new way of putting it.

    A word swapped or slipped into an otherwise unchanged sentence was put there on purpose.
    """
    differing = {*lost, *gained}
    if differing & (before.exact | after.exact | _rivals().keys() | claim_of(_CHANGES_FORCE).words):
        return False
    if after.changes or bool(before.denied) != bool(after.denied) or _is_swapped(before, after):
        return False
    if _words_without(before, differing) == _words_without(after, differing):
        return False
    if any(_is_qualifier(before, t) for t in lost) or any(_is_qualifier(after, t) for t in gained):
        return False
    if is_close and (before.text + after.text).isascii():
        return True
    # A telling word in place of a plain verb says something new: "stored" and then "encrypted".
    if gained and (before.words - after.words) & claim_of(_GENERIC_VERBS).words:
        return False
    longer = after
    if lost:
        longer = before
    is_inside = not differing & {longer.terms[-1], *claim_of(longer.text.split()[0]).terms}
    return len(differing) == 1 and is_inside and len(longer.words - _generic()) >= 3


def _words_without(claim: ParsedClaim, without: set[str]) -> list[str]:
    """A statement's words, those of grammar included, less some terms."""
    words = re.findall(r"\w+", claim.text.lower())
    kept = (word for word in words if word not in ("the", "a", "an", "always", "please"))
    return [word for word in kept if not claim_of(word).words & without]


def _is_qualifier(claim: ParsedClaim, term: str) -> bool:
    """Whether a term narrows a statement or lengthens a list in it."""
    tails = re.findall(
        r"(?i)\b(?:for|in|on|to|when|if|during|and|or|with|at|from)\b(?=((?: \S+){1,2}))",
        claim.text,
    )
    heads = re.findall(r"(?i)(\S+)(?: and| or|,) ", claim.text)
    return any(term in claim_of(phrase).words for phrase in tails + heads)


def _takes_new_value(
    before: ParsedClaim,
    after: ParsedClaim,
    lost: list[str],
    gained: list[str],
    flipped: frozenset[str],
) -> bool:
    if after.adds or before.withdraws:
        return False
    if flipped and flipped <= after.denied and not lost and not before.denied:
        # "Use ruff instead of black" denies the whole of "use black", and names its successor.
        return len(gained) == 1 and gained[0] not in after.denied
    if (
        len(lost) != 1
        or len(gained) != 1
        or flipped
        or {*lost, *gained} & (before.denied | after.denied)
    ):
        return False
    if len((before.words & after.words) - _generic()) < 1 and not _are_rivals(lost[0], gained[0]):
        return False
    if (
        _OPEN_ENDED.search(after.text)
        or _is_subject(after, gained[0])
        or _is_subject(before, lost[0])
    ):
        return False
    if is_number(lost[0]) and is_number(gained[0]):
        return after.changes or gained[0] in after.terms[-3:]
    return _are_rivals(lost[0], gained[0]) and not _is_purpose(after, gained[0])


def _may_clash(
    before: ParsedClaim,
    after: ParsedClaim,
    lost: list[str],
    gained: list[str],
    flipped: frozenset[str],
) -> bool:
    share = overlap(before, after)
    shared = (before.words & after.words) - _generic()
    if not shared or after.adds or len(shared) < 0.2 * max(len(before.words), len(after.words)):
        return False
    if after.changes and share >= 0.3 and gained:
        return True
    if flipped:
        return share >= 0.6
    if (
        before.withdraws
        or not lost
        or not gained
        or (set(lost) <= before.denied and set(gained) <= after.denied)
    ):
        return False
    has_own_subject = _is_subject(before, lost[0]) and _is_subject(after, gained[0])
    if has_own_subject and _places(before, lost)[0] == _places(after, gained)[0]:
        return False
    if _is_purpose(before, lost[-1]) and _is_purpose(after, gained[-1]):
        return False
    has_rivals = any(
        _are_rivals(a, b) or (is_number(a) and is_number(b)) for a in lost for b in gained
    )
    return share >= (0.33 if has_rivals else 0.5) and min(len(lost), len(gained)) <= 3


def _is_subject(claim: ParsedClaim, term: str) -> bool:
    """Whether a term stands in what the statement is about, before its verb."""
    verb = re.search(
        r"(?i)\b(?:is|are|has|have|must|should|runs|uses|lives?|goes|go|needs?|returns|listens"
        r"|expires?|dùng|là|es|son|usa)\b|[은는] |是|は",
        claim.text,
    )
    if verb:
        return term in claim_of(claim.text[: verb.start()]).words
    opens_with_it = claim_of(claim.text.split()[0]).terms[:1] == (term,)
    return opens_with_it or (claim.terms[0] == term and claim.text.lower().startswith("the "))


def _is_purpose(claim: ParsedClaim, term: str) -> bool:
    """Whether a term only says where a choice applies: "for caching", "to validate requests"."""
    purpose = re.search(r"(?i)\bus[ea]\w* \S+.*?\b(?:for|to|para)\b(.*)", claim.text)
    return bool(purpose and term in claim_of(purpose[1]).words)


def _places(claim: ParsedClaim, terms: list[str]) -> list[int]:
    return [claim.terms.index(term) for term in terms]


def _are_rivals(first: str, second: str) -> bool:
    return first in _rivals() and _rivals()[first] == _rivals().get(second)


@cache
def _rivals() -> dict[str, int]:
    groups = (group.split() for group in _RIVALS.split(";"))
    return {t: n for n, group in enumerate(groups) for word in group for t in claim_of(word).terms}


@cache
def _generic() -> frozenset[str]:
    return claim_of(f"{_GENERIC_WORDS} {_GENERIC_VERBS}").words
