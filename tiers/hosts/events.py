"""What a transcript says, whichever host wrote it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

SHELL = "Bash"
MCP_PREFIX = "mcp__"

_HOLDS_SECRETS = re.compile(r"(?i)(?:^|[/\\])\.env[^/\\]*$|rc$|\.env$|credential|secret")


@dataclass(slots=True)
class Origin:
    line: int
    uuid: str | None
    session: str
    at: str
    agent: str = ""

    @property
    def name(self) -> str:
        return self.uuid or line_name(self.line)


@dataclass(slots=True)
class Message:
    """Words of the person (`user`) or of a model (`assistant`).

    `context` is what a person's words follow: `start`, `turn`, `interrupt`, `rejection`,
    `mid-turn`, `command`, `answer` for the agent's question, or `unanswered` for another message
    of theirs. It is `automated` or `private` for a prompt not to be learned from, and its replies.
    A model's message has the context `plan` if it is a plan that the person approved.

    `replaces` is the `Origin.name` of an earlier prompt that the person rewound to send this one.
    A message with no text only marks the place of such a rewind.
    """

    origin: Origin
    role: str
    text: str
    context: str = ""
    scripted: bool = False
    replaces: str = ""


@dataclass(slots=True)
class Call:
    """`subject` is a shell command or an edited path, and `change` an edit's new lines.

    Only a call to an MCP tool has `arguments`.
    """

    origin: Origin
    id: str
    tool: str
    subject: str
    change: str = ""
    is_powershell: bool = False
    arguments: dict[str, Any] | None = None


@dataclass(slots=True)
class Result:
    """`refused` means that the host, a hook or the person stopped the call, so it tells nothing."""

    origin: Origin
    id: str
    output: str
    failed: bool
    refused: bool = False


Event = Message | Call | Result
EDIT_TOOLS = frozenset({"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch"})


def line_name(line: int) -> str:
    """Return what stands for the uuid of a message that has none, within its transcript."""
    return f"line {line}"


def change_of(path: str, lines: list[str]) -> str:
    """Return an edit's new lines, without their values if the file is one that holds secrets."""
    change = "\n".join(line.strip() for line in lines)
    if _HOLDS_SECRETS.search(path):
        return re.sub(r"([=:]).*", r"\1…", change)
    return change
