"""The little of Markdown that Tiers needs to know."""

from __future__ import annotations

import re

CODE_BLOCK = re.compile(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)", re.M | re.S)
# A block or a span. Put first among alternatives, it keeps the others from matching in code.
CODE = re.compile(
    rf"{CODE_BLOCK.pattern}|(?<![`\\])(?P<ticks>`{{1,3}})(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)",
    CODE_BLOCK.flags,
)
_CODE_OR_COMMENT = re.compile(rf"{CODE.pattern}|(?P<comment><!--(?:(?!<!--).)*?-->)", CODE.flags)


def mask_code(text: str) -> str:
    """Text of the same length, in which nothing inside a code block can match."""
    return CODE_BLOCK.sub(lambda block: "~" * len(block[0]), text)


def without_comments(text: str) -> str:
    """Return a text without its HTML comments. One in code, or never closed, is text."""
    if "<!--" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)
