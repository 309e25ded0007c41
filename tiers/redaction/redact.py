"""The one place where secrets are removed. All text passes here before it is kept or sent.

A secret is known by its shape, its label or its program, never by looking random alone: that would
mangle commit hashes and ids. Each finder does bounded work at each place, so time is linear.
"""

from __future__ import annotations

from functools import lru_cache

from tiers.redaction.commands import on_command_lines
from tiers.redaction.labelled import labelled
from tiers.redaction.shapes import shaped
from tiers.redaction.values import Span
from tiers.system import limits
from tiers.text.clean import clean
from tiers.text.markdown import CODE_BLOCK

MASK = "[redacted]"
_LONGEST_CACHED = 5000
# Of an overlong message, this much is kept from the end.
_ENDING = 10_000


def redact(text: str) -> str:
    if len(text) > _LONGEST_CACHED:
        return _masked(text)
    return _masked_once(text)


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans(text)]


def safe_text(text: str) -> str:
    """A message as it may be kept or shown."""
    return redact(clean(text[: limits.MESSAGE_CHARS]))


def safe_message(text: str) -> str:
    """A message without secrets. An overlong one loses its middle: people write around a paste."""
    if len(text) <= limits.MESSAGE_CHARS:
        return safe_text(text)
    head = safe_text(text[: limits.MESSAGE_CHARS - 2 * _ENDING])
    # More is redacted than is kept, since the cut may fall inside a secret.
    tail = safe_text(text[-3 * _ENDING :])[-_ENDING:].partition("\n")[2]
    # What was inside a code block must stay so, and what was not must stay out.
    closing, opening = _open_fence(head), _open_fence(text[: len(text) - len(tail)])
    return "\n".join(part for part in (head, closing, "[…]", opening, tail) if part)


def _open_fence(text: str) -> str:
    """The fence of a code block that is still open where a text ends."""
    padded = f"{text}\n"
    return next((block[1] for block in CODE_BLOCK.finditer(padded) if block.end() > len(text)), "")


def _masked(text: str) -> str:
    parts, at = [], 0
    for start, end in _spans(text):
        parts += [text[at:start], MASK]
        at = end
    return "".join(parts) + text[at:]


# Agents run the same commands many times over, and a resumed session repeats its messages.
_masked_once = lru_cache(maxsize=4096)(_masked)


def _spans(text: str) -> list[Span]:
    # İ is the one letter whose lower case is longer, which would shift every place after it.
    lower = text.replace("İ", "i").lower()
    found = [*shaped(text, lower), *labelled(text, lower), *on_command_lines(text, lower)]
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged
