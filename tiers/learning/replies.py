"""The shapes of a model's replies: their JSON Schemas, and reading them."""

from __future__ import annotations

from typing import Any, Literal, TypeVar

import msgspec

from tiers.learning.thinkers.model import BriefFailed
from tiers.notes.guard import Guard
from tiers.notes.kinds import Op
from tiers.redaction.redact import safe_text
from tiers.state.annotations import Annotation
from tiers.text.width import shorten

Shape = TypeVar("Shape")
Kind = Literal["rule", "habit", "personal", "fact", "inferred"]
Importance = Literal["critical", "normal", "minor"]

_IMPORTANCE = {"critical": 1.0, "normal": None, "minor": 0.25}
_MOST_TRIGGERS, _MOST_PATHS, _MOST_GUARDED = 6, 5, 8
# Servers that do not enforce a schema write "Add" or "RULE".
_CASES = {"op": str.upper} | dict.fromkeys(
    ("kind", "importance", "relation", "on", "do"), str.lower
)
# What a model is not asked for, though `/reflect` may send it.
_UNASKED = frozenset({"related"})


class BadReply(BriefFailed):
    """A reply that fails the check. None of it is applied."""


class Quoted(msgspec.Struct):
    message: int = 0
    quote: str = ""


class GivenGuard(msgspec.Struct):
    on: Literal["command", "before", "needs", "needs_path", "unless", "path", "text"]
    value: str


class GivenOperation(msgspec.Struct, kw_only=True):
    op: Op
    target: str = ""
    kind: Kind = "fact"
    message: int
    quote: str
    repeats: list[Quoted] = []
    text: str = ""
    triggers: list[str] = []
    paths: list[str] = []
    importance: Importance = "normal"
    guards: list[GivenGuard] = []
    related: list[str] = []


class Tidying(msgspec.Struct):
    """`text` is the wording of `id` merged with `other`, why it is outdated, or its symbols."""

    do: Literal["merge", "outdated", "tie"]
    id: str
    other: str = ""
    text: str = ""


class ExtractionReply(msgspec.Struct):
    operations: list[GivenOperation]
    choices: list[int] = []
    tidying: list[Tidying] = []
    summary: str = ""

    def __post_init__(self) -> None:
        self.summary = shorten(safe_text(self.summary), 2000)


class ReviewedNote(msgspec.Struct):
    id: str
    triggers: list[str] = []
    paths: list[str] = []
    importance: Importance = "normal"
    guards: list[GivenGuard] = []
    lasting: bool = True
    relation: Literal["none", "repeats", "replaces", "retracts"] = "none"
    other: str = ""


class ReviewReply(msgspec.Struct):
    notes: list[ReviewedNote] = []


def schema_of(shape: type) -> dict[str, Any]:
    """Return a shape's schema in the strict form that providers want: inline, all required."""
    (root,), named = msgspec.json.schema_components([shape], ref_template="{name}")

    def strict(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            fields = named[schema["$ref"]]["properties"]
            asked = {name: strict(own) for name, own in fields.items() if name not in _UNASKED}
            closed = {"required": list(asked), "additionalProperties": False}
            return {"type": "object", "properties": asked, **closed}
        if "items" in schema:
            return {"type": "array", "items": strict(schema["items"])}
        if "enum" in schema:
            return {"type": "string", "enum": schema["enum"]}
        return {"type": schema["type"]}

    return strict(root)


def read_reply(answer: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(_tidied(answer), shape, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        cause = shorten(safe_text(str(error)), 200)
        raise BadReply(f"The reply has the wrong shape ({cause}); nothing was written.") from None


def annotation_of(given: GivenOperation | ReviewedNote) -> Annotation:
    return Annotation(
        triggers=safe_texts(given.triggers, 100)[:_MOST_TRIGGERS],
        paths=safe_texts(given.paths, 200)[:_MOST_PATHS],
        importance=_IMPORTANCE[given.importance],
        guard=_guard_of(given.guards),
    )


def _guard_of(given: list[GivenGuard]) -> Guard:
    def values(kind: str) -> tuple[str, ...]:
        return safe_texts([part.value for part in given if part.on == kind], 200)[:_MOST_GUARDED]

    guard = Guard(
        commands=values("command"),
        before=values("before"),
        unless=values("unless"),
        paths=values("path"),
        text=values("text"),
        needs=values("needs"),
        needs_paths=values("needs_path"),
    )
    if guard.problem():
        return Guard()
    return guard


def safe_texts(texts: list[str], width: int) -> tuple[str, ...]:
    return tuple(shorten(safe_text(text), width) for text in texts if text.strip())


def _tidied(value: Any) -> Any:
    """Return a reply without its empty fields, and with its fixed words in their own case."""
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, dict):
        return value
    tidied = {key: _tidied(item) for key, item in value.items() if item not in (None, "")}
    for key in _CASES.keys() & tidied.keys():
        tidied[key] = _CASES[key](str(tidied[key]))
    return tidied
