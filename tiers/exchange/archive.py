"""Export, and import from an export or from another tool."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Final

import jsonlines
import msgspec
from rapidfuzz import fuzz

from tiers.exchange.other_tools import Item, read_other_tool
from tiers.index.catalog import all_notes
from tiers.language.relation import Relation
from tiers.language.wording import wording
from tiers.notes.compose import compose, file_name, patch_fields
from tiers.notes.folders import candidates_folder
from tiers.notes.kinds import Status, Tier
from tiers.notes.note import ID, Note
from tiers.notes.read import read_bytes
from tiers.notes.values import unlink
from tiers.redaction.redact import redact
from tiers.revision import Revision, revising
from tiers.semantic.neighbours import Neighbours
from tiers.state.sources import Source, command_source
from tiers.system import limits
from tiers.system.errors import NewerFormat, TiersError
from tiers.system.files import is_within, read_limited
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.digests import short_digest
from tiers.text.markdown import statements_in
from tiers.workspace import Workspace

EXPORT_FORMAT = 1
IMPORTED: Final = "imported"
# How alike, out of 100, a text must be to an earlier import to count as an edit of it.
_EDITED = 75
_FORBIDDING = re.compile(
    r"(?i)\b(?:no|not|never|avoid|forbid\w*|prohibit\w*|ban\w*|bad|anti\W?patterns?|deprecated)\b"
    r"|n['’]t|[^\x00-\x7f›]"
)


class _Exported(msgspec.Struct):
    """One line of an export."""

    id: Annotated[str, msgspec.Meta(pattern=rf"\A{ID.pattern}\Z")]
    tier: Tier
    status: Status
    title: str
    text: str
    content: str
    created: str
    updated: str
    sources: list[Source]


@dataclass
class Imported:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    known: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)


def export(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """Each memory with its whole file, so that comments and unknown keys survive the trip."""
    sources = workspace.state.sources.by_memory()
    for note in workspace.notes():
        about = ("id", "tier", "status", "scope", "title", "text", "created", "updated")
        yield {
            "format": EXPORT_FORMAT,
            **{name: getattr(note, name) for name in about},
            "content": redact(clean(decode(read_bytes(note.path)).text)),
            "sources": [asdict(source) for source in sources[note.id]],
        }


def import_path(workspace: Workspace, source: Path, dry_run: bool) -> Imported:
    if is_within(str(source.resolve()), workspace.project.store):
        raise TiersError(f"{source} is in this project's own store, which is read in place.")
    result = Imported()
    with revising(workspace, "import", dry_run) as revision:
        importer = _Importer(revision, result)
        if source.suffix.lower() in (".jsonl", ".json") and source.is_file():
            for record in _records(source):
                importer.restore(record)
        else:
            for item in read_other_tool(workspace.project, source, result.skipped):
                importer.add(item)
    return result


class _Importer:
    def __init__(self, revision: Revision, result: Imported) -> None:
        self._revision, self._result = revision, result
        self._neighbours = Neighbours(revision)
        notes = all_notes(revision.workspace.index)
        self._texts: dict[str, list[Note]] = {}
        for note in notes:
            self._texts.setdefault(wording(note.text), []).append(note)
        self._by_key = {note.details.get("key"): note for note in notes if note.origin == IMPORTED}

    def add(self, item: Item) -> None:
        revision, key = self._revision, short_digest(f"file:{item.name}")
        earlier = self._by_key.get(key) or self._imported_by_short_name(item, key)
        if self._is_known(item, earlier) or (earlier and not revision.workspace.is_ours(earlier)):
            self._result.known += 1
            return
        header = {
            "title": item.title,
            "created": date.today(),
            "origin": IMPORTED,
            "key": key,
            "tags": item.tags,
            "paths": item.paths,
            "on_request": item.on_request,
        }
        if earlier and earlier.scope == "local":
            note = revision.regenerate(
                earlier, compose({"id": earlier.id, **header}, item.text), IMPORTED
            )
            self._result.updated.append(note.id)
        else:
            folder = revision.project.folder("knowledge", "local")
            source = command_source(f"imported from {item.name.removesuffix('#0')}")
            note = revision.create(
                folder, item.title or item.text, header, item.text, IMPORTED, source
            )
            self._result.added.append(note.id)
        self._texts.setdefault(wording(item.text), []).append(note)

    def restore(self, record: _Exported) -> None:
        revision = self._revision
        is_copy = record.status != "record" and wording(record.text) in self._texts
        if is_copy or revision.get(record.id):
            self._result.known += 1
            return
        path = os.path.join(self._folder(record), file_name(redact(record.title), record.id))
        note = revision.place(path, _standalone(record), IMPORTED)
        for source in record.sources:
            safe = replace(source, quote=redact(source.quote))
            revision.state.sources.add(note.id, safe, revision.change.id)
        self._result.added.append(note.id)

    def _imported_by_short_name(self, item: Item, key: str) -> Note | None:
        """Return what 1.0.0 made of an item, unless that seems to be of another file."""
        old_key = short_digest(item.short_name)
        note = self._by_key.get(old_key)
        is_at_root = "/" not in item.name.partition("#")[0]
        if not note or not (is_at_root or fuzz.ratio(note.text, item.text) >= _EDITED):
            return None
        del self._by_key[old_key]
        if note.scope == "local" and self._revision.workspace.is_ours(note):
            return self._revision.set_fields(note, {"key": key})
        return note

    def _is_known(self, item: Item, earlier: Note | None) -> bool:
        text = item.text
        same = self._texts.get(wording(text), [])
        if earlier and earlier.scope == "local":
            # A change of one word, or of when the rule loads, must not pass for a repeat.
            is_alike = (earlier.paths, earlier.on_request) == (item.paths, item.on_request)
            is_same = any(note.id == earlier.id for note in same)
            return is_same and is_alike and _stands_for(earlier, item)
        if any(_stands_for(note, item) for note in same):
            return True
        statements = statements_in(text)
        if not 0 < len(statements) <= 3 or "```" in text:
            return False
        return all(
            any(
                m.relation is Relation.SAME
                and m.note.status == "active"
                and _stands_for(m.note, item)
                for m in self._neighbours.of(statement)
            )
            for statement in statements
        )

    def _folder(self, record: _Exported) -> str:
        project = self._revision.project
        if record.tier == "semantic":
            return project.folder("knowledge", "local")
        if record.tier == "reflexion":
            return project.folder("reflexion", "local")
        if record.status == "candidate":
            return candidates_folder(project)
        is_validation = "origin: validate" in record.content
        return os.path.join(project.local_store, "validation" if is_validation else "reflection")


def _stands_for(note: Note, item: Item) -> bool:
    """Whether a note with an item's words means the same, and loads wherever the item would."""
    if note.paths not in ((), item.paths) or (note.on_request and not item.on_request):
        return False
    title = note.title if note.titled else ""
    if title.split() == unlink(item.title).split():
        return True
    if item.is_section and title and item.title:
        return False
    return not _FORBIDDING.search(f"{title} {item.title}")


def _standalone(record: _Exported) -> bytes:
    """A file that keeps its id, title and dates, though those came from its old name and times."""
    data = redact(clean(record.content)).encode()
    if re.search(rb"(?m)^origin:", data) and record.id.encode() in data:
        return data
    return patch_fields(
        data, {key: getattr(record, key) for key in ("id", "title", "created", "updated")}
    )


def _records(source: Path) -> Iterator[_Exported]:
    data = read_limited(str(source), limits.EXPORT_BYTES, may_wait=True)
    reader = jsonlines.Reader(decode(data).text.split("\n"))
    try:
        for number, record in enumerate(reader.iter(type=dict, skip_empty=True), 1):
            if isinstance(record.get("format"), int) and record["format"] > EXPORT_FORMAT:
                raise NewerFormat(str(source), record["format"], EXPORT_FORMAT)
            try:
                yield msgspec.convert(record, _Exported)
            except msgspec.ValidationError as error:
                raise TiersError(
                    f"Record {number} of {source} is not a memory ({error}), so nothing was "
                    "imported; give a file that `tiers export` wrote."
                ) from None
    except jsonlines.InvalidLineError as error:
        raise TiersError(
            f"Line {error.lineno} of {source} is not a JSON object, so nothing was imported; "
            "mend or remove it."
        ) from None
