"""Claude Code, and where it keeps its files. On the hook path."""

from __future__ import annotations

import os

from tiers.project.paths import user_folder

VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
)
LONGEST_SLUG = 200


def claude_folder() -> str:
    return user_folder("CLAUDE_CONFIG_DIR", ".claude")


def project_folder(path: str) -> str:
    return os.path.join(claude_folder(), "projects", slug(path))


def slug(path: str) -> str:
    """Return the name of the folder for a path's transcripts. The client works in UTF-16 units."""
    data = path.encode("utf-16-le", "surrogatepass")
    units = [data[n] | data[n + 1] << 8 for n in range(0, len(data), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= LONGEST_SLUG:
        return name
    return f"{name[:LONGEST_SLUG]}-{_base36(_hash(units))}"


def _hash(units: list[int]) -> int:
    value = 0
    for unit in units:
        value = (value * 31 + unit) & 0xFFFFFFFF
    if value >> 31:
        return (1 << 32) - value
    return value


def _base36(number: int) -> str:
    digit = "0123456789abcdefghijklmnopqrstuvwxyz"[number % 36]
    if number < 36:
        return digit
    return _base36(number // 36) + digit
