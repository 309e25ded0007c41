"""Matching a file against a note's `paths`."""

from __future__ import annotations

from fnmatch import fnmatchcase
from itertools import product

_MOST_BRACKETS, _MOST_GAPS = 6, 3


def covers(glob: str, name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns_of(glob))


def covers_anywhere(glob: str, name: str) -> bool:
    """As in .gitignore, a bare name matches in any folder."""
    return covers(glob, name) or ("/" not in glob and covers(f"*/{glob}", name))


def patterns_of(glob: str) -> list[str]:
    """Return the plain patterns for the files that a glob names, or that are in such a folder.

    `*` crosses folders, and `{a,b}` is either. `[slug]` is a name in brackets, as web frameworks
    have them, and `*.[jt]s` a choice of letters.
    """
    head, brace, rest = glob.partition("{")
    choices, closed, tail = rest.partition("}")
    if brace and closed and glob.count("{") < 4:
        return [p for choice in choices.split(",") for p in patterns_of(head + choice + tail)]
    first, *later = glob.removeprefix("./").strip("/").split("**/")
    # `**/` is no folder, or any number of whole ones.
    ways = ([part, f"*/{part}"] if n < _MOST_GAPS else [f"*{part}"] for n, part in enumerate(later))
    patterns = (first + "".join(parts) for parts in product(*ways))
    return [r + below for pattern in patterns for r in _readings(pattern) for below in ("", "/*")]


def _readings(pattern: str) -> list[str]:
    """Return a pattern with each `[` taken as itself and, where it may be one, as a choice."""
    head, *rest = pattern.replace("\\[", "[").replace("\\]", "]").split("[")
    if len(rest) > _MOST_BRACKETS:
        return [pattern, "[[]".join([head, *rest])]
    ways = []
    for before, part in zip([f"/{head}", *rest], rest, strict=False):
        word, _, after = part.partition("]")
        is_name = before.endswith("/") and after[:1] in ("", "/") and word.lstrip(".").isalpha()
        ways.append([f"[[]{part}"] if is_name else [f"[[]{part}", f"[{part}"])
    return [head + "".join(parts) for parts in product(*ways)]
