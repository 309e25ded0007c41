"""Whether two texts have the same words."""

import pytest

from tiers.language.wording import comparable, quotes_overlap, wording


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Use tabs.", "use  tabs", True),
        ("Use tabs\nin Go!", "Use tabs in Go.", True),
        ("Run git branch -d.", "Run git branch -D.", False),
        ("Call it userId.", "Call it userID.", False),
        ("Allow 10 MB.", "Allow 10 Mb.", False),
        ("Never run git add .", "Never run git add", False),
        (".env is ignored.", "env is ignored.", False),
    ],
)
def test_only_what_cannot_matter_is_ignored(first, second, is_same):
    assert (wording(first) == wording(second)) is is_same


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t  use\n`npm`", "dont use npm"),
        ("“Tabs”", "tabs"),
    ],
)
def test_a_quote_loses_case_quotes_and_spacing(text, expected):
    assert comparable(text) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Use tabs.", "please use tabs here", True),
        ("so use tabs in Go", "use tabs in Go files too", True),
        ("Use tabs.", "Deploy on Fridays.", False),
    ],
)
def test_quotes_of_one_remark_overlap(first, second, expected):
    assert quotes_overlap(first, second) == quotes_overlap(second, first) == expected
