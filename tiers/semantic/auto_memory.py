"""What a host's own memory says on the subjects of our notes, for a model to compare."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tiers import hosts
from tiers.language.meaning import claim_of
from tiers.notes.note import Note, Place, parse_note
from tiers.notes.read import Unreadable, read_bytes
from tiers.semantic.neighbours import shortlist
from tiers.workspace import Workspace

_MOST_STATEMENTS, _NEIGHBOURS = 200, 2
_PLACE = Place("semantic", "active", "user", "")


@dataclass(frozen=True)
class HostsStatement:
    path: str
    text: str
    near: list[Note]

    @property
    def question(self) -> str:
        """What a model's verdict is kept under, so that it is asked again when the notes change."""
        return " ".join([self.text, *(f"{note.id} {note.text}" for note in self.near)])


def statements_near_ours(workspace: Workspace) -> Iterator[HostsStatement]:
    for path, text in list(_statements(workspace))[:_MOST_STATEMENTS]:
        words = claim_of(text).words
        found = shortlist(workspace, text, ("semantic",))
        near = [note for note in found if words & claim_of(note.text).words and note.text != text]
        if near:
            yield HostsStatement(path, text, near[:_NEIGHBOURS])


def _statements(workspace: Workspace) -> Iterator[tuple[str, str]]:
    project = workspace.project
    loaded = (
        file for host in hosts.NAMES for file in hosts.instructions(host).loaded(project, "main")
    )
    for index in {Path(file.path) for file in loaded if Path(file.path).name == "MEMORY.md"}:
        for path in sorted(index.parent.glob("*.md")):
            try:
                note = parse_note(read_bytes(str(path)), str(path), _PLACE, 0)
            except Unreadable:
                continue
            # A topic file says its one thing first, and the index has a line for each.
            for text in (note.statements if path == index else note.statements[:1]) if note else ():
                yield str(path), text
