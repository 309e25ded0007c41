"""Codex CLI's hook calls. On the hook path."""

from __future__ import annotations

import os

from tiers.hosts.hook_events import Edit
from tiers.hosts.payloads import Hook, patch_edits, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tiers.hosts.hook_events import Outcome

_READERS = frozenset("cat sed head tail nl bat less awk rg grep Get-Content gc type".split())
_OPERATORS = ";&|()\n"
_MOST_FILES = 20


class CodexHook(Hook):
    host = "codex"

    def edits(self, payload: dict[str, Any]) -> list[Edit]:
        # A patch sent through the shell comes again under this name.
        if payload.get("tool_name") != "apply_patch":
            return []
        return patch_edits(text_at(payload, "tool_input", "command"))

    def files(self, payload: dict[str, Any]) -> list[str]:
        paths = super().files(payload) or _shown_files(self.command(payload), payload["cwd"])
        return [os.path.realpath(os.path.join(payload["cwd"], path)) for path in paths]

    def result(self, payload: dict[str, Any]) -> tuple[str, Outcome]:
        # Codex gives bare output and no exit code, so any command may have failed.
        if output := text_at(payload, "tool_response"):
            return output, "unknown"
        return super().result(payload)


def _shown_files(line: str, folder: str) -> list[str]:
    """Return the files that a shell command showed, since Codex has no tool to read one."""
    # Most lines name no reader, and are spared the parser.
    words = line.translate(dict.fromkeys(map(ord, ";&|(/'\""), " ")).split()
    if _READERS.isdisjoint(words):
        return []
    # Nearly every command of Codex's reads a file, and the real parser would double its hook's
    # time. A wrong guess costs one note, given early or late.
    from shlex import shlex

    lexer = shlex(line[:4000], posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split = " \t<", True
    lexer.escape = lexer.commenters = ""
    found, program = [], ""
    try:
        for word in filter(None, lexer):
            if not word.strip(_OPERATORS):
                program = ""
            elif not program:
                program = os.path.basename(word)
            elif program == "cd":
                folder = os.path.join(folder, word)
            elif program in _READERS and os.path.isfile(path := os.path.join(folder, word)):
                found.append(path)
    except ValueError:
        # A quote was left open, as in a heredoc of prose.
        pass
    return list(dict.fromkeys(found))[:_MOST_FILES]


HOOK = CodexHook()
