"""Whether a rewording says the opposite of the words that it rests on.

A ban may fairly be put as what to do instead, so a missing "not" proves nothing by itself. A text
is turned round only if it asserts the very thing that was denied, or denies what was ordered.
"""

from __future__ import annotations

import re

from tiers.language.meaning import ParsedClaim, claim_of, clauses_of
from tiers.language.rule_patterns import without_lead_in
from tiers.language.wording import comparable

# A negation reaches no further than these, in a message with no commas.
_NEW_ORDER = re.compile(
    r"(?i)(?<!not)(?<!n't)(?<!dont)(?<!never) (?=(?:always|please|make sure|just|instead|unless"
    r"|until|without|and (?:you|we|i|use|then))\b)|[!?()]|(?<!these)(?<!this)(?<!following)"
    r"(?<!not)(?<!n't)(?<!never)(?<! do):\s"
)
# These ban nothing: the speaker answers "no", complains, asks, warns of a result, or describes.
_NO_BAN = re.compile(
    r"(?i)^\W*no+ (?=(?:i|we|you|it|use|the|that|just|no|not|don'?t|do)\b)"
    r"|\bwhy (?:\w+n'?t|not|no|\w+ (?:you|we|it|there) (?:still )?not?)\b"
    r"|(?:^|[,;] |\b(?:and|but|that|see) )(?:you|we) (?:still |also )?"
    r"(?:did|have|had)(?:n'?t| not)\b"
    r"|\b(?:or|or else|otherwise) \w+ (?:won'?t|can'?t|will not|cannot)\b"
    r"|^\W*(?:does|did|is|are)n'?t (?=we|it|you|th)"
    r"|\b(?:should|would)n'?t (?=we|it)|\bwhich (?:is|are|was|were)(?:n'?t| not)\b"
)
_ACROSS_COMMAS = re.compile(
    r"(?i)(?:not|n't|never)(?:,[^,]{1,30},|, ever\b|[^.;]{1,200}, (?:[^,.;]{1,80} )?n?or\b)"
)
_CLAUSE_START = re.compile(
    r"[,;:.!?()，。：—–]| - |\b(?:and|but|so|then|also|always|please|sure)\b"
)
_LEAD_WORDS = 4
_CONDITION = re.compile(r"(?i)(?:unless|until|without)\b")
_NO_ORDER = re.compile(r"(?i)\?|\b(?:you|your|why|i|it|is|are|was)\b")


def turns_round(said: str, text: str) -> bool:
    new = claim_of(text)
    parts = [
        part
        for line in said.replace("’", "'").split("\n")
        for clause in clauses_of(_as_one_ban(_NO_BAN.sub(" ", line)))
        for part in _NEW_ORDER.split(clause)
    ]
    conditions = [claim_of(part) for part in parts if _CONDITION.match(part)]
    clauses = [claim_of(part) for part in parts if not _CONDITION.match(part)]
    bans = [clause for clause in clauses if clause.denied or clause.ends]
    wanted = frozenset().union(*(clause.words for clause in clauses if clause not in bans))
    if not bans:
        is_plain = not conditions and not _NO_ORDER.search(said)
        return is_plain and any(len(c.words) > 1 and c.words <= new.denied for c in clauses)
    # "Don't push without tests" is fairly put as "Run the tests before you push".
    if not new.denied and any(condition.words & new.words for condition in conditions):
        return False
    wanted = wanted.union(*(condition.words for condition in conditions))
    return any(_asserts(new, ban, wanted) for ban in bans)


def cut_from(said: str, quote: str, text: str) -> str:
    """Return what a quote cuts from the start of its clause, if a text needs it to be understood.

    Any language has more ways to say "do not" than a list could hold: "it's a bad idea to…". So
    whatever stands there counts, unless it is a word of grammar or the text has it too.
    """
    whole, new = comparable(said), claim_of(text)
    lead = _CLAUSE_START.split(whole[: max(0, whole.find(comparable(quote)))])[-1]
    lead = " ".join(lead.split()[-_LEAD_WORDS:])
    is_verbatim = len(new.words & claim_of(quote).words) >= len(new.words) * 2 / 3
    if is_verbatim and not new.denied and claim_of(without_lead_in(f"{lead} ")).words - new.words:
        return lead
    return ""


def _as_one_ban(line: str) -> str:
    """Take out the commas that a ban reaches across: "never, ever push", "never A, B, or C"."""
    return _ACROSS_COMMAS.sub(lambda ban: ban[0].replace(",", ""), line)


def _asserts(new: ParsedClaim, ban: ParsedClaim, wanted: frozenset[str]) -> bool:
    """Whether a text asserts what a clause denies. `wanted` is what the other clauses ask for."""
    denied = (ban.denied or ban.words) - wanted
    is_affirmed = bool(denied) and denied <= new.words - new.denied
    if new.withdraws:
        return False
    if new.denied:
        return is_affirmed and bool(new.denied & wanted)
    is_clipped = len(new.words & ban.words) >= len(new.words) * 2 / 3 > 0
    return is_affirmed or (
        is_clipped and not new.words & (wanted - ban.words) and not new.words <= wanted
    )
