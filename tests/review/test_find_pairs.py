"""Finding notes that repeat or contradict each other."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.language.relation import Relation
from tiers.notes.note import Place, parse_note
from tiers.review.pairs import find_pairs

PORT = "The API runs on port 8080."
OTHER_PORT = "The API runs on port 9090."
CENTS = "Prices are stored as integer cents."


def note(name, text, **fields):
    place = Place(tier="semantic", status="active", scope="shared", name=name)
    return replace(parse_note(text.encode(), f"{name}.md", place, 0), id=name, **fields)


@pytest.mark.parametrize(
    ("text", "fields", "relations"),
    [
        (PORT, {}, [Relation.SAME]),
        (OTHER_PORT, {}, [Relation.REPLACES]),
        (CENTS, {}, []),
        (OTHER_PORT, {"agents": ("tester",)}, []),
        (OTHER_PORT, {"paths": ("api/**",)}, []),
        (OTHER_PORT, {"overrides": ("a",)}, []),
    ],
)
def test_how_a_second_note_bears_on_the_first(text, fields, relations):
    pairs = find_pairs([note("a", PORT), note("b", text, **fields)])
    assert [pair.relation for pair in pairs] == relations


@pytest.mark.parametrize(
    ("text", "expected"),
    [(PORT, True), (f"{PORT} {CENTS}", False), (f"{PORT}\n```\nmake run\n```", False)],
)
def test_whether_a_note_says_one_thing(text, expected):
    assert note("a", text).is_one_statement is expected


@given(st.permutations(range(4)))
def test_pairs_do_not_depend_on_the_order_of_the_notes(order):
    notes = [note(f"n{n}", text) for n, text in enumerate([PORT, OTHER_PORT, CENTS, PORT])]
    assert find_pairs([notes[n] for n in order]) == find_pairs(notes)
