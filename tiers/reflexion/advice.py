"""What the user and the agent said about a failure that had just happened."""

from __future__ import annotations

import re

from tiers.redaction.redact import redact, safe_text
from tiers.text.markdown import split_sentences
from tiers.text.terms import terms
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
_EXPLAINS = re.compile(
    r"(?i)\b(?:because|the (?:issue|problem|cause|reason|error) (?:is|was)|caused by|due to"
    r"|turns out|(?:is|are|was|were|does|do|has|have)(?:n't| not)|is missing|are missing"
    r"|needs? to be|requires?|is (?:git)?ignored|only (?:set|works))\b"
)
_ABOUT_ENVIRONMENT = re.compile(
    r"(?i)install|dependenc|path|director|environment|ignored|link|version"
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


def explanation(text: str, error: str) -> str:
    """The agent's own account of an error's cause, if a message gives one."""
    if not _EXPLAINS.search(text[:800]):
        return ""
    named = set(terms(error[:300])) - set(terms("error test file"))
    # An agent ends a sentence with a colon when a tool call follows.
    sentences = split_sentences(re.sub(r":\s+", ":\n", text[:800]))
    for sentence in filter(_EXPLAINS.search, sentences[:6]):
        is_plan = re.match(
            r"(?i)(?:now |so )?(?:let me|let's|i'll|i will|i need to)\b|//|[`#]{2}", sentence
        )
        is_about_it = _ABOUT_ENVIRONMENT.search(sentence) or set(terms(sentence)) & named
        if is_about_it and not is_plan and len(sentence) > 20:
            cause = re.split(r"(?i),? (?:so |[—-] )?(?:let me|i'll)\b", redact(sentence))[0]
            return shorten(cause, 300).rstrip(":")
    return ""
