"""What the summary of a test run or a check says."""

from __future__ import annotations

import re

_NOTHING = re.compile(
    r"(?im)no test files|no tests? (?:were )?(?:found|to run|ran)|no (?:python|source) files found"
    r"|\b(?:ran|running|found|executed) 0 tests?\b|^\W*tests 0$|^\s*0 (?:passing|examples)\b"
    r"|^[= ]*\d+ (?:skipped|deselected)\b.* in [\d.]+s|tests are skipped|:test NO-SOURCE"
    r"|^make.*(?:nothing to be done for .*|' is up to date)|no tasks were executed"
    r"|\d+ tests? collected in|^\s*Tests +\d+ skipped|coverage: 0\.0% of statements"
    r"|tests run: (\d+),.* skipped: \1\b"
)
_SOME_PASSED = re.compile(
    r"(?im)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?! \[no)"
    r"|^\W*pass [1-9]|\bran [1-9]\d* tests?\b|tests run: ([1-9]\d*),(?!.* skipped: \1\b)"
    r"|\b[1-9]\d* examples?,"
)
_SOME_FAILED = re.compile(
    r"(?m)(?:^\W*|[,;:|=] +|Tests +|Files +)[1-9]\d* "
    r"(?:(?:tests? )?fail(?:ed|ing|ures?)?\b(?! to)|errors?\b(?! [a-z]{3}))"
    r"|^\W*(?:FAIL|FAILED)\b|^\W*fail [1-9]|(?:Failures|Errors): [1-9]"
)
_CLOSING_LINES = 12


def ran_nothing(output: str) -> str:
    """Return the words in which a check says that it had nothing to check, if no part of it did."""
    found = _NOTHING.search(output)
    return found[0].strip() if found and not _SOME_PASSED.search(output) else ""


def hidden_failure(output: str) -> str:
    """Return the closing count of failures of a run that exited 0, as one with `|| true` does."""
    found = _SOME_FAILED.search("\n".join(output.rstrip().split("\n")[-_CLOSING_LINES:]))
    return found[0].strip() if found and re.search(r"\d", found[0]) else ""


def reports_a_pass(output: str) -> bool:
    return bool(_SOME_PASSED.search(output)) and not _SOME_FAILED.search(output)
