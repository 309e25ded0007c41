"""The words that say a secret follows, and how surely they say it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """What a label names, from the surest to the least sure."""

    PASSWORD = 0  # may be any word
    SECRET = 1  # is always secret, and seldom chosen by a person
    TOKEN = 2  # has other meanings too
    KEY = 3  # mostly means something else


class Label(NamedTuple):
    start: int
    end: int
    kind: Kind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_STEMS = ("pass", "pw", "psk", "secret", "token", "key", "cred", "auth")
_OTHER_LANGUAGES = {
    **dict.fromkeys(
        _words(
            "密码 密碼 口令 パスワード パスフレーズ 暗証番号 비밀번호 비번 패스워드 암호 пароль "
            "contraseña contrasena senha kennwort wachtwoord hasło şifre parola lösenord salasana "
            "heslo पासवर्ड รหัสผ่าน סיסמה"
        )
        | {"mật khẩu", "mot de passe", "kata sandi", "كلمة المرور"},
        Kind.PASSWORD,
    ),
    **dict.fromkeys(
        _words(
            "密钥 密鑰 秘钥 金鑰 令牌 トークン シークレット 秘密鍵 apiキー アクセスキー 토큰 "
            "시크릿 비밀키 токен секрет ключ clave chave schlüssel jeton clé"
        )
        | {"api 키", "api키"},
        Kind.TOKEN,
    ),
}
_IN_ASCII = tuple(word for word in _OTHER_LANGUAGES if word.isascii())
_PASSWORD = re.compile(
    r"pass(?:word|wd|phrase|code|wort)s?$|^(?:(?:db|ssh|require|store)pass|psk)$"
)
_SECRET_KEYS = _words(
    "api access secret private account signing encryption master license licence app auth client "
    "subscription admin service deploy shared session hmac jwt webhook"
)
# `CACHE_KEY` and `next_page_token` name things that are not secret.
_HARMLESS = _words(
    "cache sort partition primary foreign idempotency public pub publishable design page next "
    "continuation cursor row hash range object map lookup dedup unique storage routing query "
    "translation color colour theme cancellation cancel unexpected max min input output total "
    "host gpg s3 lock has is no first second forgot"
)
# `PASSWORD_FILE` and `tokenType` are about a secret, and are not one.
_ABOUT = _words(
    "file path dir url uri endpoint name names id ids ref arn type kind length len min max size "
    "count limit ttl timeout expiry expires expiration lifetime policy hasher algorithm alg field "
    "label header prefix pattern regex format env var enabled required error message reset usage "
    "version provider method mode input stdin command cmd budget at hint prompt store manager"
)
_STILL_IT = _words(
    "prod production staging stage dev development test qa uat live local old new current value "
    "base admin root db plain confirm confirmation"
)
_NAME_START = re.compile(r"[a-z0-9_.-]{0,48}")
_NAME_END = re.compile(r"[a-z0-9]{0,48}(?:[_.-]{1,2}[a-z0-9]{1,24}){0,5}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WORD_BEFORE = re.compile(r"([a-z]+) $")


def places(lower: str, word: str) -> Iterator[int]:
    at = lower.find(word)
    while at >= 0:
        yield at
        at = lower.find(word, at + len(word))


def find_labels(text: str, lower: str) -> Iterator[Label]:
    end = 0
    for at in sorted(at for stem in _STEMS if stem in lower for at in places(lower, stem)):
        if at < end:
            continue
        start = at - _length(_NAME_START, lower[max(0, at - 48) : at][::-1], 0)
        end = at + _length(_NAME_END, lower, at)
        if text[start:end] == "PASS" and not text.startswith("=", end):
            continue  # A test's result.
        before = _WORD_BEFORE.search(lower, max(0, start - 14), start)
        kind = _kind_of(text[start:end], before[1] if before else "")
        if kind is not None:
            yield Label(start, end, kind)
    for word in filter(lower.__contains__, _IN_ASCII if text.isascii() else _OTHER_LANGUAGES):
        for at in places(lower, word):
            end = at + len(word)
            if not (word[-1] < "\u0500" and lower[end : end + 1].isalpha()):
                yield Label(at, end, _OTHER_LANGUAGES[word])


def _length(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    if match:
        return len(match[0])
    return 0


def _kind_of(name: str, word_before: str) -> Kind | None:
    words = [word.lower() for word in _WORD.findall(name)]
    for place in reversed(range(len(words))):
        before = words[place - 1] if place else word_before
        kind = _kind_of_word(words[place], before, is_alone=len(words) == 1)
        if kind is None:
            continue
        after = words[place + 1 :]
        if _ABOUT.intersection(after) or (place and before in ("has", "is", "no", "forgot")):
            return None
        if kind is Kind.KEY and name.isupper() and place and not after:
            return Kind.TOKEN
        if _STILL_IT.issuperset(after):
            return kind
        if kind is Kind.KEY:
            return Kind.KEY
        return Kind.TOKEN
    return None


def _kind_of_word(word: str, before: str, is_alone: bool) -> Kind | None:
    if _PASSWORD.search(word):
        return Kind.PASSWORD
    if word in ("pass", "pw", "pwd"):
        if is_alone:
            return Kind.TOKEN
        return Kind.PASSWORD
    if word.endswith("secret") or word.removesuffix("key") in _SECRET_KEYS - {word}:
        return Kind.SECRET
    if before in _HARMLESS:
        return None
    if word == "key":
        if before in _SECRET_KEYS:
            return Kind.SECRET
        return Kind.KEY
    if word.endswith("token") or word in ("credential", "credentials", "creds"):
        return Kind.TOKEN
    if word in ("auth", "authorization"):
        return Kind.KEY
    return None
