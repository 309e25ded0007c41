"""Recognising what a person states outright, which loads with no review.

A wrong rule misleads every later agent, so only a plain standing order or a name counts.
Outside English, an order must open with "from now on" or "remember".
"""

from __future__ import annotations

import re
from functools import lru_cache

_LEAD_IN = re.compile(
    r"(?i)^(?:(?:no|nope|nit|tbh|yes|yeah|yep|ok(?:ay)?|also|and|but|so|oh|well|hey|hi|hello|actually|btw"
    r"|fyi|again|by the way|one more thing|wait|stop|hmm+|alright|note|important|reminder"
    r"|correction|ps|(?:as |like )?i (?:already )?(?:told you|said)|that'?s (?:wrong|not right)"
    r"|for future reference|for the record|just so you know|heads up)\b\s*[,:.!—–-]+\s*"
    r"|(?:and|also|but|oh|btw|fyi|tbh|please|pls|which means)\s+)+"
)
_REMEMBER = re.compile(
    r"(?i)^(?:please )?(?:(?:remember(?: this)?|(?:keep|bear) in mind|don'?t forget"
    r"|(?:write|note) (?:this|that|it) down)\s*(?:[:,—–]|- )\s*"
    r"|remember (?:that (?=\w+ \w+)|(?=(?:we|i|our|you)\b)))"
    r"|^(?:recuerda(?: que|:)|hãy nhớ(?: rằng|:)|기억해줘?:"
    r"|[请請]?[记記]住[:：,，]|覚えておいて[:：])\s*"
)
_FROM_NOW_ON = re.compile(
    r"""(?ix)^(?:from\ (?:now|here)\ on|henceforth|de\ ahora\ en\ adelante|a\ partir\ de\ ahora
      |từ\ (?:giờ|nay|bây\ giờ))\b|(?<=\w)\ from\ now\ on\W*$
    |^(?:going\ forward|in\ (?:the\ )?future|as\ a\ rule)(?:[,:]|(?=\ (?:always|never|please)\b))
    |^(?:new\ )?rule:|^[从從][现現]在|^[以今][后後]，?(?:都?[要请請用别別]|不要|一律)
    |^(?:앞으로|이제부터|今後|これからは)(?!.*(?:는데|니까|서[ ]|ので|けど))
      (?=.*(?:줘|세요|ください)\W*$)"""
)
# An imperative, alone or after a clause that can only lead up to one.
_ORDER = re.compile(
    r"""(?ix)^(?:(?:(?:when|whenever|before|after)\ (?:you|\w+ing)|in\ (?:this|all)
          |(?:in|for|across)\ (?:all|every|any)(?:\ of)?(?:\ my)?\ (?:projects?|repos?))\b[^,]*,[ ]
        |(?:use|keep|run|don'?t|do\ not)\ .*(?:[,;]|\ but|\ and)\ )?
      (?:please\ )?(?:always|never(?:\ ever)?|(?:don'?t|do\ not)\ ever)
      \ (?!(?:\w{2,}[^e]ed|\w+[^su\W]s|\w{3,}ing|mind|seen|saw|heard|had|been|got|get|knew
        |thought|the|an?|on|in|at|same)\b)[\w-]+,?\ \S"""
)
# After one of these, a bare "always" or "never" is about the thing that is being described.
_DESCRIBES_A_THING = re.compile(
    r"""(?ix)^(?:(?:can|could)\ (?:you|we)\ |let'?s\ |now\ |please\ |help\ me\ )*
      (?:build|write|create|implement|add|make(?!\ sure)|design|draft|generate)
      \b|^(?:i|we)(?:\ want|\ need|'d\ like)\ (?:an?|(?:you\ )?to)\b|^you\ are\ an?\b
    |^(?:the|it|an?|each)\b.*\b(?:should|must|needs\ to)\b|^(?!.*\b(?:rule|convention)s\b).*:$"""
)
_NAME = re.compile(
    r"(?i)(?:my name(?: is|'s)|(?:you can |just )?call me|me llamo|mi nombre es"
    r"|(?:tôi|mình|em|anh|tớ) tên(?: là)?|tên (?:của )?(?:tôi|mình) là) (\w[\w' -]{,40})\W*"
    r"|(?:(?:제|내) ?이름은 \w+(?:입니다|에요|예요|야)"
    # 叫 also means "to order" and "to call", which take a particle or a longer object.
    r"|我(?:的名字[是叫] ?[^\W的]{1,12}"
    r"|叫 ?(?:[a-z]{1,20}|(?![你他她它什])[^\W的了过過着著个個]{1,3}))"
    r"|[私僕]の名前は\w+です|\w+と申します)[.。!！]?"
)
_EVERYWHERE = re.compile(
    r"(?i)\b(?:in|for|across) (?:all|every|any)(?: of)?(?: my)? (?:projects?|repos?(?:itories)?)\b"
    r"|모든 프로젝트|所有[项項]目|(?:全て|すべて)のプロジェクト|todos mis proyectos|mọi dự án"
)
_LIMIT = re.compile(
    r"""(?ix)\b(?:(?:for|during|in|on)\ (?:the\ rest\ of\ )?(?:this|the\ current)
      \ (?:one\b|session|task|pr|commit|run|change|chat|conversation|branch|ticket)
    |this\ (?:time|once|\w+\ only)|for\ (?:now|today|tonight|the\ moment|the\ time\ being)
    |today(?!')|tonight|yet\W*$|until\ (?:i|we|you)|temporarily
    |por\ (?:ahora|hoy)|esta\ (?:vez|sesión)|tạm\ thời|(?:lần|phiên)\ này)\b
    |일단|이번|오늘|今[天日]|지금은|[暂暫][时時]|[这這本]次|今回|とりあえず|今は|一旦"""
)
_QUESTION = re.compile(
    r"(?i)[¿？]|\w\?(?![\w.])|\?\W*$|^(?:why|what|how|where|who|which|when (?:do|did|is|will)|can"
    r"|could|should|would|is|are|does|did|do (?:we|you|i))\b|[吗嗎呢]$|^[为為]什"
    r"|(?:까|나요|인가|ですか|ますか)[.。]?$|\b(?:gì|không)$"
)
# A word that points at something outside the sentence, before anything it could point at.
_DANGLING = re.compile(
    r"(?i)^(?:\S+ ){0,5}?(?:it|them|they|these|those|(?:this|that)(?! (?:repo|project|codebase|team"
    r"|machine|app|we|i|the|you))|eso|esto)\b(?<!-it)|\b(?:above|like (?:this|that)|option \w)\b"
    r"|그거|그렇게|[这這那][样樣个個](?![项項仓])|それ|:$|…"
)
_HEDGED = re.compile(
    r"(?i)^(?!always|never).*\b(?:(?:bug|crash|error) (?:happens|occurs)|maybe|perhaps|i guess"
    r"|not sure|wonder\w*|what if|whether|suppose|say(?:s|ing)?|(?<!what i )said|claims?"
    r"|according to)\b"
)
# Code and quoted text are what a sentence is about, so their words and marks say nothing of it.
_LITERAL = re.compile(r"`[^`]+`|\"[^\"]+\"|“[^”]+”|(?a:\b\w+(?:[./]\w+)+|\b\w+\(\))")


@lru_cache(maxsize=256)
def without_lead_in(sentence: str) -> str:
    return _REMEMBER.sub("", _LEAD_IN.sub("", sentence)).strip()


@lru_cache(maxsize=256)
def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(_without_literals(_LEAD_IN.sub("", sentence))))


def is_one_off(sentence: str) -> bool:
    return bool(_LIMIT.search(_without_literals(sentence)))


def stands_alone(sentence: str) -> bool:
    """Whether a sentence asserts something that can be understood out of context."""
    text = _without_literals(without_lead_in(sentence))
    core = re.sub(r"\bthese(?=[^:]{1,60}: \S)", "", _FROM_NOW_ON.sub("", text)).strip(" ,")
    if text.isascii():
        is_sized = 3 <= len(core.split()) <= 60
    else:
        is_sized = 4 <= len(core) <= 400
    flawed = is_question(sentence) or is_one_off(text) or _HEDGED.search(core)
    return is_sized and not flawed and not _DANGLING.search(core)


def rule_kinds(sentences: list[str], items: list[str]) -> list[str | None]:
    """For each sentence of a message: `personal`, `rule`, or None if it does not load.

    `items` are the items of its lists. A list that holds more than orders is a specification.
    """
    is_limited = any(map(is_one_off, sentences))
    is_mixed_list = not all(_is_order(item) for item in items)
    is_spec = False
    kinds: list[str | None] = []
    for sentence in sentences:
        if is_mixed_list and any(sentence in item for item in items):
            is_spec = True
        is_order = _is_order(sentence) and not is_limited and not is_spec
        if is_name(sentence):
            kinds.append("personal")
        elif not (is_order or is_lasting(sentence)) or not stands_alone(sentence):
            kinds.append(None)
        elif _EVERYWHERE.search(sentence):
            kinds.append("personal")
        else:
            kinds.append("rule")
        is_spec = is_spec or bool(_DESCRIBES_A_THING.search(without_lead_in(sentence)))
    return kinds


def asks_to_remember(sentence: str) -> bool:
    """Whether a sentence opens with "remember:" or the like."""
    return bool(_REMEMBER.match(_LEAD_IN.sub("", sentence)))


def is_addressed(sentence: str) -> bool:
    """Whether a sentence opens as talk to an agent does: "also", "like I said:", "remember:"."""
    return bool(_LEAD_IN.match(sentence)) or is_lasting(sentence)


def is_name(sentence: str) -> bool:
    """Whether the whole sentence is a person giving their name."""
    found = _NAME.fullmatch(without_lead_in(sentence))
    if not found or is_question(sentence):
        return False
    words = (found[1] or "").split()
    if len(words) == 1 and sentence.islower() and "call me" not in sentence:
        # Someone who types no capitals gives no sign of what is a name.
        return not re.fullmatch(r"wrong|\w{4,}(?:ed|ing)", words[0])
    # "Call me ASAP" names nobody, though "call me TJ" does.
    is_shouted = any(word.isupper() and len(word) > 2 for word in words) and not sentence.isupper()
    return len(words) <= 4 and not is_shouted and not any(word[0].islower() for word in words)


def _is_order(sentence: str) -> bool:
    return bool(_ORDER.search(without_lead_in(sentence)))


def is_lasting(sentence: str) -> bool:
    return asks_to_remember(sentence) or bool(_FROM_NOW_ON.search(without_lead_in(sentence)))


def _without_literals(sentence: str) -> str:
    return _LITERAL.sub("X", sentence)
