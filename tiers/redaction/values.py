"""Where a value ends, and how much it looks like a secret."""

from __future__ import annotations

import re
from enum import IntEnum

Span = tuple[int, int]
# A value is judged by its start, so that a long one costs no more than a short one.
JUDGED = 200


class Look(IntEnum):
    """From what is never a secret to what can hardly be anything else."""

    NOTHING = 0  # $TOKEN, <password>, get_key(), string
    PHRASE = 1  # the quick brown fox
    WORDS = 2  # letmein
    NUMBERED = 3  # hunter2, deps-v2-linux
    MIXED = 4  # Tr0ub4dor
    RANDOM = 5  # the same, but long


_QUOTED = (
    r"""[bruf]?(?P<quote>\\?["']|''|`)(?P<inner>(?![\s,;)'`])[^\n]{1,200}?)"""
    r"(?<!\\)(?P=quote)(?!'?\w)"
    r"|[「『“‘«](?P<wide>[^\n」』”’»]{1,200})[」』”’»]"
)
_LETTER = r"""(?:(?!\\[nrt"']|</|&&|[;&,][A-Za-z_][\w ]{0,30}[=:])[^\s"'`\u2000-\uffff])"""
_VALUE = re.compile(rf"""{_QUOTED}|(?:\\?["'`](?!`))?(?P<bare>{_LETTER}{{1,{JUDGED}}})""")
_PUNCTUATION = ".,;:)]}*|\\"
_REST = re.compile(f"{_LETTER}*")
_REFERENCE = re.compile(
    r"\$(?:[{(]|[A-Za-z_][A-Za-z_:]*\d?\b|[A-Z_][A-Z\d_]*\b|\d$)|[<{\[(=|>]|[#@]\{|%[({]|%\w+%|%\w$"
    r"|--?[a-z]|[~.]{1,2}[/\\]|/[a-z._-]+(?:/|$)|[A-Z]:\\|\w+://|arn:|[*&!@:]+[a-z_A-Z]+$"
    r"|[A-Za-z_][\w.:?!-]*[(\[<](?:$|[\w.,<\[(]*(?:[)\]>]|$))|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"
    r"|[A-Za-z_]{1,20}(?:(?:[?!]?\.|::|->)[A-Za-z_]{1,30}\d{0,2})+!?$|[\^~v]?\d+(?:\.[\dx]+)+"
    r"|[\w./-]+\.[a-z]{1,4}(?::\d+)*$|[\w.+-]+@[a-z-]+(?:\.[a-z]+)+$|\d{4}-\d\d-\d\d|\d+:\d+"
)
_PLACEHOLDER = re.compile(
    r"(?i)redacted|\[purged|\.\.\.|\*\*\*|xxxx|•|\$\{|\{\{|\{\w*\}|<[a-z_ -]+>"
    r"|placeholder|[_-]here$"
    r"|(?:^|[_-])(?:your|dummy|fake|mock|sample|example)(?:[_ -]|$)|^(?:change|replace)[_-]?me"
    r"|^(.)\1+$"
)
_ITS_OWN_NAME = re.compile(r"(?i)pass(?:w|phr|$)|pwd|token|key|credential|^(?:my.?)?secret$")
_TERM = re.compile(
    r"(?i)(?:base|argon|sha|md|utf|aes|rsa|[hrep]s|ed|x|pbkdf|oauth|uuidv?|u?int|[uif]|bytes|v"
    r"|tls|ipv|fido|pkcs|iso|rfc|varchar|latin|log|http|ec|s|k|win|python|auth)-?\d+"
    r"(?:[a-z]{0,2}|url|array|crypt)(?:[-/+]\w+)*|\d+-?[a-z]{1,10}(?:-[a-z]+)*|\d+[-+]\d*"
)
_COMMON = frozenset(
    """str string text bytes int integer number bool boolean any unknown object char varchar true
    false none null nil undefined empty blank unset yes off optional required missing invalid
    hidden hashed encrypted value default same see ask the and for with that this from not are
    was will flag option argument parameter prompt input field takes sets instead when then here
    todo tbd test foo bar user username name email env stdin include omit auto never always
    await new function lambda self wrong incorrect unchanged must should""".split()
)
# A word or a number: what people build names from.
_TAME = re.compile(r"(?:[A-Z]?[a-z]{1,24}|[A-Z]{1,15})\d{0,4}|\d+[a-z]{0,4}|")
# Keys come in base64 or hex. A UUID is an id.
_ENCODED = re.compile(r"(?![\da-f]{8}-[\da-f]{4}-)(?:base64:)?[\w+/=.~%-]+", re.A)
_CAMEL = re.compile(r"[A-Za-z]+(?:\d{1,3}[A-Z][A-Za-z]*)?\d{0,4}")
_WORD = re.compile(r"[A-Z][a-z]{2,}|^[a-z]{2,}|(?:Is|In|On|To|By|Of|ID|URL|UUID|API)(?![a-z])")


def value_at(text: str, at: int) -> tuple[Span, bool] | None:
    """Return the start of the value at a place, and whether it is in quotes."""
    if not (match := _VALUE.match(text, at)):
        return None
    if not match["bare"]:
        return match.span("inner" if match["inner"] else "wide"), True
    start, end = match.span("bare")
    if text.startswith("…", end):
        # It was cut short, and so may be a prefix that shows only the kind of key.
        end = start if end - start < 12 else end
    if match["bare"].endswith(("...", "***")) and end - start < 16:
        return None
    return (start, start + len(text[start:end].rstrip(_PUNCTUATION))), False


def secret_at(text: str, at: int, least: Look) -> Span | None:
    """Return the whole of the value at a place, if it has at least the given look."""
    if not (found := value_at(text, at)):
        return None
    start, end = found[0]
    if look_of(text[start:end]) < least:
        return None
    was_cut_for_judging = end - start >= JUDGED - 4
    if was_cut_for_judging and (rest := _REST.match(text, end)):
        end += len(rest[0].rstrip(_PUNCTUATION))
    return start, end


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def look_of(value: str) -> Look:
    if len(value) < 3 or _REFERENCE.match(value) or is_placeholder(value):
        return Look.NOTHING
    core = value.rstrip("!?")
    if core.lower() in _COMMON or not any(map(str.isalnum, core)) or _TERM.fullmatch(core):
        return Look.NOTHING
    if " " in core:
        return _look_of_phrase(core)
    if core.isdigit():
        if len(core) > 15:
            return Look.MIXED
        return Look.NUMBERED if len(core) > 3 else Look.NOTHING
    parts = re.split(r"[-_./:]", core)
    wild = [part for part in parts if not _is_tame(part)]
    if wild and len(core) >= 8:
        is_random = len("".join(wild)) >= 16 and _ENCODED.fullmatch(core)
        if is_random:
            return Look.RANDOM
        return Look.MIXED
    has_digit = any(map(str.isdigit, core))
    if _ITS_OWN_NAME.search(core) and not re.search(r"\d\d|\d!", value):
        return Look.NOTHING
    return Look.NUMBERED if len(core) >= 6 and (has_digit or wild) else Look.WORDS


def _look_of_phrase(phrase: str) -> Look:
    """A phrase is a message or a label, unless it has an odd word or reads as no sentence."""
    words = phrase.split()
    oddest = max(map(look_of, words), default=Look.NOTHING)
    is_sentence = bool(_COMMON.intersection(phrase.lower().split())) or phrase.endswith((".", ":"))
    if oddest > Look.WORDS and not is_sentence:
        return min(oddest, Look.MIXED)
    if _ITS_OWN_NAME.search(phrase) and (is_sentence or not phrase.islower()):
        return Look.NOTHING
    if is_sentence or _ITS_OWN_NAME.search(phrase):
        return Look.PHRASE
    return Look.WORDS


def _is_tame(part: str) -> bool:
    if not part.isascii():
        return part.isalpha()
    if _TAME.fullmatch(part) or _TERM.fullmatch(part):
        return True
    # In camel case, most letters are in words that can be spoken.
    spoken = sum(len(word) for word in _WORD.findall(part) if _is_spoken(word.lower()))
    is_mostly_words = spoken >= len(part) * (0.65 if len(part) >= 16 else 0.55)
    return is_mostly_words and bool(_CAMEL.fullmatch(part))


def _is_spoken(word: str) -> bool:
    return bool(re.search("[aeiouy]", word)) and not re.search("[^aeiouy]{5}|q[^ul]", word)
