"""JSON in and out. The `json` package imports `re`, which would double a hook's time."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    array_hook = object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def parse(data: bytes) -> dict[str, Any]:
    """Return the JSON object in `data`, or an empty one. Hosts send UTF-8 in any locale."""
    options: Any = _Options()
    try:
        value, _ = make_scanner(options)(data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n"), 0)
    except (StopIteration, ValueError, RecursionError, SystemError):
        return {}
    if not isinstance(value, dict):
        return {}
    return value


def encode(value: object) -> str:
    """Return the JSON for strings, booleans and dictionaries of them."""
    if isinstance(value, dict):
        members = (f"{encode(key)}: {encode(member)}" for key, member in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    raise TypeError(f"A hook cannot print a {type(value).__name__}.")
