"""Normalising, shortening and comparing text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.text.clean import clean
from tiers.text.width import count_tokens, fit_tokens, shorten


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\r\nb\rc", "a\nb\nc"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("e\u0301", "é"),
        ("a\xa0b\u200b", "a b"),
        ("it\udc92s", "it’s"),
        ("a\tb", "a\tb"),
    ],
)
def test_clean_leaves_what_a_reader_sees(text, expected):
    assert clean(text) == expected


@given(st.text())
def test_clean_text_holds_no_control_codes(text):
    assert not set(clean(text)) & set("\r\0\x1b\u202e")


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        ("a\n b", 10, "a b"),
        ("one two three", 10, "one two…"),
        ("abcdefghij", 5, "abcd…"),
        ("abcde", 5, "abcde"),
    ],
)
def test_shorten_cuts_at_a_word(text, width, expected):
    assert shorten(text, width) == expected


@given(st.text(), st.integers(1, 40))
def test_shortened_text_fits(text, width):
    assert len(shorten(text, width)) <= width


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("abcdefg", 2),
        ("数据库", 3),
    ],
)
def test_tokens_are_estimated(text, tokens):
    assert count_tokens(text) == tokens


@given(st.text(min_size=20), st.integers(5, 20))
def test_cut_text_fits(text, tokens):
    assert count_tokens(fit_tokens(text, tokens)) <= tokens
