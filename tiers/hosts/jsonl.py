"""The JSON records of a transcript, as a stream from a position."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import msgspec

from tiers.hosts.turns import JsonObject
from tiers.system import limits
from tiers.system.errors import TiersError

_decode_line = msgspec.json.Decoder().decode
_decode_one = json.JSONDecoder(strict=False).raw_decode
_INDENTED = re.compile(rb'\{\r?\n[ \t]+"')


@dataclass
class Position:
    """`line` is the number of the line that `offset` is in. Reading ends once past `stop`."""

    offset: int = 0
    line: int = 1
    skipped: int = 0
    stop: int = sys.maxsize


@contextmanager
def open_transcript(path: str) -> Iterator[BinaryIO]:
    # A pipe or a device may never end.
    if os.path.exists(path) and not os.path.isfile(path):
        raise TiersError(f"Cannot read the transcript {path}, which is not a file; check the path.")
    try:
        file = open(path, "rb", buffering=1 << 16)  # noqa: SIM115
    except OSError as error:
        raise TiersError(
            f"Cannot read the transcript {path} ({error.strerror}); check the path and its "
            "permissions."
        ) from None
    with file:
        if path.endswith(".zst"):
            yield from _unpacked(file)
        else:
            yield file


def _unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    # Few transcripts are compressed, and a Python can be built without this module.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(file) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise TiersError(f"Cannot unpack the transcript {file.name} ({error}).") from None


def read_records(file: BinaryIO, position: Position) -> Iterator[tuple[int, JsonObject]]:
    """Yield line numbers and records, advancing `position` past each line once it is consumed.

    A last line with no line end counts only if it parses whole; it may be half written.
    """
    file.seek(position.offset)
    # A file that is one indented object is read as one line.
    is_one = not position.offset and _INDENTED.match(file.read(16))
    file.seek(position.offset)
    for line, size in _lines(file.read if is_one else file.readline):
        ended = line.endswith(b"\n")
        try:
            records, whole = [_decode_line(line)], True
        except (msgspec.DecodeError, ValueError, RecursionError):
            records, whole = _salvage(line)
        if not ended and not whole:
            return
        for record in records:
            if type(record) is dict:
                yield position.line, record
            else:
                position.skipped += 1
        position.skipped += not whole
        position.offset += size
        position.line += line.count(b"\n") if is_one else ended
        if position.offset >= position.stop:
            return


def _lines(read: Callable[[int], bytes]) -> Iterator[tuple[bytes, int]]:
    """Yield each line and its size on disk, without ever holding one that is over the limit."""
    limit = limits.TRANSCRIPT_LINE_BYTES
    while line := read(limit):
        size = len(line)
        if size == limit and not line.endswith(b"\n"):
            while (line := read(1 << 20)) and not line.endswith(b"\n"):
                size += len(line)
            size += len(line)
            line = b"too long\n" if line else b"too long"
        yield line, size


def _salvage(line: bytes) -> tuple[list[Any], bool]:
    """The records of a line that is not one clean record, and whether nothing else is on it."""
    try:
        text = line.decode()
    except UnicodeDecodeError:
        text = line.decode("cp1252", "replace")
    text = text.strip("\ufeff\0 \t\r\n")
    records: list[Any] = []
    start, whole = 0, True
    for _ in range(100):
        if start >= len(text):
            return records, whole
        try:
            record, end = _decode_one(text, start)
            # Half of an emoji, left where a client cut a string, could be stored nowhere.
            record = json.loads(json.dumps(record, ensure_ascii=False).encode("utf-8", "ignore"))
        except (ValueError, RecursionError):
            # A writer that died mid-record leaves the next record on the same line.
            whole, start = False, text.find('{"parentUuid"', start + 1)
            if start < 0:
                break
            continue
        records.append(record)
        start = len(text) - len(text[end:].lstrip())
    return records, False
