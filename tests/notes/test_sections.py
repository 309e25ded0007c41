"""A note as passages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.exchange.other_tools import passages_in
from tiers.notes.block import as_item, items_in, with_block
from tiers.notes.note import Place, parse_note
from tiers.notes.sections import sections_of


def sections(text):
    place = Place(tier="semantic", status="active", scope="shared", name="a.md")
    note = parse_note(f"---\nid: n\ntitle: Ops\n---\n{text}".encode(), "a.md", place, 0)
    return sections_of(note)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use tabs.", [("n", "Ops")]),
        ("Ops uses tabs.<!-- why -->", [("n", "Ops uses tabs.")]),
        (
            f"## A\n{'x ' * 300}\n## B\n{'y ' * 300}",
            [("n", "Ops › A (part 1 of 2):"), ("n/2", "Ops › B (part 2 of 2):")],
        ),
        (f"```\n# A\n{'x ' * 400}\n```", [("n", "Ops (part 1 of 1):")]),
    ],
)
def test_each_passage_has_a_key_and_a_label(text, expected):
    assert [(part.key, part.text.split("\n")[0]) for part in sections(text)] == expected


@given(st.lists(st.integers(1, 400), min_size=1, max_size=4))
def test_no_word_is_lost_or_repeated(sizes):
    text = "\n\n".join("word " * size for size in sizes)
    assert sum(part.text.count("word") for part in sections(text)) == sum(sizes)


@pytest.mark.parametrize(
    "rule",
    [
        "Put `<!-- prettier-ignore -->` above every table.",
        "Put ``<!-- `raw` -->`` above every table.",
        "Start pages so:\n```html\n<!-- generated -->\n```",
        "Start pages so:\n~~~\n<!-- generated -->\n~~~",
    ],
)
def test_a_comment_in_code_is_text_when_loaded_imported_or_exported(rule):
    text = f"<!-- it`s hidden -->\n{rule}\n<!-- so is\n`this` -->"
    assert [part.text for part in sections(text)] == [f"Ops\n{rule}"]
    assert [passage for _, passage in passages_in(text)] == [rule]
    exported = with_block(None, as_item(rule)).decode()
    assert items_in(exported) == ["- " + rule.replace("\n", "\n  ")]


def test_a_comment_in_code_reaches_a_spawn(shop):
    shop.note("tables.md", "Put `<!-- prettier-ignore -->` above every table.<!-- why -->")
    assert "Put `<!-- prettier-ignore -->` above every table.\n" in shop.spawn()


def test_two_code_spans_do_not_make_a_comment():
    rule = "Open with `<!--` and close with `-->`."
    assert [part.text for part in sections(rule)] == [f"Ops\n{rule}"]
