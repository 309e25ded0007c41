"""`Transcripts` for the hosts that append JSON lines to a file."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from tiers.hosts.events import Event
from tiers.hosts.jsonl import Position, open_transcript, read_records
from tiers.hosts.reader import Cursor, Transcripts, WatchedFolder
from tiers.hosts.turns import MALFORMED, Carried, JsonObject, TurnReader
from tiers.project.paths import Project
from tiers.system import files
from tiers.system.errors import TiersError
from tiers.text.digests import digest

_BATCH_BYTES = 32_000_000
_TAIL_BYTES = 256
_OPENING_RECORDS = 200


class JsonlTranscripts(Transcripts):
    """A cursor's position is an offset, its line number and a digest of the bytes before it."""

    reader: type[TurnReader]
    # The types of record that hold events, and those known to hold none.
    types: frozenset[str]
    bookkeeping: frozenset[str]

    @abstractmethod
    def folder(self) -> str:
        """Return the folder under which the host keeps its transcripts."""

    def recognises(self, source: str) -> bool:
        if files.is_within(source, self.folder()):
            return True
        return any(map(self.is_known, opening_records(source)))

    def check(self, source: str) -> None:
        with open_transcript(source):
            pass

    def stamp(self, source: str) -> int:
        return files.stamp_of(source)

    def modified(self, source: str) -> float:
        return files.modified(source)

    def watch(self, project: Project) -> WatchedFolder:
        return WatchedFolder(self.folder(), lambda path: path.endswith(".jsonl"))

    def can_resume(self, source: str, cursor: Cursor) -> bool:
        with open_transcript(source) as file:
            return bool(_tail(file, cursor.position["offset"]) == cursor.position["tail"])

    def read(self, source: str, cursor: Cursor) -> Iterator[Event]:
        start = cursor.position.get("offset", 0)
        position = Position(
            offset=start,
            line=cursor.position.get("line", 1),
            skipped=cursor.skipped,
            stop=start + _BATCH_BYTES,
        )
        with open_transcript(source) as file:
            is_empty = True
            for event in self.events(file, position, cursor.carried):
                is_empty = False
                yield event
            if is_empty and not start:
                self._refuse_if_foreign(source, file)
            tail = _tail(file, position.offset)
        cursor.position = {"offset": position.offset, "line": position.line, "tail": tail}
        cursor.skipped = position.skipped
        cursor.has_more = position.offset >= position.stop

    def events(self, file: BinaryIO, position: Position, stored: JsonObject) -> Iterator[Event]:
        """Yield the events after `position`, counting in it the records that are not understood."""
        reader = self.reader(Carried.load(stored))
        for line, record in self.records(file, position):
            try:
                kind = self.type_of(record)
                if kind in self.types:
                    events = reader.events(line, record)
                else:
                    events = []
                    position.skipped += kind not in self.bookkeeping
            except MALFORMED:
                position.skipped += 1
                continue
            yield from events
        reader.carried.save(stored)

    def records(self, file: BinaryIO, position: Position) -> Iterator[tuple[int, JsonObject]]:
        return read_records(file, position)

    def type_of(self, record: JsonObject) -> str:
        return str(record.get("type"))

    def is_known(self, record: JsonObject) -> bool:
        kind = self.type_of(record)
        return kind in self.types or kind in self.bookkeeping

    def _refuse_if_foreign(self, source: str, file: BinaryIO) -> None:
        """Raise for a file that has complete lines and no record of this host's."""
        position = Position()
        if any(self.is_known(record) for _, record in read_records(file, position)):
            return
        file.seek(0)
        if position.line > 1 or file.read(1) not in (b"", b"{"):
            raise TiersError(
                f"{source} is not a transcript; give a .jsonl file that an agent wrote."
            )


def opening_records(path: str | Path) -> Iterator[JsonObject]:
    """Yield a file's first records, or none if it cannot be read."""
    with suppress(OSError, TiersError), open_transcript(str(path)) as file:
        for _, record in islice(read_records(file, Position()), _OPENING_RECORDS):
            yield record


def launch_folder(path: Path) -> str:
    """Return the folder in which a transcript's session began, or nothing."""
    for record in opening_records(path):
        cwd = record.get("cwd")
        if isinstance(payload := record.get("payload"), dict):
            cwd = payload.get("cwd")
        if isinstance(cwd, str) and "\0" not in cwd:
            return cwd
    return ""


def _tail(file: BinaryIO, offset: int) -> str:
    file.seek(max(0, offset - _TAIL_BYTES))
    return digest(file.read(min(offset, _TAIL_BYTES)))
