"""Secrets that are already stored: typed in by hand, or missed by an earlier release."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from tiers.erase import erase, log_files, unsearchable_files
from tiers.notes.compose import name_words
from tiers.notes.note import Note
from tiers.notes.read import Unreadable, read_bytes
from tiers.project.caches import cache_files
from tiers.project.paths import LONG_WAIT, WORKER_LOCK, Project
from tiers.redaction.redact import MASK, redact, secrets_in
from tiers.redaction.values import Look, look_of
from tiers.revision import Revision, revising
from tiers.state.user_history import opened_user_history
from tiers.system.files import read_text
from tiers.system.locks import Lock
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.workspace import Workspace, opened

SCRUB = "tiers forget --purge --secrets"
ROTATE = "A secret that was committed or sent to a model must be rotated."
# A copy that was cut short is known by this much of its start.
_START = 12


@dataclass
class Leaks:
    """`places` counts the texts that hold a secret, by where they are kept."""

    places: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)
    values: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return ", ".join(f"{place} ({count})" for place, count in self.places.items())

    def check(self, place: str, text: str) -> bool:
        if found := secrets_in(text):
            self.places[place] += 1
            self.values.update(found)
        return bool(found)


def find_leaks(workspace: Workspace) -> Leaks:
    leaks = Leaks()
    for note in workspace.notes():
        if leaks.check("notes", clean(_text_of(note))):
            leaks.notes.append(note)
    for place, text in workspace.state.erasure.texts():
        leaks.check(place, text)
    with opened_user_history() as history:
        for text in history.texts():
            leaks.check("memories' history", text)
    for path in log_files(workspace.project):
        leaks.check("logs", read_text(str(path)))
    if leaks.values:
        # These are made from the rest, and hold its words without their labels.
        copies = _Scrubber(leaks.values).copies
        for path in (*cache_files(workspace.project), *unsearchable_files(workspace.project)):
            with suppress(FileNotFoundError):
                if copies.search(path.read_text("utf-8", "replace")):
                    leaks.places["indexes and reports"] += 1
    return leaks


def scrub_secrets(project: Project, dry_run: bool) -> tuple[Leaks, list[Note]]:
    """Mask every stored secret, beyond undo. Returns them, and the read-only notes left."""
    with Lock(project.state_file(WORKER_LOCK), LONG_WAIT), opened(project) as workspace:
        leaks = find_leaks(workspace)
        scrub = _Scrubber(leaks.values)
        with revising(workspace, "purge", dry_run) as revision:
            # A note is renamed, and links to it mended, before those links are scrubbed.
            for note in (*leaks.notes, *workspace.notes()):
                if not workspace.is_read_only(note):
                    _scrub_note(revision, revision.get(note.id) or note, scrub)
        if not dry_run:
            workspace.close_caches()
            erase(workspace.state, revision.change, [], scrub, spared=[])
            with opened_user_history(for_writing=True) as history:
                history.scrub(scrub)
        return leaks, list(filter(workspace.is_read_only, leaks.notes))


class _Scrubber:
    """Masks secrets, and the copies of known ones that have lost their label."""

    def __init__(self, values: set[str]) -> None:
        # A password that is a plain word is masked only where it is labelled as one.
        distinct = [
            value
            for value in sorted(values, key=len, reverse=True)
            if look_of(value[:200]) >= Look.NUMBERED
            and len(value) >= 6
            and value.split() == [value]
        ]
        choices = [rf"{re.escape(value)}(?![a-z\d])" for value in distinct]
        choices += [
            rf"{re.escape(value[:_START])}[\w+/=-]*(?=…)" for value in distinct if value[_START:]
        ]
        self.copies = re.compile(rf"(?<![a-z\d])(?:{'|'.join(choices) or '(?!)'})", re.I)

    def __call__(self, text: str) -> str:
        return self.copies.sub(MASK, redact(text))


def _scrub_note(revision: Revision, note: Note, scrub: _Scrubber) -> None:
    decoded = decode(revision.bytes_of(note))
    safe = scrub(decoded.text)
    if secrets_in(clean(safe)):
        # Invisible characters hid it.
        safe = scrub(clean(safe))
    if safe == decoded.text:
        return
    with revision.naming(note):
        note = revision.rewrite(note, decoded.encode(safe))
    # Tiers names its files after their first words.
    folder, name = os.path.split(note.path)
    hidden = set(name_words(decoded.text)) - set(name_words(safe))
    if note.origin and any(_is_among(word, hidden) for word in name_words(name)):
        revision.move(note, folder, {}, "scrubbed")
    else:
        revision.log(note, "scrubbed")


def _is_among(word: str, hidden: set[str]) -> bool:
    return word in hidden or (len(word) >= _START and any(h.startswith(word) for h in hidden))


def _text_of(note: Note) -> str:
    try:
        return decode(read_bytes(note.path)).text
    except Unreadable:
        return ""
