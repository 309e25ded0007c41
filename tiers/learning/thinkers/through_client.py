"""How a thinker that runs a host's own program reads its answer, and fails."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tiers.hosts.clients import ClientFailed
from tiers.learning.thinkers.model import (
    CUT_OFF,
    WINDOW_FULL,
    BriefFailed,
    ThinkerFailed,
    depends_on_brief,
)
from tiers.text.width import shorten


@contextmanager
def failing_as_thinker() -> Iterator[None]:
    try:
        yield
    except ClientFailed as error:
        raise ThinkerFailed(str(error)) from None


def printed_objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects that a client printed, alone, in a list or among a wrapper's words."""
    decoder, end = json.JSONDecoder(), 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                printed, end = decoder.raw_decode(text, opening.start())
                yield printed


def call_failure(client: str, cause: str, status: object) -> ThinkerFailed:
    """Return the failure for what a client said of a call, and the HTTP status if there was one."""
    if "context window" in cause or "context_length_exceeded" in cause:
        return BriefFailed(WINDOW_FULL)
    if "max_output_tokens" in cause or "output token maximum" in cause:
        return BriefFailed(CUT_OFF)
    message = f"{client} failed: {shorten(cause, 200) or 'it printed nothing'}"
    if depends_on_brief(status, cause):
        return BriefFailed(message)
    return ThinkerFailed(message)
