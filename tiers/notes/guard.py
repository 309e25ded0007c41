"""The tool calls that a note is to stop, as its front matter gives them."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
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
    "needs": "needs",
    "needs_paths": "needs_paths",
}
_OTHER_SPELLINGS = ("guards", "guard_path", "needs_path")


@dataclass(frozen=True)
class Guard:
    """`commands` are not to be run, and the note is due `before` others. `unless` exempts both.

    `paths` are not to be edited; with `text`, it is only that text that may not be added to them.
    A step is due only until all its `needs` have passed, and one of `needs_paths` has changed.
    """

    commands: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    is_strict: bool = False
    needs: tuple[str, ...] = ()
    needs_paths: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.commands or self.before or self.paths or self.text)

    def __str__(self) -> str:
        parts = [f"`{command}`" for command in self.commands]
        done = [f"`{need}` has passed" for need in self.needs]
        done += [f"{' or '.join(self.needs_paths)} has changed"] if self.needs_paths else []
        when = f"until {' and '.join(done)}" if done else "as a reminder"
        parts += (
            [f"{', '.join(f'`{line}`' for line in self.before)}, {when}"] if self.before else []
        )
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
        # Marks that were stored before a guard could have needs must still fit.
        own = [value for name, value in vars(self).items() if value or not name.startswith("needs")]
        return "g" + short_digest(repr(own))

    def front_matter(self, is_learned: bool = False) -> dict[str, object]:
        """Return every key of a guard, with None for those that this one does not set."""
        keys = {key: getattr(self, name) or None for name, key in KEYS.items()}
        mark = self.mark if self and is_learned else None
        return keys | dict.fromkeys(_OTHER_SPELLINGS) | {"learned_guard": mark}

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
        if (self.needs or self.needs_paths) and not self.before:
            return "a step that is needed must have a command that it is due before"
        for command in (*self.commands, *self.before, *(w for n in self.needs for w in ways_of(n))):
            words = words_of(command)
            if not words or not words[0].strip("*") or words[0][0] == "-" or "=" in words[0]:
                return f"the guard `{command}` must start with a program's name"
            if {"|", "&&", "||", ";", ">", ">>", "2>&1"} & set(words):
                return f"the guard `{command}` must be one command; list several separately"
            if command not in self.needs and (own := set(self.unless) & set(words[1:])):
                return f"the guard `{command}` stops nothing, since `unless` has {own.pop()}"
        if any(
            not item.strip() for item in (*self.unless, *self.paths, *self.text, *self.needs_paths)
        ):
            return "a guard's words cannot be blank"
        return ""


def ways_of(need: str) -> list[str]:
    """Return the commands of which any one meets a need."""
    return [way.strip() for way in need.split("||")]


def words_of(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def read_guard(fields: Mapping[str, Value], warnings: list[str]) -> Guard:
    def get(key: str) -> Value:
        return fields.get(key, "")

    for key in (key for key in fields if key.startswith("guard") and key not in _OTHER_SPELLINGS):
        if key in KEYS.values() and not get(key):
            warnings.append(f"`{key}` is empty, so it stops nothing; quote a value that has a `#`")
        elif key not in KEYS.values() and key[5:6] in ("_", "-"):
            warnings.append(f"`{key}` is not a key of a guard, so it stops nothing")
    guard = Guard(
        commands=_whole_items(get("guard") or get("guards")),
        before=_whole_items(get("guard_before")),
        unless=values.as_list(get("unless")),
        paths=values.as_list(get("guard_paths") or get("guard_path")),
        text=_whole_items(get("guard_text")),
        needs=_whole_items(get("needs")),
        needs_paths=values.as_list(get("needs_paths") or get("needs_path")),
    )
    # Without a guard, `strict`, `needs` and `unless` may be some other tool's keys.
    if not guard:
        return Guard()
    if problem := guard.problem():
        warnings.append(problem)
    return guard.joined(Guard(is_strict=values.as_flag("strict", get("strict"), warnings)))


def _whole_items(value: Value) -> tuple[str, ...]:
    """Return a list's items, or a text's lines. A comma may be part of a command."""
    items = value.split("\n") if isinstance(value, str) else value
    return tuple(filter(None, (item.strip().strip("`") for item in items)))
