"""How likely a sentence is to hold something durable. `bench/fit_scorer.py` fits the weights."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tiers.learning.cues import message_cues, sentence_cues


@dataclass(frozen=True)
class Scorer:
    """A logistic model, with the bias set so that a score above zero is worth keeping."""

    bias: float
    weights: dict[str, float]

    def score(self, cues: dict[str, float]) -> float:
        return self.bias + sum(self.weights.get(cue, 0) * value for cue, value in cues.items())


@cache
def fitted() -> Scorer:
    return Scorer(**json.loads(files("tiers.learning").joinpath("scorer.json").read_bytes()))


def cues_by_sentence(text: str, sentences: list[str], context: str) -> list[dict[str, float]]:
    shared = message_cues(text, sentences, context)
    return [sentence_cues(sentence) | shared for sentence in sentences]
