"""Comparing texts by their very words. `relation` compares what they mean."""

from __future__ import annotations

import re
from functools import lru_cache

_EDGE = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
_SYMBOL = re.compile(r"""[=<>^~|&?$€£¥₩%*!@#+]+(?=[\s\d`])|[=<>^~|&$€£¥₩%]+|(?<!\S)["'](?!\S)""")
_CASED = re.compile(r"(?<!\w)-\w\b|\b[A-Za-z]\w*[a-z][A-Z]\w*|\b\d+ ?[KMGT][Bb]\b")
_PERMITS = re.compile(r"(?i)\b(?:may|can|could|might)\b(?!'t|’t| not| never| only)")
_DIRECTION = re.compile(r"(?i)\b(from|to|into)\b(?: the| an?)? (\w+)")


@lru_cache(maxsize=20_000)
def wording(text: str) -> str:
    """Return a key that two texts share if they have the same words.

    Spacing, a final stop and capitals do not count, except as in `-D` and `userId`.
    """
    line = " ".join(text.split())
    if not line.endswith(" ."):  # In `git add .` it is a word.
        line = line.rstrip(".!。")
    return "\n".join([line.casefold(), *_CASED.findall(line)])


def comparable(text: str) -> str:
    """Text without the differences that copying a quote introduces."""
    return " ".join(re.sub("[‘’“”\"'`]", "", text).casefold().split())


def find_words(text: str, words: str) -> re.Match[str] | None:
    """Find some words in a text, but not as part of longer ones. Both are `comparable`."""
    return re.search(f"{_EDGE}{re.escape(words)}{_EDGE}", text)


def quotes_overlap(first: str, second: str) -> bool:
    """Whether two quotes from one message are of the same remark."""
    mine, theirs = comparable(first).strip(" ."), comparable(second).strip(" .")
    if mine in theirs or theirs in mine:
        return True
    shorter, longer = sorted((mine, theirs), key=len)
    half = len(shorter) // 2
    return shorter[:half] in longer or shorter[half:] in longer


def has_small_difference(old: str, new: str) -> bool:
    """Whether two statements differ in a symbol, a capital or a small word that matters.

    `==` is not `===`, `-d` is not `-D`, "may" is not "must", and "or" is not "and".
    """
    if _symbols(old) != _symbols(new) or bool(_PERMITS.search(old)) != bool(_PERMITS.search(new)):
        return True
    if len(re.findall(r"(?i)\bor\b", old)) != len(re.findall(r"(?i)\bor\b", new)):
        return True
    spellings = {word.casefold(): word for word in _CASED.findall(old)}
    if any(spellings.get(word.casefold(), word) != word for word in _CASED.findall(new)):
        return True
    sources = {word.lower(): way.lower() == "from" for way, word in _DIRECTION.findall(old)}
    turned = ((word.lower(), way.lower() == "from") for way, word in _DIRECTION.findall(new))
    return any(sources.get(word, is_source) != is_source for word, is_source in turned)


def _symbols(text: str) -> list[str]:
    found = _SYMBOL.findall(text.replace("**", "").replace(" & ", " and "))
    return sorted(symbol for symbol in found if symbol not in ("!", "?"))
