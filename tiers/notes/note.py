"""A memory, and reading one from its file."""

from __future__ import annotations

import os
import re
import time
from dataclasses import dataclass, field
from datetime import date
from typing import TypedDict, cast, get_args

from tiers.notes import values
from tiers.notes.front_matter import CONFLICT_MARKER, Value, read_header, split_lines
from tiers.notes.guard import Guard, read_guard
from tiers.notes.kinds import Origin, Scope, Status, Tier
from tiers.redaction.redact import redact
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.digests import digest, short_digest
from tiers.text.markdown import CODE_BLOCK, statements_in
from tiers.text.width import shorten

_SPELLINGS = {
    "tags": ("tags", "tag", "keywords"),
    "created": ("created", "created_at", "date_created", "date"),
    "updated": ("updated", "updated_at", "modified", "date_modified", "last_updated"),
    "pinned": ("pinned", "pin"),
    "paths": ("paths", "path", "globs"),
    "symbols": ("symbols", "symbol"),
}
_ORIGINS: tuple[Origin, ...] = get_args(Origin)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.+)$|^(\S.*)\n={3,}[ \t]*$", re.M)
# Retractions were once stored as rules that opened so.
_OLD_RETRACTION = "No longer applies: "
ID = re.compile(r"\w[\w.-]{0,63}")
# A note of up to this many characters is one passage. A decision is no use in part.
WHOLE, WHOLE_DECISION = 700, 1300


@dataclass(frozen=True)
class Place:
    """What a file's location says about it."""

    tier: Tier
    status: Status
    scope: Scope
    name: str


class Details(TypedDict, total=False):
    """The keys of front matter that only some kinds of note have."""

    # Of a guard that enforces an instruction file: that file, and its line.
    enforces: str
    line: str
    # Of a lesson.
    command: str
    error: str
    pattern: str
    severity: str
    agent: str
    task: str
    status: str
    # Of a reflection or a validation. A local decision has its branch too.
    session: str
    branch: str
    # Of a theme: where its change goes, in place of which `line`, and when it was made.
    target: str
    applied: str
    # What Tiers made the note of, so that it is not made twice. By origin: the file (`imported`),
    # the lesson or theme (`prevention`), the guarded command (`mined`) or the change (`theme`).
    key: str
    # Why a candidate does not load.
    held: str


@dataclass(frozen=True)
class Note:
    """One memory. `origin` says how Tiers came by it, and is empty if a person wrote it.

    `overrides` are the notes that it takes the place of, and `was` their statements concerned.
    """

    id: str
    path: str
    tier: Tier
    status: Status
    scope: Scope
    title: str
    text: str
    created: str
    updated: str
    digest: str
    importance: float = values.DEFAULT_IMPORTANCE
    pinned: bool = False
    on_request: bool = False
    titled: bool = False
    origin: Origin = ""
    quote: str = ""
    has_secret: bool = False
    tags: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    is_decision: bool = False
    related: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    has_importance: bool = False
    guard: Guard = field(default_factory=Guard)
    has_persons_guard: bool = False
    overrides: tuple[str, ...] = ()
    was: tuple[str, ...] = ()
    overrides_protected: bool = False
    conflicts: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    details: Details = field(default_factory=lambda: Details())

    @property
    def is_fact(self) -> bool:
        """Whether it is knowledge or a candidate for that, as against a lesson or a record."""
        return self.tier == "semantic" or self.status == "candidate"

    @property
    def is_protected(self) -> bool:
        """Whether a person pinned or guarded it."""
        return self.pinned or self.has_persons_guard

    @property
    def reach(self) -> tuple[tuple[str, ...], ...]:
        """Whom and what it is for. Notes that differ in this neither repeat nor contradict."""
        return self.agents, self.paths, self.symbols

    @property
    def is_one_passage(self) -> bool:
        return len(self.text) <= (WHOLE_DECISION if self.is_decision else WHOLE)

    @property
    def statements(self) -> list[str]:
        if (self.origin or self.is_decision) and self.is_one_passage and "\n" not in self.text:
            return [self.text]
        return statements_in(self.text)

    @property
    def is_one_statement(self) -> bool:
        """Whether it says one thing, so that retiring that retires the note."""
        return len(self.statements) <= 1 and "```" not in self.text

    @property
    def version(self) -> str:
        """A short digest of the file. A lesson's outcomes are counted afresh when it changes."""
        return self.digest[:12]


def parse_note(data: bytes, path: str, place: Place, modified: float) -> Note | None:
    """The note in a file, with secrets removed, or None if the file says nothing."""
    decoded = decode(data)
    lines = split_lines(decoded.text)
    header = read_header(lines)
    warnings = list(header.warnings)
    if decoded.guessed:
        warnings.append(f"not valid UTF-8; read as {decoded.encoding}, so save it as UTF-8")
    whole = clean(decoded.text)
    if CONFLICT_MARKER.search(CODE_BLOCK.sub("", whole)):
        warnings.append("holds git conflict markers; both sides load until it is resolved")
    has_secret = redact(whole) != whole
    fields = header.values
    text = clean("".join(lines[header.body :])).strip()
    if has_secret:
        fields = {key: _redacted(value) for key, value in fields.items()}
        text = redact(text)

    def get(key: str) -> Value:
        return next((fields[name] for name in _SPELLINGS.get(key, (key,)) if name in fields), "")

    title, origin = values.unlink(values.as_text(get("title"))), values.as_text(get("origin"))
    guard = read_guard(fields, warnings)
    if guard and not text and not title:
        text = f"Ask before this: {guard}."
    if not text and not title:
        return None
    quote = values.as_text(get("quote"))
    if origin and text.startswith(_OLD_RETRACTION):
        origin, text = "retraction", quote or text.removeprefix(_OLD_RETRACTION)
    saved = date.fromtimestamp(min(max(0, modified), time.time())).isoformat()
    created = values.as_date("created", get("created"), warnings)
    updated = values.as_date("updated", get("updated"), warnings)
    given_id = values.as_text(get("id"))
    agents = get("agents")
    # In a lesson, `agent` is who hit the error, and not who may see it.
    if not agents and place.tier == "semantic":
        agents = get("agent")
    was = get("was")
    symbols = values.as_list(get("symbols"))
    details = {k: values.as_text(fields[k]) for k in Details.__annotations__ if fields.get(k)}
    return Note(
        id=given_id if ID.fullmatch(given_id) else path_id(place),
        path=path,
        tier=place.tier,
        status=place.status,
        scope=place.scope,
        title=title or _title(text, path, bool(origin)),
        text=text or title,
        created=created or updated or saved,
        updated=updated or (origin and created) or saved,
        digest=digest(data),
        importance=values.as_importance(get("importance"), warnings),
        pinned=values.as_flag("pinned", get("pinned"), warnings),
        on_request=values.as_flag("on_request", get("on_request"), warnings),
        titled=bool(title),
        origin=_known(origin),
        quote=quote,
        has_secret=has_secret,
        tags=values.as_tags(get("tags")),
        agents=values.as_list(agents),
        paths=values.as_list(get("paths")),
        symbols=symbols,
        is_decision=bool(symbols) or values.as_text(get("kind")).lower() == "decision",
        related=values.as_list(get("related")) + values.as_list(get("aliases")),
        triggers=values.as_list(get("triggers")),
        has_importance=bool(get("importance")),
        guard=guard,
        has_persons_guard=bool(guard) and values.as_text(get("learned_guard")) != guard.mark,
        overrides=values.as_list(get("overrides")),
        was=tuple(filter(None, [was] if isinstance(was, str) else was)),
        overrides_protected=values.as_flag(
            "overrides_protected", get("overrides_protected"), warnings
        ),
        conflicts=values.as_list(get("conflicts")),
        warnings=tuple(redact(warning) for warning in dict.fromkeys(warnings)),
        details=cast(Details, details),
    )


def path_id(place: Place) -> str:
    """The id of a note that names none. It is the same in every clone."""
    return short_digest(f"{place.scope}/{clean(place.name)}")


def _title(text: str, path: str, written_by_tiers: bool) -> str:
    if issue := re.match(r"(?i)[#* ]*known issue[*: ]*\s+(\S.*)", text):
        return shorten(issue[1], 80)
    if heading := _HEADING.search(CODE_BLOCK.sub("", text)):
        return values.unlink(re.sub(r"\s#+$", "", (heading[1] or heading[2]).strip())).strip()
    if written_by_tiers:
        return shorten(text, 80)
    return clean(os.path.splitext(os.path.basename(path))[0])


def _redacted(value: Value) -> Value:
    if isinstance(value, str):
        return redact(value)
    return [redact(item) for item in value]


def _known(origin: str) -> Origin:
    return next((known for known in _ORIGINS if known == origin), "unknown")
