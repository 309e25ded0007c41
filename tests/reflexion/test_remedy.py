"""Putting a fix into words, and reading a lesson back from its note."""

import pytest

from tiers.notes.note import Place, parse_note
from tiers.reflexion.lesson import Lesson, lesson_of
from tiers.reflexion.patterns import pattern_problem
from tiers.reflexion.remedy import plain_fix

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


@pytest.mark.parametrize(
    ("failed", "error", "between", "passed", "fix"),
    [
        ("pytest", NO_YAML, ["uv sync"], "pytest -q", "Run `uv sync` first."),
        ("pytest", NO_YAML, [], "uv sync && pytest", "Run `uv sync` first."),
        ("pytest", NO_YAML, [], "uv run pytest | tail", "Put `uv run` before the command."),
        ("pytest", NO_YAML, [], "cd api && pytest", "Run it from `api`."),
        (
            "cat a/[b]",
            "no matches found",
            [],
            "cat 'a/[b]'",
            "Quote the argument, as in `cat 'a/[b]'`.",
        ),
        ("gh x --stat", "unknown flag: --stat", [], "gh x", "Leave out `--stat`."),
        ("git push", "fatal: use git push -u", [], "git push -u", "Add `-u`."),
        ("pytest", NO_YAML, [], "pytest --lf", ""),
        ("pytest", NO_YAML, [], "pytest a.py", ""),
        ("pytest", NO_YAML, [], "sudo pytest", ""),
        ("pytest", NO_YAML, [], "sleep 5 && pytest", ""),
        ("pytest", NO_YAML, ["git stash", "uv sync"], "pytest", ""),
        ("git add a", "error: use -f", [], "git add -f a", ""),
        ("git commit", "ruff: command not found", [], "git commit --no-verify", ""),
    ],
)
def test_a_fix_is_plain_only_if_it_is_the_one_difference(failed, error, between, passed, fix):
    assert plain_fix(failed, error, between, passed) == fix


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
