"""The tool calls that a note is to stop, as its front matter gives them."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tiers.notes import values
from tiers.notes.front_matter import Value
from tiers.text.digests import short_digest

# The key in front matter of each field.
KEYS = {
    "commands": "guard",
    "before": "guard_before",
    "unless": "unless",
    "paths": "guard_paths",
    "text": "guard_text",
    "is_strict": "strict",
}


@dataclass(frozen=True)
class Guard:
    """`commands` are not to be run, and the note is due `before` others. `unless` exempts both.

    `paths` are not to be edited; with `text`, it is only that text that may not be added to them.
    """

    commands: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    is_strict: bool = False

    def __bool__(self) -> bool:
        return bool(self.commands or self.before or self.paths or self.text)

    def __str__(self) -> str:
        parts = [f"`{command}`" for command in self.commands]
        parts += [f"`{command}`, as a reminder" for command in self.before]
        if self.text:
            added = ", ".join(f"“{text}”" for text in self.text)
            parts.append(f"adding {added} to {', '.join(self.paths) or 'any file'}")
        elif self.paths:
            parts.append(f"edits to {', '.join(self.paths)}")
        if self.unless:
            parts.append(f"but not with {', '.join(self.unless)}")
        return "; ".join(parts)

    @classmethod
    def stored(cls, data: dict[str, Any]) -> Guard:
        """Return the guard whose `vars` went through JSON."""
        lists = {name: tuple(data.get(name, ())) for name in KEYS if name != "is_strict"}
        return cls(**lists, is_strict=bool(data.get("is_strict")))

    @property
    def mark(self) -> str:
        """What `learned_guard` holds if no person set this guard. An edit by hand outdates it."""
        return "g" + short_digest(repr(list(vars(self).values())))

    def front_matter(self, is_learned: bool = False) -> dict[str, object]:
        """Return every key of a guard, with None for those that this one does not set."""
        keys = {key: getattr(self, name) or None for name, key in KEYS.items()}
        return keys | {"learned_guard": self.mark if self and is_learned else None}

    def joined(self, other: Guard) -> Guard:
        lists = {
            name: tuple(dict.fromkeys([*getattr(self, name), *getattr(other, name)]))
            for name in KEYS
            if name != "is_strict"
        }
        return Guard(**lists, is_strict=self.is_strict or other.is_strict)

    def problem(self) -> str:
        """Return why the guard cannot work as it is written, or nothing."""
        if not self and (self.unless or self.is_strict):
            return "`unless` and `strict` need a guard to apply to"
        for command in (*self.commands, *self.before):
            words = words_of(command)
            if not words or not words[0].strip("*"):
                return f"the guard `{command}` must start with a program's name"
            if {"|", "&&", "||", ";"} & set(words):
                return f"the guard `{command}` must be one command; list several separately"
        if any(not item.strip() for item in (*self.unless, *self.paths, *self.text)):
            return "a guard's words cannot be blank"
        return ""


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def read_guard(get: Callable[[str], Value], warnings: list[str]) -> Guard:
    guard = Guard(
        commands=_whole_items(get("guard") or get("guards")),
        before=_whole_items(get("guard_before")),
        unless=values.as_list(get("unless")),
        paths=values.as_list(get("guard_paths") or get("guard_path")),
        text=_whole_items(get("guard_text")),
    )
    # Without a guard, `strict` and `unless` may be some other tool's keys.
    if not guard:
        return Guard()
    if problem := guard.problem():
        warnings.append(problem)
    return guard.joined(Guard(is_strict=values.as_flag("strict", get("strict"), warnings)))


def _whole_items(value: Value) -> tuple[str, ...]:
    """Return a list's items, or a text's lines. A comma may be part of a command."""
    items = value.split("\n") if isinstance(value, str) else value
    return tuple(filter(None, (item.strip().strip("`") for item in items)))
