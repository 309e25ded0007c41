"""Telling a line that defines a name from one that uses it. Before an edit, on the hook path."""

from __future__ import annotations

import re

NAME = re.compile(r"[^\W\d][\w$]*")
_LONGEST_LINE = 400
_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract"
    r"|async|unsafe|extern|inline|open|override|sealed|data|declare|const|suspend|partial|typedef"
    r"|local|case|enum) +)*"
)
# What stands before the name: a keyword, and perhaps a receiver or the name's owner.
_DECLARES = re.compile(
    rf"\s*{_MODIFIERS}(?:def\w*|class|function\*?|func|fn|fun|type|struct|enum|interface|trait"
    r"|module|object|record|union|protocol|#define) +(?:[(<][^()]*[)>] *)?(?:\w+[.:]+)*"
)
_BINDS = re.compile(rf"\s*{_MODIFIERS}(?:(?:const|let|var|val|static) +)?")
_TYPES = re.compile(
    r"\s*(?!(?:if|else|for|while|switch|match|return|await|new|throw|yield|assert|raise|with|go"
    r"|defer|from|import|print|not|elif|case)\b)(?:[\w$][\w<>\[\],.?:]*[ *&]+)*(?:\w+::)*"
)
_ASSIGNED = re.compile(r"(?: *:[^=]+| +[\w.\[\]*]+)? *=(?![=>])")
_IS_FUNCTION = re.compile(r"=> *[{(]?$|= *(?:async )?function\b")
_OPENS_BODY = re.compile(r"""(?:<.*>)?\([^'"()]*\)[^;()='"]*\{ *(?:.*\})?$""")
_OPENS_PARAMETERS = re.compile(r"""(?:<.*>)?\((?:[^'"();]*|[^'"();]*\)[\w ]*)$""")


def defined_by(line: str) -> str:
    """Return the function, class, type or constant that a line defines, in the common languages."""
    line = line.rstrip()
    for found in NAME.finditer(line) if len(line) < _LONGEST_LINE else ():
        if _defines(line[: found.start()], found[0], line[found.end() :]):
            return found[0]
    return ""


def _defines(before: str, name: str, after: str) -> bool:
    if _DECLARES.fullmatch(f"{before}{name} ") or _BINDS.fullmatch(f"{before}{name} "):
        return False
    if _DECLARES.fullmatch(before):
        return not after.startswith((".", ":")) or not NAME.match(after.lstrip(".:"))
    if _ASSIGNED.match(after):
        # Anything else that is indented is a local variable.
        is_lasting = not before[:1].isspace() or name[0].isupper() or _IS_FUNCTION.search(after)
        is_bound = _BINDS.fullmatch(before) or (name.isupper() and _TYPES.fullmatch(before))
        return bool(is_lasting and is_bound)
    if not after.startswith(("(", "<")) or not _TYPES.fullmatch(before):
        return False
    return bool(_OPENS_BODY.match(after) or (before.strip() and _OPENS_PARAMETERS.match(after)))


def bodies_of(text: str, name: str) -> list[tuple[int, int]]:
    """Return where each definition of a name starts and ends, going by indentation."""
    found, start, depth, offset = [], None, 0, 0
    for line in text.splitlines(keepends=True):
        indent, words = len(line) - len(line.lstrip()), line.strip()
        is_outside = words and indent <= depth and words[0] not in ")]}{" and words != "end"
        if start is not None and is_outside:
            found.append((start, offset))
            start = None
        if start is None and name in line and defined_by(line) == name:
            start, depth = offset, indent
        offset += len(line)
    return found if start is None else [*found, (start, offset)]


def own_name(symbol: str) -> str:
    """Return the name that is defined: `run` of `Retrier.run()`."""
    return "".join(NAME.findall(symbol.partition("(")[0])[-1:])
