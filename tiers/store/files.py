"""Reading the note at a path, within the limits."""

from __future__ import annotations

import os
import re

from tiers.store import limits
from tiers.store.decode import decode
from tiers.store.errors import TiersError
from tiers.store.note import Note, Place, parse_note
from tiers.store.project import Project, is_within, user_store

CANDIDATES = "reflection/candidates"
_MERGE_LEFTOVER = re.compile(r"[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+\.md$")


class Unreadable(TiersError):
    """The message is the cause alone, to follow the file's name."""


def place_of(project: Project, path: str) -> Place:
    stores = (project.store, project.local_store, user_store())
    store = max((folder for folder in stores if is_within(path, folder)), key=len)
    name = os.path.relpath(path, store).replace(os.sep, "/")
    if name.startswith(("reflection/", "validation/")):
        status = "candidate" if name.startswith(f"{CANDIDATES}/") else "record"
        return Place("transient", status, "local", name)
    tier = "reflexion" if name.startswith("reflexion/") else "semantic"
    if store == user_store():
        return Place(tier, "active", "user", name)
    is_local = name.startswith(("knowledge/local/", "reflexion/local/"))
    return Place(tier, "active", "local" if is_local else "shared", name)


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(limits.NOTE_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None
    if len(data) > limits.NOTE_BYTES:
        raise Unreadable(f"is over the limit of {limits.NOTE_BYTES:,} bytes; split it")
    if b"\0" in data and decode(data).text.strip("\0").count("\0") > 2:
        raise Unreadable("is not a text file")
    return data


def read_note(project: Project, path: str) -> Note | None:
    if _MERGE_LEFTOVER.search(path):
        return None
    data = read_bytes(path)
    try:
        modified = os.path.getmtime(path)
    except FileNotFoundError:
        return None
    return parse_note(data, path, place_of(project, path), modified)
