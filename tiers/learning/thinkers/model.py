"""What the model thinkers have in common."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from tiers.project.settings import Settings
from tiers.system.errors import TiersError

REFUSED = "The model refused to answer."
CUT_OFF = "The model's reply was cut off."
OFF_SCHEMA = "The model could not keep its reply to the schema."
WINDOW_FULL = "The model's context window was full; lower window_tokens."

# A mid-sized model, which `init` offers, and the small one that is used if none is set.
SIZES = {"claude": ("sonnet", "haiku"), "anthropic": ("claude-sonnet-5-6", "claude-haiku-5-5")}

_BRIEF_STATUSES = ("400", "413", "422")
# These come with status 400 too, and no other brief would fare better.
_ACCOUNT_TROUBLE = re.compile(
    r"credit balance|usage limits?\b|organization has been disabled|valid API key", re.IGNORECASE
)


class ThinkerFailed(TiersError):
    """A call gave no usable answer."""


class BriefFailed(ThinkerFailed):
    """A call failed in a way that a smaller or different brief may not."""


class TimedOut(ThinkerFailed):
    """A call took longer than `model_timeout`."""

    @classmethod
    def after(cls, seconds: int) -> TimedOut:
        return cls(f"The model gave no answer in {seconds} seconds; raise model_timeout.")


@dataclass(frozen=True)
class Request:
    """What a model is asked. `schema` is the JSON Schema of the reply."""

    instructions: str
    brief: str
    schema: dict[str, Any]


@dataclass
class Usage:
    """Filled in by a thinker as soon as it is known, so that a failed call is metered too."""

    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0


# Returns the reply, parsed but unchecked.
Ask = Callable[[Settings, Request, Usage], Any]


def defused(brief: str) -> str:
    """Return a brief in which a client finds no `@file` or `$skill` to expand.

    Each sign is set between zero-width spaces, which `clean` takes out of a reply again.
    """
    return re.sub("[@$]", "\u200b\\g<0>\u200b", brief)


def prompt_tokens(settings: Settings) -> int:
    """The tokens that a request may take. The rest of the window is kept for the reply."""
    return settings.window_tokens * 3 // 4


def depends_on_brief(status: object, cause: str) -> bool:
    """Whether an HTTP error may pass with a smaller or different brief."""
    return str(status) in _BRIEF_STATUSES and not _ACCOUNT_TROUBLE.search(cause)


def as_object(value: object) -> dict[str, Any]:
    """A JSON object as it is; anything else as an empty one."""
    if isinstance(value, dict):
        return value
    return {}


def token_count(reported: object, *names: str) -> int:
    """The sum of the named counts in a usage report, where any may be missing or null."""
    total = 0
    for name in names:
        count = as_object(reported).get(name)
        if isinstance(count, int):
            total += count
    return total


def record_anthropic_usage(reported: object, usage: Usage) -> None:
    """Fill in `usage` from a report that counts cached input apart from the rest."""
    cached = token_count(reported, "cache_creation_input_tokens", "cache_read_input_tokens")
    usage.input_tokens = token_count(reported, "input_tokens") + cached
    usage.output_tokens = token_count(reported, "output_tokens")


def parse_json(text: str) -> Any:
    """The JSON in a reply, which may follow a <think> block or stand in a code fence."""
    text = text.strip()
    # Some chat templates put the opening tag in the prompt, so only the closing one is sure.
    if "</think>" in text and not text.startswith(("{", "[", "```")):
        text = text.partition("</think>")[2].strip()
    unfenced = text.removeprefix("```json").removeprefix("```").removesuffix("```")
    try:
        return json.loads(unfenced)
    except (ValueError, RecursionError) as error:
        raise BriefFailed(f"The reply is not valid JSON ({error}); send one JSON object.") from None


def model_thinker(name: str) -> Ask:
    try:
        ask: Ask = import_module(f"tiers.learning.thinkers.{name}").ask
    except ImportError:
        raise ThinkerFailed(
            f"The {name} thinker needs its SDK; install Tiers with the `{name}` extra."
        ) from None
    return ask
