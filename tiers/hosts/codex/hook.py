"""Codex CLI's hook calls. On the hook path."""

from __future__ import annotations

import os

from tiers.hosts.hook_events import AfterTool, Edit, HookEvent
from tiers.hosts.payloads import Hook, patch_edits, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome

_READERS = frozenset("cat sed head tail nl bat less awk rg grep Get-Content gc type".split())
_MOST_FILES = 20


class CodexHook(Hook):
    host = "codex"

    def parse(self, payload: dict[str, Any]) -> HookEvent | None:
        event = super().parse(payload)
        if isinstance(event, AfterTool):
            folder = event.caller.folder
            if edits := self.edits(payload):
                event.files = [os.path.realpath(os.path.join(folder, e.path)) for e in edits]
            else:
                event.files = _shown_files(event.command, folder)
        return event

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        # A patch sent through the shell comes again under this name.
        if payload.get("tool_name") != "apply_patch":
            return []
        return patch_edits(text_at(payload, "tool_input", "command"))

    def outcome(self, payload: dict[str, Any]) -> Outcome:
        # Codex gives bare output and no exit code, so any command may have failed.
        if text_at(payload, "tool_response"):
            return "unknown"
        return "passed"


def _shown_files(line: str, folder: str) -> list[str]:
    """Return the files that a shell command showed, since Codex has no tool to read one."""
    # Most lines name no reader, and are spared the parser.
    words = line.translate(dict.fromkeys(map(ord, ";&|(/'\""), " ")).split()
    if _READERS.isdisjoint(words):
        return []
    found = []
    for program, *arguments in _commands(line):
        if program == "cd" and arguments:
            folder = os.path.join(folder, arguments[-1])
        elif os.path.basename(program) in _READERS:
            paths = (os.path.join(folder, word) for word in arguments[:_MOST_FILES])
            found += [os.path.realpath(path) for path in paths if os.path.isfile(path)]
    return list(dict.fromkeys(found))[:_MOST_FILES]


def _commands(line: str) -> list[list[str]]:
    """Split a line at operators and spaces outside quotes.

    Nearly every command of Codex's reads a file, and the real parser would double its hook's time.
    A wrong guess costs one note, given early or late.
    """
    commands: list[list[str]] = [[]]
    word, quote = "", ""
    for char in f"{line[:4000]}\n":
        if char == quote:
            quote = ""
        elif quote:
            word += char
        elif char in "'\"":
            quote = char
        elif char in " \t<;&|()\n":
            if word:
                commands[-1].append(word)
            word = ""
            if char not in " \t<":
                commands.append([])
        else:
            word += char
    return [command for command in commands if command]


HOOK = CodexHook()
