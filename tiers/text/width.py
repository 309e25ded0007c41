"""Fitting text into a number of characters or tokens."""

from __future__ import annotations

from math import ceil

from tiers.text.terms import is_cjk, terms


def shorten(text: str, width: int) -> str:
    """Text on one line, cut at a word where there is one."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    cut = line[: width - 1]
    if " " in cut[width // 2 :]:
        cut = cut.rpartition(" ")[0]
    return cut + "…"


def count_tokens(text: str) -> int:
    """Estimate tokens, erring high: one for 3.5 ASCII characters, and one for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return ceil(plain / 3.5) + len(text) - plain


def fit_tokens(text: str, tokens: int) -> str:
    """Shorten text to a number of tokens by dropping its middle."""
    kept, shown = len(text), text
    while (size := count_tokens(shown)) > tokens and kept > 0:
        kept = min(kept - 1, kept * max(tokens, 0) // size)
        shown = f"{text[: kept // 2]} […] {text[len(text) - kept // 2 :]}"
    return shown


def snippet(text: str, query: str, width: int = 200) -> list[tuple[str, bool]]:
    """Return the words around the best match, each with whether it matches the query."""
    wanted = set(terms(query))
    words = [piece for word in text.split() for piece in _pieces(word, width // 8)]
    hits = [wanted.intersection(terms(word)) for word in words]
    span = width // 7
    starts = [n for n, hit in enumerate(hits) if hit][:200]
    best = max(starts, key=lambda n: len(set().union(*hits[n : n + span])), default=0)
    start = end = 0 if len(text) <= width else max(0, best - 4)
    while end < len(words) and sum(map(len, words[start:end])) + end - start < width:
        end += 1
    shown = [(words[n], bool(hits[n])) for n in range(start, end)]
    if start:
        shown.insert(0, ("…", False))
    if end < len(words):
        shown.append(("…", False))
    return shown


def _pieces(word: str, size: int) -> list[str]:
    """Split a long word, since a script without spaces makes one endless word."""
    if word.isascii() or not any(map(is_cjk, word)):
        size *= 4
    return [word[n : n + size] for n in range(0, len(word), size)]
