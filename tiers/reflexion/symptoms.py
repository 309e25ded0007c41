"""What kind of failure some output shows, by plain search. On the hook path; no `re`."""

from __future__ import annotations

_OPENERS = (
    "Traceback (most",
    "fatal:",
    "error:",
    "error[",
    "Error:",
    "ERROR",
    "npm ERR!",
    "npm error",
    "panic:",
    "FAIL",
)
_ANYWHERE = (
    "Error: ",
    "Exception: ",
    ": error",
    " error TS",
    "fatal error",
    "command not found",
    ": not found",
    "No such file or directory",
    "no such file or directory",
    "Permission denied",
    "unbound variable",
    "*** ",
    "undefined reference",
    " failed",
)
# The tool, the machine or the way it was called is at fault, and the next agent will meet the same.
_ENVIRONMENT = (
    "command not found|: not found|no such file|no module named|cannot find module"
    "|cannot find main|cannot find package|could not find|can't locate|can't open file"
    "|not installed|importerror|permission denied|unbound variable|environment variable|not set"
    "|keyerror|connection refused|econnrefused|already in use|parse error near|syntax error near"
    "|bad substitution|unknown option|unrecognized|invalid option|illegal option|unknown flag"
    "|unknown command|missing script|no rule to make|did not match any file|unknown revision"
    "|ignored by|no upstream|not a git repo|no such column|no such table|configured to use"
    "|externally-managed|requires python|not supported|undefined reference|certificate"
    "|cannot connect|could not connect|is not the|unable to read|database is locked|index.lock"
    "|no required module|no matches found|eresolve|fixture '|not recognized|missing separator"
    "|out of memory|unable to resolve|could not resolve"
).split("|")
_HOUSE_RULE = ("must not be", "is forbidden", "is banned", "is not checked", "restricted")
_ITERATION = (
    "assertionerror",
    "assert ",
    "expect(",
    "--- fail",
    "conflict (",
    "error ts",
    "nameerror",
)


def shows_failure(output: str) -> bool:
    """Whether a command that exited 0, as `pytest | tail` does, seems to have failed."""
    text = output[-6000:]
    if any(sign in text for sign in _ANYWHERE if sign != " failed" or " 0 failed" not in text):
        return True
    return any(f"\n{sign}" in text or text.startswith(sign) for sign in _OPENERS)


def is_environmental(error: str) -> bool:
    text = error.lower()
    return any(map(text.__contains__, _ENVIRONMENT))


def breaks_house_rule(error: str) -> bool:
    """A linter rule that this project chose, which no general knowledge would predict."""
    return any(phrase in error for phrase in _HOUSE_RULE)


def is_iteration(error: str) -> bool:
    """A red test or a slip in new code: the ordinary course of work."""
    text = error.lower()
    return any(phrase in text for phrase in _ITERATION)
