"""What the user said about a failure that the agent had just met."""

from __future__ import annotations

import re

from tiers.redaction.redact import safe_text
from tiers.text.width import shorten

# A longer message is a new task or a pasted log.
_LONGEST = 500
_DIAGNOSIS = re.compile(
    r"(?i)\b(?:that|this|it|which|error|failure)(?: \w+){0,2} (?:means|happens (?:when|if|because))"
    r"|\b(?:that|this|it)(?:['\u2019]?s| is| fails| failed)(?: just)? because\b"
    r"|\b(?:when(?:ever)?|if|any ?time) you (?:see|get|hit) (?:that|this)\b|\bthe fix is\b"
)
_PRECONDITION = re.compile(
    r"(?i)\b(?:needs?|ha(?:ve|s|d) to|must|forgot|first|expired|down|because|requires?|only works"
    r"|(?:re)?(?:start|connect)(?:ed)?|logged in)\b|n['\u2019]t (?:running|on|up|set)|`"
)


def advice_in(message: str) -> str:
    """Return a message, without secrets, if it may say why something failed or what to do."""
    if len(message) > _LONGEST or message.rstrip().endswith("?") or message.startswith("/"):
        return ""
    if not is_diagnosis(message) and not _PRECONDITION.search(message):
        return ""
    return shorten(" ".join(safe_text(message).split()), 300)


def is_diagnosis(message: str) -> bool:
    """Whether a message explains the error outright, so that no retry need bear it out."""
    return bool(_DIAGNOSIS.search(message))
