"""Whether a command failed, and how, by the phrases of its output. On the hook path; no `re`.

A phrase is in lower case and is found anywhere in a text, so "unrecogni" covers both spellings
and a space at the end of a phrase counts.
"""

from __future__ import annotations

# The signals are bits, since importing `enum` would slow every hook.
# Something is missing, so the error is about that very thing: "No module named 'yaml'".
# `error_words.is_absence` reads "can't" as "can t", the way it stands in a line's tokens.
ABSENCE = 1
# The line says why something failed: "Connection refused".
CAUSE = 2
# The machine, or the way a tool was called, is at fault. The next agent will meet the same error.
ENVIRONMENT = 4
# The program is absent or the wrong one, so another may do its job: "python: command not found".
WRONG_TOOL = 8
# A failing test or a slip in new code, which is the ordinary course of work: "AssertionError".
ITERATION = 16
# The line calls itself an error: "fatal: ...".
LABEL = 32

PHRASES = {
    "--- fail": ITERATION,
    ": not found": ENVIRONMENT | WRONG_TOOL,
    "[rejected]": LABEL,
    "abort": LABEL,
    "already": CAUSE,
    "already in use": ENVIRONMENT,
    "are not": CAUSE,
    "assert ": ITERATION,
    "assertionerror": ITERATION,
    "bad ": CAUSE,
    "bad substitution": ENVIRONMENT | WRONG_TOOL,
    "can t find": ABSENCE,
    "can t locate": ABSENCE,
    "can't": CAUSE,
    "can't locate": ENVIRONMENT,
    "can't open file": ENVIRONMENT,
    "cannot": CAUSE,
    "cannot connect": ENVIRONMENT,
    "cannot find": ABSENCE,
    "cannot find main": ENVIRONMENT,
    "cannot find module": ENVIRONMENT,
    "cannot find package": ENVIRONMENT,
    "cannot import": ABSENCE,
    "cannot load": ABSENCE,
    "cannot locate": ABSENCE,
    "cannot open": ABSENCE,
    "certificate": ENVIRONMENT,
    "command not found": ENVIRONMENT | WRONG_TOOL,
    "configured to use": ENVIRONMENT | WRONG_TOOL,
    "conflict": CAUSE,
    "conflict (": ITERATION,
    "connection refused": ENVIRONMENT,
    "could not": CAUSE,
    "could not connect": ENVIRONMENT,
    "could not find": ABSENCE | ENVIRONMENT,
    "could not resolve": ENVIRONMENT,
    "couldn't": CAUSE,
    "database is locked": ENVIRONMENT,
    "denied": CAUSE,
    "did not": CAUSE,
    "did not match": ABSENCE,
    "did not match any file": ENVIRONMENT,
    "does not": CAUSE,
    "does not contain": ABSENCE,
    "does not exist": ABSENCE,
    "doesn't": CAUSE,
    "econnrefused": ENVIRONMENT,
    "environment variable": ENVIRONMENT,
    "eresolve": ENVIRONMENT,
    "error": LABEL,
    "error ts": ITERATION,
    "exception": LABEL,
    "expect(": ITERATION,
    "expected": CAUSE,
    "externally-managed": ENVIRONMENT | WRONG_TOOL,
    "fail": LABEL,
    "fatal": LABEL,
    "fixture '": ENVIRONMENT,
    "has no ": CAUSE,
    "ignored by": CAUSE | ENVIRONMENT,
    "illegal": CAUSE,
    "illegal option": ENVIRONMENT,
    "importerror": ENVIRONMENT,
    "incompatible": CAUSE,
    "index.lock": ENVIRONMENT,
    "invalid": CAUSE,
    "invalid option": ABSENCE | ENVIRONMENT,
    "is not": CAUSE,
    "is not the": ENVIRONMENT | WRONG_TOOL,
    "keyerror": ABSENCE | ENVIRONMENT,
    "locked": CAUSE,
    "mismatch": CAUSE,
    "missing": ABSENCE | CAUSE,
    "missing script": ENVIRONMENT,
    "missing separator": ENVIRONMENT,
    "must ": CAUSE,
    "nameerror": ITERATION,
    "never defined": ABSENCE,
    "no matches found": ENVIRONMENT,
    "no matching": ABSENCE,
    "no module": ABSENCE | CAUSE,
    "no module named": ENVIRONMENT | WRONG_TOOL,
    "no required": ABSENCE,
    "no required module": ENVIRONMENT,
    "no rule": ABSENCE | CAUSE,
    "no rule to make": ENVIRONMENT,
    "no space": CAUSE,
    "no such": ABSENCE | CAUSE,
    "no such column": ENVIRONMENT,
    "no such file": ENVIRONMENT,
    "no such table": ENVIRONMENT,
    "no upstream": ENVIRONMENT,
    "not a ": CAUSE,
    "not a git": ABSENCE,
    "not a git repo": ENVIRONMENT,
    "not a member": ABSENCE,
    "not allowed": CAUSE,
    "not available": ABSENCE,
    "not declared": ABSENCE | CAUSE,
    "not defined": ABSENCE | CAUSE,
    "not found": ABSENCE | CAUSE,
    "not in ": ABSENCE | CAUSE,
    "not installed": ABSENCE | CAUSE | ENVIRONMENT,
    "not permitted": CAUSE,
    "not provide": ABSENCE,
    "not recognized": ABSENCE | ENVIRONMENT | WRONG_TOOL,
    "not set": ABSENCE | CAUSE | ENVIRONMENT,
    "not supported": CAUSE | ENVIRONMENT,
    "not used": CAUSE,
    "out of ": CAUSE,
    "out of memory": ENVIRONMENT,
    "panic": LABEL,
    "parse error": WRONG_TOOL,
    "parse error near": ENVIRONMENT,
    "permission denied": ENVIRONMENT,
    "refused": CAUSE,
    "refusing": CAUSE,
    "rejected": CAUSE,
    "required": CAUSE,
    "requires": CAUSE,
    "requires python": ENVIRONMENT,
    "serializable": ABSENCE,
    "syntax error near": ENVIRONMENT,
    "timed out": CAUSE,
    "too few": CAUSE,
    "too many": CAUSE,
    "unable to": CAUSE,
    "unable to read": ENVIRONMENT,
    "unable to resolve": ENVIRONMENT,
    "unbound": ABSENCE | CAUSE,
    "unbound variable": ENVIRONMENT,
    "undeclared": ABSENCE,
    "undefined": CAUSE,
    "undefined function": ABSENCE,
    "undefined ref": ABSENCE,
    "undefined reference": ENVIRONMENT,
    "undefined sym": ABSENCE,
    "unexpected": CAUSE,
    "unknown": ABSENCE | CAUSE,
    "unknown command": ENVIRONMENT,
    "unknown flag": ENVIRONMENT,
    "unknown option": ENVIRONMENT,
    "unknown revision": ENVIRONMENT,
    "unrecogni": ABSENCE,
    "unrecognised": CAUSE,
    "unrecognized": CAUSE | ENVIRONMENT,
    "unresolved": ABSENCE | CAUSE,
    "unsupported": CAUSE,
    "unterminated": CAUSE,
    "unused": CAUSE,
    "would be": CAUSE,
}

# Markers of failure as tools print them. Unlike phrases, they count only in this exact case.
_MARKERS_AT_LINE_START = (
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
_MARKERS_ANYWHERE = (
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
    " failing\n",
)
_HOUSE_RULE = ("must not be", "is forbidden", "is banned", "is not checked", "restricted")
_SUMMARY_LINES = 8
_BY_SIGNAL: dict[int, list[str]] = {}


def has_failed(line: str, output: str, *, is_error: bool, has_exit_code: bool = True) -> bool:
    """Return whether a line of shell failed. `is_error` is what its host made of it.

    An exit code outranks the output. But it says nothing of `pytest` in `pytest | tail`, or in
    `pytest; echo done`, and there the output decides.
    """
    if is_error:
        return True
    if has_exit_code and not any(mark in line for mark in "|;\n"):
        return False
    if not _reads_as_failure(output, has_exit_code):
        return False
    from tiers.text.clean import clean
    from tiers.text.programs import all_commands, is_complaint, looks
    from tiers.text.summaries import reports_a_pass

    # Tests log errors on purpose, and their closing summary outranks those.
    output = clean(output)
    ending = "\n".join(output.rstrip().split("\n")[-_SUMMARY_LINES:])
    if (
        reports_a_pass(ending)
        and reports_a_pass(output)
        and not shows_failure(ending.rpartition(" pass")[2])
    ):
        return False
    unproven = [c for c in all_commands(line) if not (has_exit_code and c.decides_status)]
    if not line or not all(map(looks, unproven)):
        return True
    complaints = (printed for printed in output.split("\n") if is_complaint(printed, unproven))
    return _reads_as_failure("\n".join(complaints), has_exit_code=False)


def _reads_as_failure(output: str, has_exit_code: bool) -> bool:
    if shows_failure(output):
        return True
    # A refused option is short and is not always called an error.
    if "sage:" in output[:400] and is_environmental(output[:120]):
        return True
    return not has_exit_code and is_environmental(output[-2000:])


def has_phrase(text: str, signal: int) -> bool:
    """Whether a text, in any case, contains a phrase that gives this signal."""
    if signal not in _BY_SIGNAL:
        _BY_SIGNAL[signal] = [phrase for phrase, signals in PHRASES.items() if signals & signal]
    return any(map(text.lower().__contains__, _BY_SIGNAL[signal]))


def shows_failure(output: str) -> bool:
    """Whether a text has a marker of failure."""
    text = output[-6000:]
    if any(
        sign in text for sign in _MARKERS_ANYWHERE if sign != " failed" or " 0 failed" not in text
    ):
        return True
    return any(f"\n{sign}" in text or text.startswith(sign) for sign in _MARKERS_AT_LINE_START)


def is_environmental(error: str) -> bool:
    """Whether the machine or the way a tool was called is at fault, rather than the code."""
    return has_phrase(error, ENVIRONMENT)


def breaks_house_rule(error: str) -> bool:
    """Whether an error comes from a linter rule that this project chose for itself."""
    return any(phrase in error for phrase in _HOUSE_RULE)


def is_routine_failure(error: str) -> bool:
    """Whether an error is a failing test or a slip in new code, which teaches nothing."""
    return has_phrase(error, ITERATION)
