"""How likely a sentence is to hold something durable, by its form and by what it follows.

`bench/fit_scorer.py` fits the weights.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import log

from tiers.language.rule_patterns import is_one_off, is_question, without_lead_in

# Each feature is a set of words and phrases, so that finding them all is one pass over a sentence.
_PHRASES = {
    "habit": "always|never|ever|usually|normally|generally|typically|by default|whenever|every time"
    "|each time|siempre|nunca|luôn",
    "lasting": "from now|going forward|in future|the future|next time|convention|policy|rule"
    "|standard|in general|on purpose|by design|deliberately|intentionally|explicitly",
    "aside": "btw|by the|fyi|heads up|note|in mind|remember|reminder|you know|for context"
    "|the record|don't forget|correction|reference|por cierto|nhân tiện",
    "we_do": "we use|we have|we don't|we do|we keep|we run|we only|we never|we always|we're on"
    "|we are|we're|we deploy|we support|we call|we store|we write|we put|we can't|usamos",
    "our": "our|ours|team|company|org|everyone|nuestro|nuestra|chúng ta|bên mình",
    "project": "this repo|the repo|this project|the project|codebase|monorepo|repository|in here",
    "i_do": "i use|i'm on|i'm using|am using|i work|i run|i have|i keep|i do|my machine|my laptop"
    "|i'm a|i only|i read|i review|i usually|i always|i never",
    "prefer": "prefer|rather|i like|i hate|don't like|don't want|not want|can't stand|a fan"
    "|prefiero|i'd like|i'd love",
    "contrast": "instead|rather than|not just|in favor|in favour|en vez|thay vì",
    "negation": "not|don't|no|doesn't|isn't|can't|won't|without|avoid|stop|nothing|nobody",
    "decision": "let's use|let's go|let's stay|let's start|let's keep|go with|going with|decided"
    "|stick with|stay with|settled|agreed|will use|just use|chose|picked|retain|keep",
    "every": "every|all|any|each|everything|everywhere|anything|anywhere|both|per",
    "only": "only",
    "location": "live in|lives in|go in|goes in|belong|belongs|live|lives|goes|go under|go through"
    "|comes from|come from|generated|is called|named|name it|means",
    "wrong": "not correct|wrong|incorrect|you missed|you forgot|again|told you|you keep|didn't we"
    "|not how|is not|it's not",
    "practice": "tests|docs|documentation|readme|comments|logging|lint|linting|style|naming|format"
    "|errors|types|dependencies|imports|migrations|config|env|environment|secrets|tokens",
    "symptom": "error|failing|fails|failed|broken|broke|bug|issue|crash|crashes|getting|still|seems"
    "|happened|happening|shows|returns|looks|problem|throws",
    "unsure": "maybe|i guess|wondering|not sure|hmm|might|probably|perhaps|would",
}
_OPENERS = {
    "opens_task": "add fix create make write run check look update remove delete rename move "
    "implement commit push show give explain find try refactor build generate change revert open "
    "go continue read address help review",
    "opens_ban": "don't do never stop avoid no",
    "opens_use": "use prefer keep always put",
    "opens_we": "we we're our",
}
_MARKS = {
    "habit": "항상 절대 반드시 매번 总是 總是 每次 永远 永遠 一律 必ず 常に いつも"
    " 毎回 絶対 언제나 무조건 禁止 始终 始終",
    "our": "우리 저희 我们 我們 うちの 私たち",
    "aside": "참고로 그런데 顺便 順便 另外 其實 其实 ちなみに",
    "contrast": "대신 말고 而不是 ではなく 代わりに",
    "negation": "하지 不要 不用 ないで",
    "project": "프로젝트 项目 專案 プロジェクト",
}
_BY_PHRASE: dict[str, list[str]] = {}
for _feature, _phrases in _PHRASES.items():
    for _phrase in _phrases.replace("'", "").split("|"):
        _BY_PHRASE.setdefault(_phrase, []).append(_feature)
_BY_OPENER = {
    w: feature for feature, words in _OPENERS.items() for w in words.replace("'", "").split()
}
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Scorer:
    """A logistic model, with the bias set so that a score above zero is worth keeping."""

    bias: float
    weights: dict[str, float]

    def score(self, features: dict[str, float]) -> float:
        return self.bias + sum(
            self.weights.get(feature, 0) * value for feature, value in features.items()
        )


@cache
def fitted() -> Scorer:
    return Scorer(**json.loads(files("tiers.language").joinpath("scorer.json").read_bytes()))


def features_by_sentence(text: str, sentences: list[str], context: str) -> list[dict[str, float]]:
    shared = _message_features(text, sentences, context)
    return [_sentence_features(sentence) | shared for sentence in sentences]


def _sentence_features(sentence: str) -> dict[str, float]:
    words = _WORD.findall(sentence.lower().replace("'", "").replace("’", ""))
    phrases = {*words, *map(" ".join, pairwise(words))}
    found = {feature for phrase in phrases & _BY_PHRASE.keys() for feature in _BY_PHRASE[phrase]}
    length = len(words)
    if not sentence.isascii():
        found |= {
            feature
            for feature, marks in _MARKS.items()
            if any(m in sentence for m in marks.split())
        }
        length += sum(char > "\u3000" for char in sentence) // 2
    opener = _WORD.match(without_lead_in(sentence).lower().replace("'", ""))
    tests = {
        _BY_OPENER.get(opener[0] if opener else "", ""): True,
        "question": is_question(sentence),
        "one_off": is_one_off(sentence),
        "brief": length < 5,
    }
    found |= {feature for feature, holds in tests.items() if feature and holds}
    return dict.fromkeys(found, 1.0) | {"length": log(1 + min(length, 40)) - 2}


def _message_features(text: str, sentences: list[str], context: str) -> dict[str, float]:
    own = sum(map(len, sentences))
    tests = {
        f"after_{context}": context in ("rejection", "interrupt", "start", "mid-turn"),
        "mostly_pasted": own < len(text) / 2,
        "corrects": re.match(r"(?i)\W*(?:no|nope|wait|stop|actually|wrong)\b", text),
    }
    return {feature: 1.0 for feature, holds in tests.items() if holds}
