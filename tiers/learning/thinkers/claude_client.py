"""Running the Claude Code client apart from any project."""

from __future__ import annotations

import json
import os
import tempfile
from typing import Any

from tiers.learning.thinkers.model import ThinkerFailed, as_object
from tiers.project.settings import Settings
from tiers.system.processes import Finished, run_bounded

KEY_VARIABLE = "ANTHROPIC_API_KEY"
_FIRST_WITH_SAFE_MODE = "2.1.169"
# Even in safe mode, the client attaches each file that a prompt mentions.
_SWITCHES = {"TIERS_DISABLE": "1", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}


def run_client(
    settings: Settings, arguments: list[str], *, with_key: bool, seconds: float, stdin: str = ""
) -> Finished:
    """Run the client in safe mode, which turns off hooks, CLAUDE.md and auto memory."""
    command = [settings.claude_command, "--safe-mode", *arguments]
    environment = os.environ | _SWITCHES
    if not with_key:
        environment.pop(KEY_VARIABLE, None)
    try:
        # An empty folder, so that no repository's settings can apply.
        with tempfile.TemporaryDirectory() as folder:
            done = run_bounded(command, folder, seconds, stdin, environment)
    except OSError as error:
        raise ThinkerFailed(
            f"Cannot run `{settings.claude_command}` ({error.strerror}); install Claude Code or "
            "set claude_command."
        ) from None
    except ValueError as error:
        raise ThinkerFailed(f"The request cannot be passed to claude ({error}).") from None
    if done.code and "unknown option '--safe-mode'" in done.stderr:
        raise ThinkerFailed(
            f"This Claude Code has no --safe-mode; run `claude update` to get "
            f"{_FIRST_WITH_SAFE_MODE} or later."
        )
    return done


def printed_object(done: Finished) -> dict[str, Any]:
    """The JSON object that the client printed; empty if there is none."""
    try:
        printed = json.loads(done.stdout)
    except (ValueError, RecursionError):
        return {}
    # With the user's `verbose` setting on, the client prints every event, the result last.
    if isinstance(printed, list) and printed:
        printed = printed[-1]
    return as_object(printed)
