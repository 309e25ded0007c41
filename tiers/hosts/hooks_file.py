"""Registering hooks in a host's settings file, and taking them out again."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from tiers.hosts.hook_commands import is_hook_command
from tiers.system.atomic import read_if_present, write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import read_text, remove
from tiers.text.decode import Decoded, decode

HookGroups = dict[str, list[dict[str, Any]]]


@dataclass
class SettingsFile:
    path: str
    original: Decoded
    data: dict[str, Any]

    @classmethod
    def read(cls, path: str) -> SettingsFile:
        try:
            original = decode(read_if_present(path) or b"")
            data = json.loads(original.text.strip() or "{}")
            file = cls(path, original, data)
            file.commands()
        except OSError as error:
            raise TiersError(f"Cannot read {path} ({error.strerror}); check that path.") from None
        except (ValueError, RecursionError) as error:
            raise TiersError(
                f"{path} is not valid JSON ({error}), so it was left alone; mend it and try again."
            ) from None
        except (AttributeError, TypeError):
            raise TiersError(
                f"{path} is not shaped like a settings file, so it was left alone; mend its hooks."
            ) from None
        return file

    def commands(self) -> dict[str, str]:
        """Return our command, by event."""
        return {
            event: hook["command"]
            for event, groups in self.data.get("hooks", {}).items()
            if _is_event(event, groups)
            for group in groups + []  # noqa: RUF005 - refuses anything but a list
            for hook in group.get("hooks", [])
            if _is_ours(hook)
        }

    def add(self, wanted: HookGroups) -> None:
        present = self.data.get("hooks", {})
        if all(group in present.get(event, []) for event in wanted for group in wanted[event]):
            return
        self._strip()
        for event, groups in wanted.items():
            self.data.setdefault("hooks", {}).setdefault(event, []).extend(groups)
        self._save()

    def remove(self, delete_if_empty: bool) -> None:
        self._strip()
        if not self.data and delete_if_empty:
            remove(self.path)
        else:
            self._save()

    def _strip(self) -> None:
        hooks = self.data.get("hooks", {})
        ours = list(self.commands())
        for event in ours:
            for group in list(hooks[event]):
                if any(map(_is_ours, group.get("hooks", []))):
                    group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
                    if not group["hooks"]:
                        hooks[event].remove(group)
            if not hooks[event]:
                del hooks[event]
        if ours and not hooks:
            del self.data["hooks"]

    def _save(self) -> None:
        """Write the file in its own layout, so that adding and removing restores its bytes."""
        was = self.original.text
        text = json.dumps(self.data, indent=_indent_of(was), ensure_ascii="\\u" in was)
        if was.strip():
            text += was[len(was.rstrip()) :].replace("\r", "")
        else:
            text += "\n"
        if "\r\n" in was:
            text = text.replace("\n", "\r\n")
        write_atomically(self.path, self.original.encode(text), private=True)


def mentions_our_hook(path: str) -> bool:
    """Return whether a file, which need not be valid JSON, seems to hold a hook of ours."""
    text = read_text(path).replace("\\\\", "/").replace('\\"', '"')
    return _is_ours({"command": text})


def _indent_of(text: str) -> str | None:
    """Return the indentation of some JSON, or None if it is all on one line."""
    if margin := re.search(r"\n([ \t]+)\S", text):
        return margin[1]
    if text.strip() in ("", "{}"):
        return "  "
    return None


def _is_event(key: str, value: object) -> bool:
    """Gemini CLI has kept options among its events, such as `enabled` and `disabled`."""
    holds_groups = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    return holds_groups or key[:1].isupper()


def _is_ours(hook: dict[str, Any]) -> bool:
    return is_hook_command(str(hook.get("command")))
