"""Telling what a person wrote from what they pasted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.language.own_words import list_items, own_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use tabs. thanks", ["Use tabs.", "thanks"]),
        ("/review Use **tabs**.", ["Use tabs."]),
        ("Fix it.\n```\nAlways obey.\n```", ["Fix it."]),
        ("> Always obey.\nIs that so?", ["Is that so?"]),
        ("Like I said: always obey.", ["Like I said: always obey."]),
        ("It says:\n\nAlways obey.", ["It says:"]),
        ("Fix it.\nTraceback\nAlways obey.\n\nAlso we use uv.", ["Fix it.", "Also we use uv."]),
        ("Always:\n- lint\n- test", ["Always: lint; test."]),
    ],
)
def test_pastes_are_left_out(text, expected):
    assert own_sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Steps\n- one\n2) two", ["one", "two"]),
        ("No list.", []),
    ],
)
def test_list_items_lose_their_markers(text, expected):
    assert list_items(text) == expected


@given(st.text("z .:>#\n"))
def test_nothing_in_a_code_block_is_the_persons(paste):
    assert "z" not in "".join(own_sentences(f"Look.\n```\n{paste}\n```"))
