"""Reading error output, and telling one error from another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.reflexion.align import OTHER_SUBJECT, SAME, UNRELATED, compare
from tiers.reflexion.by_description import description_score
from tiers.reflexion.error_words import is_absence, message, tokens
from tiers.reflexion.excerpt import excerpt
from tiers.reflexion.key_lines import key_line, key_lines
from tiers.text import symptoms

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_FETCH = "src/a.ts(3,7): error TS2304: Cannot find name 'fetch'."
NO_EXPORT = "The requested module 'uuid' does not provide an export named 'default'"
TRACEBACK = f'Traceback (most recent call last):\n  File "a.py", line 1\n    import yaml\n{NO_YAML}'
PIECES = [*symptoms.PHRASES, "app.py:12", "5432", "yaml", "TS2304", "--force", ":", "src/a.c"]
LINES = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@pytest.mark.parametrize(
    ("text", "signal", "expected"),
    [
        (NO_YAML, symptoms.ABSENCE, True),
        (NO_YAML, symptoms.WRONG_TOOL, True),
        (NO_YAML, symptoms.ITERATION, False),
        ("Connection REFUSED", symptoms.ENVIRONMENT, True),
        ("Connection refused", symptoms.CAUSE, True),
        ("Connection refused", symptoms.ABSENCE, False),
        ("AssertionError", symptoms.ITERATION, True),
        ("fatal: bad object", symptoms.LABEL, True),
        ("mustard", symptoms.CAUSE, False),
    ],
)
def test_what_a_text_signals(text, signal, expected):
    assert symptoms.has_phrase(text, signal) is expected


def test_every_phrase_is_in_lower_case_or_it_could_never_match():
    assert [phrase for phrase in symptoms.PHRASES if phrase != phrase.lower()] == []


@pytest.mark.parametrize(
    ("check", "text", "expected"),
    [
        (symptoms.shows_failure, "3 passed, 1 failed", True),
        (symptoms.shows_failure, "3 passed, 0 failed", False),
        (symptoms.shows_failure, "fetching\nfatal: bad object", True),
        (symptoms.shows_failure, "nothing fatal: carry on", False),
        (symptoms.breaks_house_rule, "`requests` is banned", True),
        (is_absence, "Can't locate JSON.pm in @INC", True),
        (is_absence, "symbol: class Foo", True),
        (is_absence, "Permission denied", False),
    ],
)
def test_kinds_of_failure(check, text, expected):
    assert check(text) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("bash: line 1: jq: command not found", "jq: command not found"),
        ("zsh: command not found: jq", "jq: command not found"),
        ("make: jq: No such file or directory", "jq: command not found"),
        (NO_YAML, "No module named 'yaml'"),
        ("KeyError: 'name'", "KeyError: 'name'"),
    ],
)
def test_a_message_leaves_out_who_reported_it(line, expected):
    assert message(line) == expected


@pytest.mark.parametrize(
    ("known", "seen", "fix", "verdict"),
    [
        (NO_FETCH, NO_FETCH.replace("a.ts(3,7)", "b.ts(9,1)"), "", SAME),
        (NO_YAML, NO_YAML.replace("yaml", "requests"), "", OTHER_SUBJECT),
        (NO_YAML, "fatal: refusing to merge unrelated histories", "", UNRELATED),
        ("cannot bind to port 5432", "cannot bind to port 6379", "", OTHER_SUBJECT),
        ("timed out after 30 seconds", "timed out after 45 seconds", "", SAME),
        ("unused variable 'total'", "unused variable 'count'", "", SAME),
        ("libz not found, required by app", "libz not found, required by web", "", SAME),
        (NO_EXPORT, NO_EXPORT.replace("uuid", "nanoid"), "Avoid the default export.", SAME),
        (NO_EXPORT, NO_EXPORT.replace("uuid", "nanoid"), "Upgrade uuid.", OTHER_SUBJECT),
    ],
)
def test_whether_two_lines_are_one_error(known, seen, fix, verdict):
    assert compare(tokens(known), tokens(seen), fix)[0] == verdict


@given(LINES, LINES)
def test_a_line_is_never_another_subject_than_itself(line, fix):
    assert compare(tokens(line), tokens(line), fix)[0] != OTHER_SUBJECT


@given(LINES, LINES)
def test_a_reason_is_given_exactly_when_the_subject_differs(known, seen):
    verdict, reason = compare(tokens(known), tokens(seen), "")
    assert bool(reason) == (verdict == OTHER_SUBJECT)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (TRACEBACK, NO_YAML),
        (f"\x1b[31m{NO_YAML}\x1b[0m", NO_YAML),
        (f"2026-01-02T10:11:12Z {NO_YAML}", NO_YAML),
        ("ld: cannot find -lz\nmake: *** [all] Error 1", "ld: cannot find -lz"),
        ("starting up\ngiving way", "giving way"),
        ("", ""),
    ],
)
def test_the_line_that_identifies_an_error(output, expected):
    assert key_line(output) == expected


@given(st.lists(LINES | st.text("abc :/1"), max_size=8).map("\n".join))
def test_key_lines_are_distinct_parts_of_the_output(output):
    lines = key_lines(output)
    assert len(set(lines)) == len(lines)
    assert all(line in output for line in lines)


@pytest.mark.parametrize(
    "output", [f"Exit code 1\n{NO_YAML}", f"{NO_YAML}\n{NO_YAML}", "loading\n" * 99 + TRACEBACK]
)
def test_an_excerpt_keeps_only_the_error(output):
    assert excerpt(output) == NO_YAML


@pytest.mark.parametrize(
    ("description", "score"), [("The yaml module is missing", 1), ("Redis is not running", 0)]
)
def test_a_description_fits_only_the_error_it_names(description, score):
    assert description_score(description, "", NO_YAML, "") == score
