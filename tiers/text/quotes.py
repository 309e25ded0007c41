"""Comparing a quote with what it quotes."""

from __future__ import annotations

import re

_EDGE = "(?:(?<![a-z0-9])|(?![a-z0-9]))"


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
