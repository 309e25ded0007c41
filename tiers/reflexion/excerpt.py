"""The part of a long output that is worth keeping with a lesson."""

from __future__ import annotations

import re
from functools import lru_cache

from tiers.redaction.redact import redact
from tiers.reflexion.key_lines import error_scores, key_line, key_lines, plain
from tiers.text.clean import clean
from tiers.text.symptoms import breaks_house_rule, is_environmental, is_routine_failure

_SHORT = 500
# Headings, and verdicts that any failure of the same program would print.
_SAYS_NOTHING = re.compile(
    r"(?i)^(?:#+ |@@ |title:|(?:\w+ )?[=*─━-]{3})|\bELIFECYCLE\b|see above"
    r"|exit(?:ed)?(?: with)?(?: non-zero)?(?: exit)?(?: code| status)?:? \(?\d+\W*$"
    r"|^\W*(?:\w+:? ){0,5}(?:failed|failures?|errors?|errors? occurred)(?: \(\d+\))?\W*$"
)
_REJECTED_FLAG = re.compile(r"\n((?:unknown|unrecognized) (?:flag|option)\b.*)")
_VARIABLE = re.compile(r"\b(?!ERR_)[A-Z]+_[A-Z_]+\b")
_UNSET = re.compile(r"(?i)\b(?:missing|not set|unset|unbound|required|must be set|KeyError)\b")
_MOST_DROPPED = 4


def is_instructive(output: str) -> bool:
    """Return whether a failure may show more than the state of the code."""
    ends = f"{output[:3000]}\n{output[3000:][-3000:]}"
    if is_environmental(ends) or breaks_house_rule(ends) or names_unset_variable(ends):
        return True
    return not is_routine_failure(ends)


def names_unset_variable(error: str) -> bool:
    """Return whether an error says that a variable of the environment is not set."""
    return any(_VARIABLE.search(line) and _UNSET.search(line) for line in error.split("\n"))


def excerpt(output: str) -> str:
    """Short output whole; of longer output, the lines that identify it. Both without secrets."""
    text = plain(output).strip()
    if text.startswith("Exit code "):
        text = text.partition("\n")[2].strip()
    half = text[: len(text) // 2].strip()
    # Some clients print a failure's output twice.
    if half and text.endswith(half) and len(half) > len(text) / 2 - 3:
        text = half
    text = redact(clean(text))
    if len(text) <= _SHORT:
        return text
    lines = key_lines(text)
    # Out of their context the lines may rank otherwise, and the first must stay first.
    while len(lines) > 1 and (first := key_lines("\n".join(lines))[0]) != lines[0]:
        if first in lines:
            lines.remove(first)
        else:
            lines.remove(lines[-1])
    return "\n".join(lines)


# An error usually comes several times before it is fixed.
@lru_cache(maxsize=256)
def telling_excerpt(output: str) -> str:
    """Return an excerpt whose key line tells this failure from others, or nothing."""
    # The program stopped there, so whatever came before is the output of another.
    if len(output) > _SHORT and (rejected := _REJECTED_FLAG.search(output[-3000:])):
        return excerpt(rejected[1])
    error = excerpt(output)
    for _ in range(_MOST_DROPPED):
        line = key_line(error)
        if not line:
            return ""
        if not _SAYS_NOTHING.search(line):
            # With no sign of an error in it, the last line of a long output is only the last line.
            if len(output) > _SHORT and not any(error_scores(error.split("\n"))):
                return ""
            return error
        error = "\n".join(other for other in error.split("\n") if line not in other)
    return ""


def blaming_lines(error: str) -> str:
    """Return the lines of an excerpt that a guard is learned from, the most telling first."""
    if is_routine_failure(error) and not names_unset_variable(error):
        return ""
    lines = key_lines(error)
    if lines and lines[0].endswith(":"):
        # It introduces a list of what is at fault.
        lines.insert(1, error.partition(lines[0])[2].strip().partition("\n")[0][:200])
    return "\n".join(lines)
