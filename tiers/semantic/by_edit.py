"""The notes on the functions that an edit would change. On the hook path."""

from __future__ import annotations

import os

from tiers.code.definitions import bodies_of
from tiers.hosts.hook_events import Edit
from tiers.index.index import Index
from tiers.index.knowledge import sections_about, symbols_in
from tiers.index.refresh import refresh
from tiers.semantic.by_path import ROOM, Recalled, first_few
from tiers.semantic.render import is_for
from tiers.system.files import read_text

# A line as short as `else:` or `});` is in too many places to say where an edit is.
_TELLING_LINE = 8


def for_edits(index: Index, edits: dict[str, list[Edit]], agent: str, seen: set[str]) -> Recalled:
    """`edits` are by the name of their file. A note that does not fit has an empty entry."""
    refresh(index, "semantic", by_folders=True)
    found = []
    for file, own in edits.items():
        text = _with_plain_lines(read_text(os.path.join(index.project.root, file)))
        changed = [
            name
            for name in symbols_in(index, file)
            for start, end in bodies_of(text, name)
            if any(_changes(edit, text, start, end) for edit in own)
        ]
        found += sections_about(index, changed, file)
    new = [s for s in found if s.key not in seen and is_for(s.agents, agent)]
    given = first_few(index, new, ROOM)
    return given and list(({section.key: "" for section in new} | dict(given)).items())


def _changes(edit: Edit, text: str, start: int, end: int) -> bool:
    body, added = text[start:end].strip(), _with_plain_lines(edit.added)
    if body in added:
        return False
    if not edit.is_partial:
        return True
    removed = _with_plain_lines(edit.removed).strip()
    if removed and removed in text:
        reach = len(removed) - 1
        return removed in text[max(0, start - reach) : end + reach]
    # A patch gives only the lines that go, which need not be together.
    lines = (line.strip() for line in removed.split("\n"))
    return any(len(line) > _TELLING_LINE and line in body for line in lines)


def _with_plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")
