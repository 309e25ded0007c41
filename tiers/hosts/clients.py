"""Running a host's own program apart from any project, as a thinker does."""

from __future__ import annotations

import json
import tempfile
from typing import Any

from tiers.system.errors import TiersError
from tiers.system.processes import Finished, run_bounded

# For a question that calls no model, such as who is logged in.
QUESTION_SECONDS = 30


class ClientFailed(TiersError):
    """A host's program could not be run, or is not logged in."""


def run_apart(
    command: list[str], environment: dict[str, str], seconds: float, stdin: str, remedy: str
) -> Finished:
    """Run a client with our hooks off. `remedy` is for one that is not there."""
    try:
        # An empty folder, so that no repository's settings can apply.
        with tempfile.TemporaryDirectory() as folder:
            return run_bounded(
                command, folder, seconds, stdin, environment | {"TIERS_DISABLE": "1"}
            )
    except OSError as error:
        raise ClientFailed(f"Cannot run `{command[0]}` ({error.strerror}); {remedy}.") from None
    except ValueError as error:
        raise ClientFailed(f"The request cannot be passed to {command[0]} ({error}).") from None


def printed_object(text: str) -> dict[str, Any]:
    """Return the JSON object that a client printed; empty if there is none."""
    try:
        printed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    # With the user's `verbose` setting on, Claude Code prints every event, the result last.
    if isinstance(printed, list) and printed:
        printed = printed[-1]
    return printed if isinstance(printed, dict) else {}
