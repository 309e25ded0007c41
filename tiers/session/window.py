"""Fitting a conversation into a model's input."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

from tiers.session.history import Turn

# A brief shows this much of a message. What a person says matters; a reply is only context.
_SHOWN = {"user": 3000, "assistant": 500}
_OVERHEAD = 8


def count_tokens(text: str) -> int:
    """An estimate that errs high: a token for 3.5 ASCII characters, and one for any other."""
    plain = len(text.encode("ascii", "ignore"))
    return ceil(plain / 3.5) + len(text) - plain


def shown_text(turn: Turn) -> str:
    limit = _SHOWN[turn.role]
    if len(turn.text) <= limit:
        return turn.text
    return f"{turn.text[: limit // 2]} […] {turn.text[-limit // 2 :]}"


def size(turns: Sequence[Turn]) -> int:
    return sum(count_tokens(shown_text(turn)) + _OVERHEAD for turn in turns)


def trim(seen: Sequence[Turn], room: int, share: float) -> list[Turn]:
    """Drop the oldest share of whole turns until the rest fit.

    Only turns that extraction has seen, and the summary covers, may be given.
    """
    kept = list(seen)
    while kept and size(kept) > room:
        del kept[: max(1, ceil(len(kept) * share))]
    return kept
