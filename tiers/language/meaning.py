"""A statement reduced to what decides whether another one repeats or contradicts it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tiers.text.stem import stem
from tiers.text.synonyms import canonical
from tiers.text.terms import STOP_WORDS, is_cjk

# These withdraw an earlier statement, whichever way it pointed.
_CANCELS = re.compile(
    r"""(?ix)\b(?:forget(?:\ (?:about|what\ i\ said(?:\ about)?))?(?!\ to)(?<!t\ forget)
    |scra(?:p|tch)|disregard|never\ ?mind|take\ back|i\ was\ wrong
    |no\ longer\ (?:applies|apply|holds|matters)|(?:doesn'?t|don'?t)\ (?:apply|matter)
    |(?:is|are|was|been|'s)\ (?:now\ )?(?:lifted|over|obsolete|history|cancell?ed|revoked
      |void|dead|moot)
    |(?:ignore|drop|cancel|ditch)\ (?:the|that|my|what)\b
      (?=.*\b(?:rule|limit|requirement|said|note|thing|ban|policy))|fair\ game
    |(?:fine|ok|okay|allowed)\ (?:to\ \w+\ )?(?:again|now)|olvida\w*|bỏ\ (?:qua|quy)|hủy|huỷ)\b
    |취소|잊어|무시해|폐지|取消|作废|作廢|忘[了掉]|撤回|廃止|忘れて|取り消"""
)
# These say that something has ended.
_ENDS = re.compile(
    r"""(?ix)\b(?:no\ longer|any\ ?more|no\ need|(?:not|n't)\ (?:needed|required|necessary)
    |got\ rid\ of|(?:we|i|been|was|were|is|are|got)(?:'ve)?\ (?:now\ )?(?:dropped|removed
      |deleted|stopped|retired|killed|ditched|gone|deprecated|decommissioned|discontinued
      |fixed|shut\ down|abandoned|unnecessary|ended|quit)
    |you\ can\ (?:stop|skip|drop)|ya\ no
    |dejamos\ de|eliminamos|quitamos|không\ còn|không\ cần|nữa|đã\ bỏ)\b|더\ ?이상|필요\ ?없
    |없어졌|안\ ?해도|않아도|없앴|不再(?:需要)?|不用再|不需要|不用.*了
    |已.{0,2}(?:删除|刪除|移除|下线|废弃)|もう|不要(?:です|にな|$)|やめ|なくていい"""
)
_CHANGES = re.compile(
    r"""(?ix)\b(?:from\ now\ on|going\ forward|now|nowadays|these\ days|actually|instead
    |switch(?:ed|ing)|mov(?:ed|ing)|migrated|upgraded|downgraded|bumped|changed|renamed
    |replaced|raised|lowered|increased|reduced|updated|took\ over|ahora|cambiamos|pasamos
    |migramos|từ\ giờ|từ\ nay|bây\ giờ|giờ|chuyển|đổi)\b|바뀌\w*|바꿨\w*|바꿔\w*|변경\w*
    |이제\w*|앞으로\w*|옮겼\w*|改[成为為用到]|[换換][成到用]|[现現]在|[迁遷]移|升[级級]
    |変更\w*|変わ\w*|今後|これから|移行\w*"""
)
_ADDS = re.compile(r"(?i)\b(?:also|too|as well|another|también|cũng)\b|也|も[使対]")
_CLAUSE = re.compile(
    r"(?<!\d)[,;]|[,;](?!\d)|[，；、。]|\.(?:\s|$)|\s[—–-]\s|\b(?:but|so|because|pero)\b"
)
_REJECTS = re.compile(
    r"(?i)\b(?:instead of|rather than|in place of|en (?:vez|lugar) de|thay vì|moved off"
    r"|(?<=switched )from|(?<=moved )from|(?<=migrated )from)\b|而不是"
)
_IDIOMS = (
    (r"\b(?:don'?t|do not|never) forget\b", ""),
    (r"\b(?:leave|keep) (.{1,40}?) (?:out of|off|out)\b", r"no \1"),
    (r"^(?:don'?t|do not|never) (.{1,80}) without (.{1,80})", r"\2 before \1"),
    (r"\b(?:check(?:ing)? with me|get my (?:ok|approval|permission))\b", "ask"),
    (r"\bprior to\b", "before"),
    (r"\b(?:go(?:es)?|live) under\b", "in"),
)
_NEGATORS = frozenset(
    "neither nor not no never dont doesnt didnt isnt arent cant cannot wont shouldnt mustnt "
    "stop avoid without wouldnt refrain quit forbidden banned nunca jamás sin evita "
    "không đừng cấm".split()
)
_CJK_NEGATOR = re.compile(
    r"不要|不能|不用|不许|不准|不|[别別]|禁止|지 ?[마말않]\w*|\b안 |금지|없\w*|ないで|ない|ません"
)
_CJK_FILLER = re.compile(
    r"每次|一下|一律|所有|すること|こと|都要|必[须須]|使用|我[们們]|之(?=[前后後])"
    r"|[请請的了是用都要先把在]|ください|します|して|です|ます|必ず|常に|[はをがにでのと]|항상"
    r"|반드시|절대|꼭|사용\w*|\b써\w*|(?<=\w)(?:해 ?줘|해요|하세요|합니다|한다|할|해|줘|이야"
    r"|입니다|으로|에서|[은는이가을를로에야])\b|\b때\b"
)
_TOKEN = re.compile(
    r"[\u3040-\u9fff\uac00-\ud7af]+|\d+(?:[.,:]\d+)*(?![\d_])"
    r"|(?:--?|\.(?=[a-z]))?[^\W\u3040-\u9fff\uac00-\ud7af]+(?:[-./+#]+[a-zA-Z0-9_]+)*(?:\+\+|#)?"
)
_ORDERING = frozenset("before after above below under over only up down off out".split())
_FILLER = (STOP_WORDS - _ORDERING) | frozenset(
    """always ever use uses using used prefer preferred must need needs want like pls plz sure make
    remember every everything anything time times were weve youre id go goes get gets got via
    thing things stuff rule requirement really shall ought required requires require hay siempre
    usa usar uses usamos hãy luôn dùng phải là khi để của bằng cho các những được bao""".split()
)
_NUMBER_WORDS = dict(
    zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True)
)


@dataclass(frozen=True)
class ParsedClaim:
    """The terms of a statement, and whether it cancels, ends, changes or adds something.

    `terms` are in order. `denied` are those under a negation, and `exact` may not vary.
    """

    text: str
    terms: tuple[str, ...]
    denied: frozenset[str]
    exact: frozenset[str]
    cancels: bool
    ends: bool
    changes: bool
    adds: bool

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.terms)

    @property
    def withdraws(self) -> bool:
        return self.cancels or self.ends


@lru_cache(maxsize=20_000)
def claim_of(text: str) -> ParsedClaim:
    plain = text.replace("’", "'")
    cancels, ends, changes = (bool(cue.search(plain)) for cue in (_CANCELS, _ENDS, _CHANGES))
    marked = _REJECTS.sub(", not ", plain)
    if re.search(r"(?i)\b(?:prefer|use|favou?r|choose)", marked):
        marked = re.sub(r"\bover\b", ", not ", marked)
    if changes:
        marked = re.sub(r"(?i)\b(not \S+) to\b", r"\1,", marked)
    for pattern, plainer in _IDIOMS:
        marked = re.sub(pattern, plainer, marked, flags=re.I)
    for cue, is_there in ((_CANCELS, cancels), (_ENDS, ends), (_CHANGES, changes)):
        if is_there:
            marked = cue.sub(" ", marked)
    terms: list[str] = []
    denied, exact = set[str](), set[str]()
    for clause in clauses_of(marked):
        for term, is_denied, is_exact in _clause_terms(clause):
            terms.append(term)
            if is_denied:
                denied.add(term)
            if is_exact:
                exact.add(term)
    return ParsedClaim(
        text=text,
        terms=tuple(terms),
        denied=frozenset(denied),
        exact=frozenset(exact),
        cancels=cancels,
        ends=ends,
        changes=changes,
        adds=bool(_ADDS.search(plain)),
    )


def clauses_of(text: str) -> list[str]:
    return _CLAUSE.split(text)


def is_number(term: str) -> bool:
    return term[0].isdigit()


def _clause_terms(clause: str) -> list[tuple[str, bool, bool]]:
    negated = False
    if not clause.isascii():
        # Korean and Japanese negate at the end of a clause, so the whole of it is denied.
        clause, count = _CJK_NEGATOR.subn(" ", clause)
        clause, negated = _CJK_FILLER.sub(" ", clause), count % 2 == 1
        clause = re.sub("[前后後]", r" \g<0> ", clause)
    found = []
    for token in _TOKEN.findall(re.sub(r"'s\b|'", "", clause)):
        lower = token.lower()
        if lower in _NEGATORS:
            negated = not negated
        elif is_cjk(token[0]):
            found += [(token[n : n + 2], negated, False) for n in range(max(1, len(token) - 1))]
        elif lower not in _FILLER:
            is_exact = not token.isalpha() or lower in _NUMBER_WORDS
            found.append((_term(lower), negated, is_exact))
    return found


def _term(word: str) -> str:
    if not word.isalpha():
        return re.sub(r"(?<=\d),(?=\d{3}\b)", "", word)
    root = word
    if word.isascii():
        root = stem(word)
    return str(_NUMBER_WORDS.get(word) or canonical().get(root, root))
