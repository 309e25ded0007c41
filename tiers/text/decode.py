"""Turning a file's bytes into text, and edited text back into bytes of the same encoding."""

from __future__ import annotations

import codecs
import json
from dataclasses import dataclass
from functools import lru_cache

from tiers.system.errors import TiersError
from tiers.system.libraries import enable_libraries

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# With every code page on offer, a short Western note is often taken for a Baltic or Polish one.
_LEGACY = ("cp1252", "cp1251", "cp932", "cp949", "gb18030", "big5", "koi8-r", "euc-jp")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Unwritable(TiersError):
    """An edit cannot be saved in the encoding that its file has."""


@dataclass(frozen=True)
class Decoded:
    """A file's text, and what is needed to write it back.

    `guessed` is whether the bytes were anything but valid Unicode, and `is_reversible` whether
    encoding `text` gives those bytes again.
    """

    text: str
    encoding: str
    bom: bytes = b""
    guessed: bool = False
    is_reversible: bool = True

    def encode(self, text: str) -> bytes:
        """Return the bytes of an edited `text`, or refuse if other bytes would change too."""
        if not self.is_reversible:
            raise Unwritable(
                f"The file cannot be edited without damage, as it is not clean {self.encoding}; "
                "save it as UTF-8."
            )
        try:
            return self.bom + text.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:
            raise Unwritable(
                f"The new text cannot be written in {self.encoding}; save the file as UTF-8."
            ) from None


# A note that Tiers writes is read again at once, by the journal and by the index.
@lru_cache(maxsize=512)
def decode(data: bytes) -> Decoded:
    """Return the text of a file that a person saved, in the encoding that chardet finds."""
    enable_libraries()
    # Imported here because most runs read no note, and it costs more than a whole hook.
    import chardet

    found = chardet.detect(
        data, include_encodings=(*_UNICODE, *_LEGACY), max_bytes=len(data) + 1, compat_names=False
    )
    return _decode_as(data, found["encoding"] or "utf-8")


def decode_config(data: bytes) -> Decoded:
    """Return the text of a TOML or YAML file. Those are Unicode, and every command reads them."""
    return _decode_as(data, json.detect_encoding(data))


def with_byte_order(data: bytes, encoding: str) -> tuple[str, bytes]:
    """Return the codec for what follows a byte order mark, and that mark.

    Python's "utf-16" writes this machine's byte order, and an edit must keep the file's.
    """
    for mark, ordered in _BOMS:
        if data.startswith(mark) and ordered.startswith(encoding.removesuffix("-sig")):
            return ordered, mark
    return encoding, b""


def _decode_as(data: bytes, found: str) -> Decoded:
    encoding, bom = with_byte_order(data, found)
    body = data[len(bom) :]
    errors = "surrogateescape"
    if encoding.startswith(("utf-16", "utf-32")):
        errors = "replace"
    text = body.decode(encoding, errors)
    if text.isascii() and not encoding.startswith("utf"):
        # Plain ASCII is in every code page, and what is added to it should be UTF-8.
        encoding = "utf-8"
    is_valid_unicode = encoding.startswith("utf") and text.encode(encoding, "ignore") == body
    return Decoded(
        text=text,
        encoding=encoding,
        bom=bom,
        guessed=not is_valid_unicode,
        is_reversible=text.encode(encoding, errors) == body,
    )
