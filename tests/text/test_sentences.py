"""Splitting text into sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.text.markdown import split_sentences, statements_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. two! Three? Four", ["One.", "two!", "Three?", "Four"]),
        ("a\n\n b", ["a", "b"]),
        ("Use a tool, e.g. Ruff. Pin 3.11.", ["Use a tool, e.g. Ruff.", "Pin 3.11."]),
        ("**Tests pass**. Next", ["**Tests pass**.", "Next"]),
        ("wait... no", ["wait", "no"]),
        ("先测试。再发布。", ["先测试。", "再发布。"]),
        (" ", []),
    ],
)
def test_text_is_split_at_the_end_of_each_sentence(text, expected):
    assert split_sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Title\nUse\ntabs. Pin it.", ["Use tabs.", "Pin it."]),
        ("- First one\n2. Second one", ["First one", "Second one"]),
        ("Wait approx. five days.", ["Wait approx. five days."]),
        ("```\nSome code.\n```\n| a | table |", []),
    ],
)
def test_a_document_is_split_into_statements(text, expected):
    assert statements_in(text) == expected


@given(st.text("aB1 .!?\n。"))
def test_splitting_loses_no_word(text):
    assert [c for c in "".join(split_sentences(text)) if c.isalnum()] == [
        c for c in text if c.isalnum()
    ]
