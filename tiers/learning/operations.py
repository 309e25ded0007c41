"""The contract that every thinker answers in, and the check of a model's reply."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tiers.session.authorship import safe_text
from tiers.session.history import Turn
from tiers.store.errors import TiersError
from tiers.store.note import shorten

OPS = ("ADD", "UPDATE", "DELETE", "NOOP")
KINDS = ("rule", "personal", "fact", "inferred")
RECORD_SECTIONS = ("tasks", "lessons", "patterns", "blockers", "suggestions", "next_steps")
_LONGEST_TEXT = 600

_OPERATION = {
    "op": {"type": "string", "enum": list(OPS)},
    "message": {"type": "integer"},
    "quote": {"type": "string"},
    "kind": {"type": "string", "enum": list(KINDS)},
    "text": {"type": "string"},
    "target": {"type": "string"},
    "related": {"type": "array", "items": {"type": "string"}},
}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    required = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **required}


SCHEMA = _object(
    {"operations": {"type": "array", "items": _object(_OPERATION)}, "summary": {"type": "string"}}
)


class BadReply(TiersError):
    """A reply that fails the check. None of it is applied."""


@dataclass(frozen=True)
class Operation:
    """An UPDATE with no `target` applies only if Tiers finds a memory that it corrects."""

    op: str
    kind: str
    text: str
    turn: Turn
    quote: str
    target: str = ""
    related: tuple[str, ...] = ()
    by_model: bool = False


@dataclass(frozen=True)
class Reply:
    operations: list[Operation]
    summary: str = ""
    record: dict[str, list[str]] = field(default_factory=dict)


def parse_json(text: str) -> Any:
    unfenced = re.sub(r"^```(?:json)?\s*|\s*```$", "", text.strip())
    try:
        return json.loads(unfenced)
    except (ValueError, RecursionError) as error:
        raise BadReply(f"The reply is not valid JSON ({error}); send one JSON object.") from None


def check_reply(
    reply: Any, find_turn: Callable[[int], Turn | None], is_memory: Callable[[str], bool]
) -> Reply:
    if not isinstance(reply, dict) or not isinstance(reply.get("operations"), list):
        raise BadReply('The reply has no "operations" list; send an empty one if there are none.')
    operations = []
    for number, given in enumerate(reply["operations"], 1):
        try:
            operations.append(_check_operation(given, find_turn, is_memory))
        except ValueError as error:
            raise BadReply(f"Operation {number} {error}; nothing was written.") from None
    summary = reply.get("summary") or ""
    if not isinstance(summary, str):
        raise BadReply('"summary" is not text; nothing was written.')
    record = {name: _texts(reply[name]) for name in RECORD_SECTIONS if reply.get(name)}
    return Reply(operations, shorten(safe_text(summary), 2000), record)


def comparable(text: str) -> str:
    """Text without the differences that copying a quote introduces."""
    return " ".join(re.sub("[‘’“”\"'`]", "", text).casefold().split())


def _check_operation(
    given: Any, find_turn: Callable[[int], Turn | None], is_memory: Callable[[str], bool]
) -> Operation:
    if not isinstance(given, dict) or given.get("op") not in OPS:
        raise ValueError(f"needs an op of {', '.join(OPS)}")
    op, kind = given["op"], given.get("kind") or "fact"
    text, quote, target = (given.get(key) or "" for key in ("text", "quote", "target"))
    if kind not in KINDS or not all(isinstance(value, str) for value in (text, quote, target)):
        raise ValueError(f"needs a kind of {', '.join(KINDS)}, and text, quote and target as text")
    number = str(given.get("message"))
    turn = find_turn(int(number)) if re.fullmatch("[0-9]{1,15}", number) else None
    if not turn:
        raise ValueError(f"cites message {shorten(number, 20)}, which is not in the brief")
    if not comparable(quote) or comparable(quote) not in comparable(turn.text):
        raise ValueError(f"has a quote that is not in message {turn.id}, word for word")
    if op in ("ADD", "UPDATE") and not 0 < len(text.strip()) <= _LONGEST_TEXT:
        raise ValueError(f"needs a text of at most {_LONGEST_TEXT} characters")
    if op != "ADD" and (target or op != "NOOP") and not is_memory(target):
        raise ValueError(f"targets `{shorten(safe_text(target), 20)}`, which is not a memory's id")
    related = tuple(shorten(term, 40) for term in _texts(given.get("related"))[:12])
    text = " ".join(safe_text(text or quote).split())
    return Operation(
        op, kind, text, turn, safe_text(quote), "" if op == "ADD" else target, related, True
    )


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [safe_text(item) for item in items if isinstance(item, str) and item.strip()]
