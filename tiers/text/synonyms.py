"""Developers' words: synonyms, under which notes are indexed too, and those that say little."""

from __future__ import annotations

from functools import cache

from tiers.text.terms import terms

# The words of a group can stand for each other in a statement.
_SAME = """
database db; configuration config conf settings; repository repo; directory dir folder;
production prod; development dev; environment env; dependency dep; documentation docs doc;
message msg; application app; javascript js; typescript ts; python py; kubernetes k8s;
postgres postgresql pg; variable var; function func fn; parameter param argument arg;
character char; maximum max; minimum min; library lib; package pkg; authentication auth;
specification spec; information info; temporary temp tmp; administrator admin; email mail;
delete remove; edit modify touch change; answer reply response respond; short brief concise;
store keep save persist; run execute; start launch; hint annotation; big large huge;
small tiny; fast quick; strip clear;
second sec; image picture photo; error exception; ticket issue; check verify confirm
"""
# The words of a group are about one subject, so a prompt with one may want a note with another.
_NEAR = """
deploy ship release rollout publish; rollback revert undo; flag toggle switch;
modal dialog popup overlay; login signin logout session authentication sso oauth;
password credential secret; token jwt; permission role authorization privilege rbac;
job task worker queue background async; cron schedule nightly periodic; endpoint route api handler;
migration schema column table; query sql; cache stale cached ttl invalidate purge;
slow performance latency speed; memory oom leak; hang stuck freeze forever timeout deadlock;
crash die panic segfault; flaky intermittent random; test pytest jest vitest spec;
mock stub fake; fixture factory seed; lint linter eslint ruff; format formatter prettier;
commit git; branch rebase merge; pr review approval; ci pipeline workflow;
install dependency package library; upgrade bump version; build compile bundle;
docker container dockerfile; kubernetes pod helm cluster; terraform infrastructure infra;
log logging logger debug; metric monitoring alert dashboard; trace tracing telemetry;
style css colour theme; translation i18n locale language localization; accessibility a11y aria;
date time timestamp timezone utc; money price currency amount cost; payment charge billing invoice;
upload attachment; export download; delete erase wipe purge; privacy pii gdpr personal;
duplicate twice idempotent; retry backoff; concurrent race lock parallel thread;
pagination paginate page; throttle ratelimit quota 429; search index reindex; notification push;
certificate tls ssl https; backup restore snapshot; storage bucket s3; mac macos macbook apple;
ios iphone xcode; android gradle; gpu cuda; frontend ui client; backend server;
changelog release; readme docs; encrypt hash; validate validation schema; generate codegen
"""
# Requests use these whatever they are about. A small store cannot tell that by itself.
EVERYDAY = """add change make fix write create remove delete update run use check look show tell
explain help try get set put keep go need want work see find read give take say think know like
new old one two first last next way thing stuff bit time still never always every instead really
code file function method class variable name line loop list type value data string number
test error bug issue problem wrong right good bad easy simple small big long short same different
return call import comment helper order part case example question answer mean thank continue done
start stop end open move rename sort count print step far ahead something everything great nice fine
sure split turn block python javascript regex sentence word text top bottom left side part point
place day week morning"""


@cache
def canonical() -> dict[str, str]:
    """The first term of its group, for each term that has a synonym."""
    return {term: group[0] for group in reversed(_groups(_SAME)) for term in group}


def related_terms(own: str) -> str:
    present = set(own.split())
    found = {other for term in present & _neighbours().keys() for other in _neighbours()[term]}
    return " ".join(sorted(found - present))


@cache
def _neighbours() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for group in _groups(_SAME) + _groups(_NEAR):
        for term in group:
            found.setdefault(term, set()).update(group)
    return found


def _groups(table: str) -> list[list[str]]:
    return [terms(group) for group in table.split(";")]
