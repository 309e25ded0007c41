"""Where the value of a YAML key is, when it does not simply follow the colon.

Text that is pasted is seldom a whole document, so a YAML parser would refuse most of it.
"""

from __future__ import annotations

import re

from tiers.redaction.values import Span

_LINE_START = re.compile(r"""([ \t]{0,80}(?:[-?] +)?)["']?$""")
# A list of names and values, as Kubernetes has, puts the value under a key of its own.
_COLON = r"""["']?(?:\s{1,80}value)?\s{0,80}:(?=\s)"""
_PROPERTIES = r"(?: {1,8}[&!][\w!:/.-]{0,40}(?=\s)){0,2}"
_HEAD = re.compile(rf"{_COLON}{_PROPERTIES}(?P<sign> {{1,8}}[|>][-+\d]{{0,2}}(?=\s))? {{0,40}}")
_REST_OF_LINE = re.compile(r"(?:#[^\n]{0,200})?\r?\n")
_LINE = re.compile(r"([ \t]*)(- +)?([^\r\n]*)\r?(?:\n|\Z)")
_KEY = re.compile(r"""["']?[\w.-]{1,60}["']?:(?:\s|$)""")
_PLAIN = re.compile(r"""(?:(?! #)[^\r\n]){1,200}""")
_MOST_LINES = 100


def after_properties(text: str, key_end: int) -> int | None:
    """Return where a value starts on its key's line, past any anchor and tag."""
    head = _HEAD.match(text, key_end)
    return head.end() if head and not head["sign"] else None


def value_lines(text: str, key_start: int, key_end: int) -> list[Span]:
    """Return the lines of the value of a key that starts its line: a block, a list or a scalar."""
    line_start = text.rfind("\n", max(0, key_start - 100), key_start) + 1
    opening, head = _LINE_START.match(text, line_start, key_start), _HEAD.match(text, key_end)
    if not head or not (opening or "value" in head[0]):
        return []
    margin = len(opening[1]) if opening else head[0].rpartition("\n")[2].find("value")
    if not (rest := _REST_OF_LINE.match(text, head.end())):
        plain = _PLAIN.match(text, head.end())
        return [(plain.start(), plain.start() + len(plain[0].rstrip()))] if plain else []
    lines: list[Span] = []
    at = rest.end()
    while at < len(text) and len(lines) < _MOST_LINES and (line := _LINE.match(text, at)):
        at = line.end()
        if not line[3]:
            continue
        is_below = len(line[1]) > margin or (len(line[1]) == margin and line[2])
        if not is_below or (not head["sign"] and _KEY.match(line[3])):
            break
        lines.append(line.span(3))
    return lines
