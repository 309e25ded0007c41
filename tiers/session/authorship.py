"""Telling a person's words from the text that clients put in their place."""

from __future__ import annotations

import re

from tiers.store import limits
from tiers.store.decode import clean
from tiers.store.redact import redact

_NOT_A_PERSON = (
    "<local-command-",
    "<task-notification",
    "<teammate-message",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<hook_prompt",
    "<turn_aborted>",
    "<skill>",
    "# AGENTS.md instructions",
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "Implement the following plan:",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "This session is being continued",
    "Base directory for this skill:",
    "The user wants to clarify these questions",
    "Tool loaded.",
)
_WRAPPER = re.compile(
    r"<(ide_opened_file|ide_selection|ide_diagnostics|system[_-]instructions?|system-reminder"
    r"|tiers-memory)\b[^>]*>.*?(?:</\1>|\Z)",
    re.S,
)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.S)
_FEEDBACK = re.compile(r"(?:the user said|following reason for the rejection):\s*(.*)", re.S)
# The arguments of these steer one run, and state nothing.
_FOCUSED = frozenset("reflect reflexion validate optimize compact model rename resume".split())


def persons_words(text: str) -> str:
    """What a person typed in a prompt, or nothing."""
    if "<" in text:
        text = _WRAPPER.sub("", text)
    text = text.strip()
    if text.startswith(("<command-name>", "<command-message>")):
        name, arguments = _COMMAND.search(text), _ARGUMENTS.search(text)
        is_focus = not name or name[1].rpartition(":")[2] in _FOCUSED
        return "" if is_focus or not arguments else arguments[1].strip()
    return "" if text.startswith(_NOT_A_PERSON) or re.fullmatch(r"[/$][\w:-]+", text) else text


def rejection_words(result: str) -> str:
    found = _FEEDBACK.search(result)
    return (
        persons_words(found[1].partition("\n\nNote: The user's next message")[0]) if found else ""
    )


def safe_text(text: str) -> str:
    """A message as it may be kept or shown."""
    return redact(clean(text[: limits.MESSAGE_CHARS]))
