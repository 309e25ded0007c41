"""What a hook is told and what it answers, whichever host calls it. On the hook path.

These are plain classes because importing `dataclasses` would take longer than the whole hook.
"""

from __future__ import annotations

# How the reason begins when a guard stops a call.
PAUSED = "Tiers paused this call"
# Codex keeps about 10,000 bytes of a reply, and cuts the middle out of more.
_MOST_BYTES = {"codex": 9_800}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # "unknown": the host gave no exit code. "ignored": the failure says nothing about the project.
    Outcome = Literal["passed", "failed", "unknown", "ignored"]

# `doctor` sends a payload with this key alone, and the hook prints its value back.
ECHO_KEY = "tiers_echo"


class Caller:
    """The agent that an event is about.

    `folder` is where it works now, and `launch_folder` where its session began. If it cannot
    show the user a notice, the notice waits for a host that can. A host that sends no `Spawn`
    after a compaction gives a `compaction_trace`: its transcript, and the bytes that one adds.
    """

    def __init__(
        self, *, folder: str, launch_folder: str, session: str, agent_id: str, agent_type: str
    ) -> None:
        self.shows_notices = True
        self.compaction_trace: tuple[str, bytes] | None = None
        self.folder = folder
        self.launch_folder = launch_folder
        self.session = session
        self.agent_id = agent_id
        self.agent_type = agent_type


class HookEvent:
    """`name` is the host's own, and names the event's health file, so it starts with a capital."""

    def __init__(self, name: str, caller: Caller) -> None:
        self.name = name
        self.caller = caller


class Spawn(HookEvent):
    """An agent starts. One that is resumed still holds what it was shown before.

    `is_resumed` is None if the host cannot tell.
    """

    def __init__(
        self, name: str, caller: Caller, *, is_subagent: bool, is_resumed: bool | None
    ) -> None:
        super().__init__(name, caller)
        self.is_subagent = is_subagent
        self.is_resumed = is_resumed


class Prompt(HookEvent):
    """A prompt was sent. `text` is empty if the host wrote it."""

    def __init__(self, name: str, caller: Caller, *, text: str) -> None:
        super().__init__(name, caller)
        self.text = text


class Edit:
    """A file about to be changed, and the text to be written into it.

    `path` may be relative to the caller's folder. `removed` is the text that `added` replaces,
    if the edit `is_partial`; the two can share lines. Otherwise it replaces the whole file.
    """

    def __init__(
        self, path: str, added: str = "", removed: str = "", is_partial: bool = True
    ) -> None:
        self.is_partial = is_partial
        self.path = path
        self.added = added
        self.removed = removed


class BeforeTool(HookEvent):
    """A tool is about to run a shell command, make edits, or do neither.

    The command is for a POSIX shell, unless it `is_powershell`. A call that `leaves_sandbox` also
    asks to run without the host's sandbox.
    """

    def __init__(
        self,
        name: str,
        caller: Caller,
        *,
        command: str,
        edits: list[Edit],
        is_powershell: bool = False,
        leaves_sandbox: bool = False,
    ) -> None:
        super().__init__(name, caller)
        self.leaves_sandbox = leaves_sandbox
        self.is_powershell = is_powershell
        self.command = command
        self.edits = edits


class AfterTool(HookEvent):
    """A tool has run. `files` are those that it read or changed."""

    def __init__(
        self,
        name: str,
        caller: Caller,
        *,
        outcome: Outcome,
        command: str,
        output: str,
        files: list[str],
        is_read: bool = False,
        is_edit: bool = False,
    ) -> None:
        super().__init__(name, caller)
        self.outcome = outcome
        self.command = command
        self.output = output
        self.files = files
        self.is_read = is_read
        self.is_edit = is_edit


class Stop(HookEvent):
    """An agent has paused or ended, so the sources in `transcripts` have more to read."""

    def __init__(self, name: str, caller: Caller, *, transcripts: list[str]) -> None:
        super().__init__(name, caller)
        self.transcripts = transcripts


class Reply:
    """`context` is for the model and `notice` for the user.

    Before a tool, `deny` is a reason to stop it, and wins over `allow`, which skips the host's
    permission prompt.
    """

    def __init__(
        self, *, context: str = "", notice: str = "", deny: str = "", allow: bool = False
    ) -> None:
        self.context = context
        self.notice = notice
        self.deny = deny
        self.allow = allow


def overflows(host: str, text: str) -> bool:
    """Return whether a host would cut a reply's context."""
    from tiers.text.markup import HOST_CAP, utf16_length

    return utf16_length(text) > HOST_CAP or spare_bytes(host, text) < 0


def spare_bytes(host: str, text: str) -> float:
    """Return how many more bytes of UTF-8 a host takes after a text."""
    return _MOST_BYTES.get(host, float("inf")) - byte_length(text)


def byte_length(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
