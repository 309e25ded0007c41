"""Putting a fix into words, and reading a lesson back from its note."""

import pytest

from tiers.notes.note import Place, parse_note
from tiers.reflexion.advice import explanation
from tiers.reflexion.lesson import Lesson, lesson_of
from tiers.reflexion.patterns import pattern_problem
from tiers.reflexion.remedy import remedy

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


@pytest.mark.parametrize(
    ("between", "edits", "passed", "fix"),
    [
        (["pip install pyyaml"], {}, "pytest", "Run `pip install pyyaml`."),
        ([], {}, "uv run pytest | tail", "Put `uv run` before the command."),
        ([], {}, "cd api && pytest", "Run it from `api`."),
        ([], {"requirements.txt": "pyyaml"}, "pytest", "In `requirements.txt`, write `pyyaml`."),
        ([], {"requirements.txt": ""}, "pytest", "Edit `requirements.txt`."),
    ],
)
def test_what_fixed_a_failure(between, edits, passed, fix):
    assert remedy("pytest", NO_YAML, between, edits, passed) == (fix, True)


@pytest.mark.parametrize(
    ("failed", "error", "edits", "passed"),
    [
        ("pytset", "pytset: command not found", {}, "pytest"),
        ("git commit", "ruff: command not found", {}, "git commit --no-verify"),
        ("pytest", "AssertionError: assert 1 == 2", {"cart.py": "return 2"}, "pytest"),
    ],
)
def test_typos_bypasses_and_red_tests_make_no_lesson(failed, error, edits, passed):
    assert not remedy(failed, error, [], edits, passed)[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I see. The yaml module is missing. Next.", "The yaml module is missing."),
        ("The yaml module is missing: installing it", "The yaml module is missing"),
        ("The yaml module is missing, so let me add it.", "The yaml module is missing"),
        ("Let me check whether yaml is missing.", ""),
        ("The weather is not good today.", ""),
    ],
)
def test_the_cause_that_an_agent_gave(text, cause):
    assert explanation(text, NO_YAML) == cause


@pytest.mark.parametrize(
    ("text", "lesson"),
    [
        ("Problem: Hangs\nFix: Wait", Lesson(issue="Hangs", solution="Wait")),
        ("# Hangs\n**Why:** Lock", Lesson(issue="Hangs", solution="", cause="Lock")),
        ("Hangs", Lesson(issue="Hangs", solution="")),
        (
            "## Issue\nHangs\n```\nError: busy\n```\n## Solution\nWait",
            Lesson(issue="Hangs", solution="Wait", error="Error: busy"),
        ),
    ],
)
def test_the_parts_of_a_lesson(text, lesson):
    place = Place(tier="reflexion", status="active", scope="shared", name="a")
    assert lesson_of(parse_note(text.encode(), "a.md", place, 0)) == lesson


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [("(", "not a regular expression"), ("(a+)+b", "repeats a repetition"), ("a*", "any output")],
)
def test_patterns_that_cannot_be_used(pattern, problem):
    assert problem in pattern_problem(pattern)


def test_an_ordinary_pattern_has_no_problem():
    assert pattern_problem(r"port \d+ in use") == ""
