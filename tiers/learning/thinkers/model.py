"""What the three model thinkers have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from tiers.store.errors import TiersError
from tiers.store.settings import Settings

MOST_OUTPUT_TOKENS = 4096


class ThinkerFailed(TiersError):
    """A call gave no usable answer."""


@dataclass
class Usage:
    """Filled in by a thinker as soon as it is known, so that a failed call is metered too."""

    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0


# Takes settings, instructions and a brief; returns the reply, parsed but unchecked.
Ask = Callable[[Settings, str, str, Usage], Any]


def model_thinker(name: str) -> Ask:
    try:
        ask: Ask = import_module(f"tiers.learning.thinkers.{name}").ask
    except ImportError:
        raise ThinkerFailed(
            f"The {name} thinker needs its SDK; install Tiers with the `{name}` extra."
        ) from None
    return ask
