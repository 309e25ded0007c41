"""Bytes to text, and back."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiers.notes.compose import append_text, patch_fields, patch_text
from tiers.system.errors import TiersError
from tiers.text.decode import decode, decode_config

NOTE = "---\ntitle: Café rules\n---\nWarm the cache.\n"


@pytest.mark.parametrize("read", [decode, decode_config])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_keeps_its_mark_and_byte_order(read, mark, encoding):
    data = (mark + NOTE).encode(encoding)
    decoded = read(data)
    assert (decoded.text, decoded.guessed, decoded.encode(NOTE)) == (NOTE, False, data)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a",
        '<meta charset="windows-1252">',
        '<meta charset="euc-kr"> 배포 전에',
        "# coding: cp1251\né",
        "%PDF- é",
        "\x1b[31mé",
        "C++ +ZeVnLIqe-",
    ],
)
def test_utf8_is_not_taken_for_what_it_mentions(text):
    decoded = decode(text.encode())
    assert (decoded.text, decoded.encoding, decoded.guessed) == (text, "utf-8", False)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
def test_any_utf8_reads_as_itself(text):
    decoded = decode(text.encode())
    assert (decoded.text, decoded.guessed) == (text, False)


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE]), st.binary(max_size=80))
def test_any_bytes_are_written_back_exactly_or_refused(mark, body):
    decoded = decode(mark + body)
    if decoded.is_reversible:
        assert decoded.encode(decoded.text) == mark + body
    else:
        assert decoded.guessed


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: patch_fields(data, {"pinned": True}),
        lambda data: patch_text(data, "Warm", "Clear"),
        lambda data: append_text(data, "More."),
    ],
)
def test_an_edit_of_half_utf16_is_refused(edit):
    with pytest.raises(TiersError, match="save it as UTF-8"):
        edit(NOTE.encode("utf-16") + b"appended\n")


def test_text_that_a_legacy_encoding_cannot_hold_is_refused():
    with pytest.raises(TiersError, match="cannot be written in cp1252"):
        append_text(NOTE.encode("cp1252"), "배포")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Всегда запускайте тесты перед коммитом.", "koi8-r"),
        ("コミットの前に必ずテストを実行してください。", "euc-jp"),
        ("mañana", "cp1252"),
    ],
)
def test_a_legacy_note_reads_as_itself(text, encoding):
    assert decode(text.encode(encoding)).text == text
