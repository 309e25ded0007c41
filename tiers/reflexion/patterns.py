"""Searching output with the patterns that lessons carry, within a limit of time.

Anyone may commit a pattern, and no inspection tells every slow one. `re` cannot be stopped once it
has begun, so they are run by `regex`, which takes a timeout.
"""

from __future__ import annotations

import math
import re
import time

from tiers.system.libraries import enable_libraries

# Seconds of processor time: for one pattern on one line, on all lines, and for all patterns.
_PER_LINE, _PER_PATTERN, _IN_ALL = 0.02, 0.1, 1.0
# Compiling writes out each counted repetition, and has no timeout.
_MOST_REPEATS = 100_000


def pattern_problem(pattern: str) -> str:
    """Why a lesson's pattern cannot be used, or nothing."""
    enable_libraries()
    import regex

    try:
        re.compile(pattern)
        if _is_plainly_slow(pattern):
            return "its pattern repeats a repetition, which can take for ever to match"
        if regex.search(pattern, "", timeout=_PER_LINE):
            return "its pattern matches any output"
    except (re.error, regex.error, RecursionError, OverflowError, ValueError) as error:
        return f"its pattern is not a regular expression ({error})"
    except TimeoutError:
        return "its pattern can take for ever to match"
    return ""


def matching_lines(patterns: dict[int, str], lines: list[str]) -> dict[int, str]:
    """Return the first line that each pattern matches. One that runs out of time matches none."""
    enable_libraries()
    deadline = time.process_time() + _IN_ALL
    found = {}
    for row, pattern in patterns.items():
        if time.process_time() > deadline:
            break
        if line := _first_match(pattern, lines):
            found[row] = line
    return found


def _first_match(pattern: str, lines: list[str]) -> str:
    import regex

    compiled = regex.compile(pattern)
    deadline = time.process_time() + _PER_PATTERN
    for line in lines:
        try:
            if compiled.search(line, timeout=_PER_LINE):
                return line
        except TimeoutError:
            pass
        if time.process_time() > deadline:
            break
    return ""


def _is_plainly_slow(pattern: str) -> bool:
    bare = re.sub(r"\\.", "", pattern)
    if re.search(r"[*+}|][^()]*\)[*+{]", bare) or pattern.count(".*", 1) > 2:
        return True
    # Only the counts of groups can multiply each other.
    of_groups = math.prod(int(count) or 1 for count in re.findall(r"\)\s*\{(\d+)", bare))
    of_characters = sum(int(count) for count in re.findall(r"\{(\d+)", bare))
    return of_groups * of_characters > _MOST_REPEATS
