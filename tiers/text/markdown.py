"""The little of Markdown that Tiers needs to know: code, comments and sentences."""

from __future__ import annotations

import re

CODE_BLOCK = re.compile(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)", re.M | re.S)
# A block or a span. Put first among alternatives, it keeps the others from matching in code.
CODE = re.compile(
    rf"{CODE_BLOCK.pattern}|(?<![`\\])(?P<ticks>`{{1,3}})(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)",
    CODE_BLOCK.flags,
)
_CODE_OR_COMMENT = re.compile(rf"{CODE.pattern}|(?P<comment><!--(?:(?!<!--).)*?-->)", CODE.flags)
# Marks that stand apart from any word, such as ?? and ?., are operators and end nothing.
_GAP = (
    r"(?<=[^\s.][.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!etc\.)(?<![\s(][?!][?!.])\s+"
    r"|(?<=\w)\.{2,}\s+"
)
_ALWAYS = r"\n|(?<=[。！？])"
_BOUNDARY = re.compile(f"{_GAP}|{_ALWAYS}")
_BOUNDARY_BEFORE_CAPITAL = re.compile(f"(?:{_GAP})(?=[A-Z`])|{_ALWAYS}")


def mask_code(text: str) -> str:
    """Text of the same length, in which nothing inside a code block can match."""
    return CODE_BLOCK.sub(lambda block: "~" * len(block[0]), text)


def without_comments(text: str) -> str:
    """Return a text without its HTML comments. One in code, or never closed, is text."""
    if "<!--" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)


def statements_in(text: str) -> list[str]:
    """Return the sentences of a Markdown text's paragraphs and list items."""
    found = []
    for block in re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)])\s|#)", CODE_BLOCK.sub("", text)):
        lines = [line for line in block.split("\n") if not re.match(r"\s*(?:#|\||[-=<>]{3})", line)]
        item = " ".join(re.sub(r"^\s*(?:[-*+]|\d+[.)])\s+", "", "\n".join(lines)).split())
        found += split_sentences(item, needs_capital=True)
    return [statement for statement in found if len(statement) > 3]


def split_sentences(text: str, needs_capital: bool = False) -> list[str]:
    """Return the sentences of a text, stripped. A line break also ends one.

    `needs_capital` suits documents, where a full stop before lower case ends an abbreviation.
    """
    boundary = _BOUNDARY
    if needs_capital:
        boundary = _BOUNDARY_BEFORE_CAPITAL
    return [sentence for part in boundary.split(text) if (sentence := part.strip())]
