"""Running a host's own program apart from any project, as a thinker does."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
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


def printed_objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects that a client printed, alone, in a list or among a wrapper's words."""
    decoder, end = json.JSONDecoder(), 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                printed, end = decoder.raw_decode(text, opening.start())
                yield printed


def printed_object(text: str, key: str) -> dict[str, Any]:
    """Return the first object with a key that a client printed; empty if there is none."""
    return next((printed for printed in printed_objects(text) if key in printed), {})
