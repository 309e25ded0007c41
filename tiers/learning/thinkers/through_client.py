"""How a thinker that runs a host's own program fails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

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
