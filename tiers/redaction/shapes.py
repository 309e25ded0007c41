"""Secrets known by their shape: an issuer's prefix, a key block, a place in a URL or a header."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tiers.redaction.values import JUDGED, Look, Span, is_placeholder, look_of

# Each pattern runs only if one of its hints, in lower case, is in the text.
_Patterns = tuple[tuple[tuple[str, ...], str], ...]
_TOKENS: _Patterns = (
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    (("github_pat_",), r"github_pat_\w{20,}"),
    (("glpat-", "glrt-", "gldt-"), r"gl(?:pat|rt|dt)-[\w.-]{16,}"),
    (("sk-",), r"sk-(?=[\w-]{0,60}[A-Z0-9])(?:(?:ant|proj|or|svcacct)-[\w-]{16,}|\w{20}[\w-]*)"),
    (("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}"),
    (("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    (("akia", "asia"), r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"),
    (("npm_", "hf_", "gsk_", "xai-", "r8_"), r"(?:npm_|hf_|gsk_|xai-|r8_)[A-Za-z0-9]{30,}"),
    (("pypi-", "dckr_pat_", "hvs."), r"(?:pypi-Ag|dckr_pat_|hvs\.)[\w-]{20,}"),
    (("_v1_", "shpat_", "shpss_", "dapi"), r"(?:do[opr]_v1_|shp(?:at|ss)_|dapi)[a-f0-9]{32,}"),
    (("lin_api_", "sbp_", "ntn_"), r"(?:lin_api|sbp|ntn)_[A-Za-z0-9]{32,}"),
    (("sg.",), r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    (("age-secret",), r"AGE-SECRET-KEY-\w{20,}"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*"),
    (("pplx-", "nvapi-", "tskey-"), r"(?:pplx|nvapi|tskey)-(?=[\w-]{0,40}\d)[\w-]{30,}"),
    (("glsa_", "sntry", "figd_", "atatt3"), r"(?:glsa_|sntry[su]_|figd_|ATATT3)[\w=+/-]{30,}"),
    (("pmak-", "dp.st.", "dp.pt.", "sq0"), r"(?:PMAK-|dp\.[sp]t\.|sq0(?:atp|csp)-)[\w.-]{22,}"),
    (("sb_secret_", "pscale_"), r"(?:sb_secret|pscale_(?:pw|tkn))_[\w-]{20,}"),
    ((":aa",), r"\d{8,10}:AA[\w-]{30,}"),
)
_TOKEN_HINTS = [hint for hints, _ in _TOKENS for hint in hints]
_SHORTEST_TOKEN = 14
_KEY_BLOCK = (
    r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----BEGIN).){0,20000}?-----END [A-Z ]{0,50}-----|[\w+/=\s\\]{20,})"
)
# What follows the colon is a password, unless it is a port or the host is part of a query.
_IN_ADDRESS = (
    r""":(?:\\?/){2}[^\s:/]{0,200}:((?!\d{1,5}[?#,)]|(?:80|\d{3,5})/|[\w.-]{1,40}@sha256:)"""
    r"""(?:(?!://|/\S{0,200}\?\w+=)[^\s"']){1,200})@(?=[\w\[$<{/])"""
)
# What a guide writes there in place of one.
_STANDS_IN = re.compile(
    r"(?:(?i:pass(?:word|wd)?|pwd|secret|token)|x-oauth-basic|[A-Z_]+|\[\w+\]|%\w+%|%s)$"
    r"|\$[A-Za-z_]+\d?$|[$#%]?[{<]|[$%]\("
)
# Each has one group, which is a secret if it has at least the given look.
_PLACES: tuple[tuple[tuple[str, ...], Look, str], ...] = (
    (("://",), Look.MIXED, r"://([\w-]{8,200})(?::[\w-]{0,20})?@"),
    (
        ("@",),
        Look.MIXED,
        r"(?<![\w:/@.-])(?://)?[\w.-]{1,60}:([^\s:/@\"'`]{6,200})@[a-z\d-]{1,60}[.:/]",
    ),
    (("jdbc:oracle",), Look.WORDS, r"jdbc:oracle:\w{1,9}:\w{1,60}/([^\s@]{1,200})@"),
    (("%3a%2f%2f",), Look.WORDS, r"(?i)%3a%2f%2f[\w.-]{0,80}%3a([^\s&]{1,200})%40"),
    (("://",), Look.MIXED, r"(?i)[?&](?:key|auth|code)=([\w%+/=.~-]{12,})"),
    (("@tcp(",), Look.WORDS, r"\w:([^\s:]{1,100})@tcp\("),
    (("hooks.slack.com", "/webhooks/"), Look.MIXED, r"(?:com/services|api/webhooks)/([\w/-]{20,})"),
    (("sig=", "signature="), Look.MIXED, r"(?i)[?&](?:x-\w{1,9}-)?sig(?:nature)?=([\w%+/=-]{16,})"),
    (("cookie:",), Look.NOTHING, r"""(?i)\bcookie: ?([\w.-]{1,80}=(?![$<{\[])[^\n"'`]{8,})"""),
    (("bearer ",), Look.MIXED, r"(?i)bearer ([\w.~+/=-]{11,}[\w=])"),
    (("authorization",), Look.MIXED, r"(?i)authorization\W{1,6}\w{3,10} ([\w+/=.-]{8,})"),
    (
        ("identified ",),
        Look.WORDS,
        r"""(?i)identified (?:with \w{1,40} )?by ['"]([^'"\n]{1,200})""",
    ),
    (
        ("log in", "login", "sign in", "cred"),
        Look.NUMBERED,
        r"(?i)(?:log ?in|sign in|cred(?:ential)?s)\b.{0,40}? `?[\w.@-]{1,80}`? / `?([^\s`]{6,200})",
    ),
    (
        ("auth",),
        Look.NUMBERED,
        r"""(?i)auth ?=? ?[(\[]["'][^"'\n]{1,80}["'], ?["']([^"'\n]{1,200})""",
    ),
)


def shaped(text: str, lower: str) -> Iterator[Span]:
    long_words = " ".join([word for word in lower.split() if len(word) >= _SHORTEST_TOKEN])
    if long_words and any(map(long_words.__contains__, _TOKEN_HINTS)):
        for hints, pattern in _TOKENS:
            if any(map(long_words.__contains__, hints)):
                # In a JSON string, a line may start after a written-out line break.
                start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
                for match in re.finditer(rf"{start}(?:{pattern})", text):
                    if not re.search(r"(?i)[_-](?:x{8}|your[_-])", match[0][:24]):
                        yield match.span()
    if "private key" in lower:
        yield from (match.span() for match in re.finditer(_KEY_BLOCK, text))
    if "@" in text and ("://" in text or ":\\/" in text):
        for match in re.finditer(_IN_ADDRESS, text):
            if not _STANDS_IN.match(match[1]) and not is_placeholder(match[1]):
                yield match.span(1)
    for hints, least, pattern in _PLACES:
        if any(map(lower.__contains__, hints)):
            for match in re.finditer(pattern, text):
                value = match[1][:JUDGED]
                if look_of(value) >= least and not is_placeholder(value):
                    yield match.span(1)
