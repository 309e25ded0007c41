"""An error line as words, without whoever reported it and wherever it was raised."""

from __future__ import annotations

import re

from tiers.text.symptoms import ABSENCE, has_phrase

_TOKEN = re.compile(r"->|[\w@~./\\+$=*-]*[\w+*](?::\d+)*(?:\(\d+,\d+\))?")
_REPORTER = re.compile(
    r"(?:\S+[:(]\d+[\d:,)]*(?: -)?(?: |$))?(?:(?:line )?\d+$|[\w.]*(?:Error|Exception)(?: |$)"
    r"|(?:[Ff]atal |Parse |Runtime )?(?:error|ERROR|fatal)\b(?: near line \d+)?)?"
)
# Shells and make each have their own words for a program that is not installed.
_NO_COMMAND = re.compile(
    r"(?:^|: )([\w.+-]+): (?:command )?not found$|command not found: (\S+)$"
    r"|^g?make\S*: ([\w.+-]+): No such file"
)
_ASIDE = re.compile(
    r" \((?:did you|perhaps|maybe)[^)]*\)|\. Did you mean.*|(?<=: )(?:in prepare|stepping), "
    r"| \(\d+\)$"
)


def words(text: str) -> list[str]:
    return _TOKEN.findall(text)


def message(line: str) -> str:
    """Return what an error line says, without the program, place or label before it.

    `bash: line 1: jq: command not found` becomes `jq: command not found`.
    """
    if missing := _NO_COMMAND.search(line):
        return f"{missing[missing.lastindex or 0]}: command not found"
    parts = _ASIDE.sub("", line).split(": ")
    while len(parts) > 2 and " " not in parts[0] and not parts[0].startswith("error["):
        del parts[0]
    while len(parts) > 1:
        rest = parts[0]
        if reporter := _REPORTER.match(rest):
            rest = rest[reporter.end() :]
        # `KeyError: 'name'` is nothing without its class.
        if rest == parts[0] or (len(parts) == 2 and " " not in parts[1] and parts[0][-1].isalpha()):
            break
        if rest:
            parts[0] = rest
        else:
            del parts[0]
    return ": ".join(parts)


def tokens(line: str) -> list[str]:
    """The words of a line's message. A location is `<at>`, and one leads if the line had one."""
    found = [_mask_location(word) for word in words(message(line))[:60]]
    is_located = "<at>" in map(_mask_location, words(line[:200])[:1])
    if is_located and found[:1] != ["<at>"]:
        return ["<at>", *found]
    return found


def is_absence(text: str) -> bool:
    """Whether an error says that something is missing, as `No module named 'yaml'` does."""
    lower = text.lower().replace("'t", " t")
    return lower.startswith(("symbol", "undefined")) or has_phrase(lower, ABSENCE)


def _mask_location(word: str) -> str:
    """Return `<at>` for `app.py:12` or `app.ts(3,7)`; keep other words, and `localhost:5432`."""
    place = word.partition(":")[0].partition("(")[0]
    is_address = (
        place.replace(".", "").isdigit() or place == "localhost" or place.endswith((".com", ".io"))
    )
    if place == word or is_address:
        return word
    return "<at>"
