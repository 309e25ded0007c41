"""Deciding whether two error lines report the same error.

The lines are aligned token by token. If few tokens agree, they are unrelated. Otherwise each gap,
where the two differ, is judged by whether the known fix would still apply:

    known    src/a.ts(3,7): error TS2304: Cannot find name 'fetch'.
    seen     src/b.ts(9,1): error TS2304: Cannot find name 'fetch'.     SAME

    known    ModuleNotFoundError: No module named 'yaml'
    seen     ModuleNotFoundError: No module named 'requests'            OTHER_SUBJECT
    seen     fatal: refusing to merge unrelated histories               UNRELATED
"""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from tiers.reflexion.error_words import is_absence, tokens
from tiers.reflexion.key_lines import key_line

_SOURCE_ENDINGS = tuple(
    (
        ".py .js .mjs .cjs .ts .tsx .jsx .c .cc .cpp .o .go .rs .java .kt .rb .pl .sh .php .cs .sql"
    ).split()
)
# A name after one of these words is the programmer's own, and the fix does not depend on it:
# `unused variable 'total'`.
_BEFORE_OWN_NAME = frozenset(
    "parameter argument variable function method branch tag upstream test local field property "
    "reading label class struct ->".split()
)
# A name after one of these says only who met the error: `required by app`.
_BEFORE_CALLER = frozenset({"by", "from"})
# A path after one of these is where a tool looked, not what it looked for: `no index in a.zip`.
_BEFORE_PLACE = frozenset({"in", "of", "inside", "within"})
# A number after one of these identifies the error: `port 5432`, `status 403`.
_BEFORE_MEANINGFUL_NUMBER = frozenset("port status code errno signal byte http error".split())
# With this many words in agreement, a message describes one mistake whatever names it mentions.
_LONG_MESSAGE = 11
_FULL_MESSAGE = 5

SAME, OTHER_SUBJECT, UNRELATED = "same", "other subject", "unrelated"


def is_same_error(known: str, seen: str) -> bool:
    """Return whether two outputs report the same error, as a lesson for the first would judge."""
    line = _key_tokens(known)
    return bool(line) and compare(line, _key_tokens(seen), "")[0] == SAME


@lru_cache(maxsize=4096)
def _key_tokens(output: str) -> list[str]:
    return tokens(key_line(output))


def compare(known: list[str], seen: list[str], advice: str) -> tuple[str, str]:
    """Return the verdict on two lines' tokens and, for OTHER_SUBJECT, what differed.

    `known` is the lesson's error, `seen` is the new one, and `advice` is the lesson's fix.
    """
    stable = [token for token in known if not _varies_by_run(token)]
    fixed = len(stable)
    # Most pairs are ruled out without aligning them.
    if sum(map(seen.__contains__, stable)) < 0.5 * fixed:
        return UNRELATED, ""
    pairs = _common_subsequence(known, seen)
    agreed = sum(not _varies_by_run(known[n]) for n, _ in pairs)
    if agreed < max(0.5 * fixed, 1):
        return UNRELATED, ""
    judge = _GapJudge(known, advice, agreed)
    bounds = [(-1, -1), *pairs, (len(known), len(seen))]
    for (a, b), (next_a, next_b) in pairwise(bounds):
        was, now = known[a + 1 : next_a], seen[b + 1 : next_b]
        if a < 0:
            # Words that only the new line opens with are a log's prefix, unless they say more.
            was = [token for token in was if token != "<at>"]
            if agreed < 4 and sum(map(str.islower, now[: len(now) - len(was)])) > 1:
                return OTHER_SUBJECT, f"it opens with `{' '.join(now)}`"
            now = now[max(0, len(now) - len(was)) :]
        elif next_a == len(known) and not (was and now) and agreed >= max(0.7 * fixed, 3):
            # One line may simply say more than the other, unless what it leaves out is the subject.
            if was:
                is_subject = judge.is_absent and len(was) < 3
            else:
                is_subject = agreed < 4 and not judge.is_absent
            if not is_subject:
                continue
            if was or now:
                return OTHER_SUBJECT, f"only one ends with `{' '.join(was + now)}`"
        around = [token.lower() for token in known[max(0, a) : a + 1] or [""]] + known[next_a:][:1]
        if (was or now) and judge.matters(was, now, around):
            return OTHER_SUBJECT, f"`{' '.join(now)}` is not `{' '.join(was)}`"
    return SAME, ""


class _GapJudge:
    """Decides whether a difference from one known error line makes it another error."""

    def __init__(self, known: list[str], advice: str, agreed: int) -> None:
        self.advice = advice.lower()
        self.is_absent = is_absence(" ".join(token for token in known if not _is_code(token)))
        self.has_code = any(map(_is_code, known[:3])) or known[-1].count("-") == 1
        is_diagnostic = not self.is_absent and (known[0] == "<at>" or self.has_code)
        # A fix that names the last word is about that word, so earlier names may differ: one for
        # `The requested module 'uuid' does not provide an export named 'default'` that speaks of
        # the default export holds for any module.
        is_about_last = self.is_absent and agreed > 5 and self._is_named_by_fix(known[-1])
        self.names_may_differ = is_diagnostic or is_about_last or agreed >= _LONG_MESSAGE
        # Such a message is about a mistake, and a `snake_case` name in it only says where.
        self.is_explained = not self.is_absent and agreed >= _FULL_MESSAGE

    def matters(self, was: list[str], now: list[str], around: list[str]) -> bool:
        """Whether reading `now` in place of `was` makes it another error.

        `around` is the token before the gap and, if there is one, the token after it.
        """
        if was and now and was[0].startswith("-"):
            return was[0].partition("=")[0] not in [flag.partition("=")[0] for flag in now]
        if len(was) == len(now):
            return any(
                self._tokens_differ(old, new, around) for old, new in zip(was, now, strict=True)
            )
        if all(_varies_by_run(token) or token == "line" for token in was + now):
            return False
        is_a_type = self.has_code and self.names_may_differ and bool(was and now)
        return not is_a_type or any(
            self._is_named_by_fix(token) or _is_code(token) for token in was
        )

    def _tokens_differ(self, old: str, new: str, around: list[str]) -> bool:
        """Whether one changed token matters: `port 5432` to `port 6379` does, a line number not."""
        if "<at>" in (old, new) or old.lower() == new.lower() or (_is_hash(old) and _is_hash(new)):
            return False
        if _is_number(old) and _is_number(new):
            is_meaningful = around[0] in _BEFORE_MEANINGFUL_NUMBER and len(old) < 6
            return is_meaningful or old.partition(":")[2] != new.partition(":")[2]
        if "->" in around or (around[0] in _BEFORE_CALLER and not self._is_named_by_fix(old)):
            return False
        if is_path(old) and is_path(new):
            if around[0] in _BEFORE_PLACE and not self._is_named_by_fix(old):
                return False
            return self._files_differ(old, new)
        if (
            _is_code(old)
            or old.endswith(("Error", "Exception"))
            or (old.isupper() and len(old) > 3)
        ):
            return True
        if (around[0] in _BEFORE_OWN_NAME or self.has_code) and not self.is_absent:
            return False
        if self.is_explained and old.replace("_", "").isalpha() and "_" in old:
            return self._is_named_by_fix(old)
        return not (self.names_may_differ or old[0] == "$") or self._is_named_by_fix(old)

    def _files_differ(self, old: str, new: str) -> bool:
        """Whether a changed path matters: a missing file does, the source that failed does not."""
        old_name, new_name = (path.replace("\\", "/").rpartition("/")[2] for path in (old, new))
        if old_name == new_name:
            return False
        is_source = old.endswith(_SOURCE_ENDINGS) and new.endswith(_SOURCE_ENDINGS)
        is_import = old[0] in "./~" and "." not in old_name + new_name
        return self.is_absent and (self._is_named_by_fix(old_name) or not (is_source or is_import))

    def _is_named_by_fix(self, token: str) -> bool:
        """Whether the fix mentions a token, as `apt install jq` does `jq`, and so depends on it."""
        name = token.lower()
        if len(name) > 3:
            return name in self.advice
        return name in self.advice.split()


@lru_cache(maxsize=8192)
def _varies_by_run(token: str) -> bool:
    """Whether a token is a location, number, path or hash."""
    return token == "<at>" or _is_number(token) or is_path(token) or _is_hash(token)


def _is_number(token: str) -> bool:
    return token.lstrip("v")[:1].isdigit() and "/" not in token


def is_path(token: str) -> bool:
    stem, dot, ending = token.rpartition(".")
    is_file = bool(dot and stem) and ending.isalnum() and ending.islower() and len(ending) <= 4
    return ("/" in token and not token.startswith("@")) or "\\" in token[:-2] or is_file


def _is_hash(token: str) -> bool:
    return len(token) >= 7 and not token.lower().strip("0123456789abcdef-x") and not token.isalpha()


def _is_code(token: str) -> bool:
    """Whether a token is a diagnostic code, such as `TS2304` or `E501`."""
    return token[-3:].isdigit() and token.rstrip("0123456789").isupper()


def _common_subsequence(first: list[str], second: list[str]) -> list[tuple[int, int]]:
    """Return the positions of a longest common subsequence. `difflib` is too slow to import."""
    lengths = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for a in reversed(range(len(first))):
        row, below, token = lengths[a], lengths[a + 1], first[a]
        for b in reversed(range(len(second))):
            if token == second[b]:
                row[b] = below[b + 1] + 1
            else:
                row[b] = max(below[b], row[b + 1])
    pairs, a, b = [], 0, 0
    while a < len(first) and b < len(second):
        if first[a] == second[b]:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        elif lengths[a + 1][b] >= lengths[a][b + 1]:
            a += 1
        else:
            b += 1
    return pairs
