"""Whether a later command did the job of one that failed, and the fix where that is plain to see.

It is plain only if the same command passed, and one thing was different. A model reads the rest.
"""

from __future__ import annotations

import re

from tiers.reflexion.align import is_same_error
from tiers.reflexion.key_lines import key_line
from tiers.text.programs import all_commands, main_commands, only_looks, programs, share_rerun
from tiers.text.shell_line import steps_in
from tiers.text.terms import terms

_LONGEST_STEP, _MOST_STEPS = 160, 2
_SETS_UP = re.compile(
    r"install|sync|ci|build|gen(?:erate)?|fetch|migrate|tidy|download|up|start|chmod|submodule"
    r"|setup|bootstrap|format|fmt|allow|login|seed"
)
_PLUMBING = re.compile(r"\s*2>&1|\s*\|\s*(?:tail|head|tee)\b[^|;&]*|\s*2?>\s*/dev/null")
# After one of these, neither the exit code nor the output says whether a command worked.
_MASKS = {
    "|": ("grep", "egrep", "rg", "wc", "awk", "sed"),
    "||": ("true", ":", "echo", "exit"),
    "": ("true", "exit"),
}
# What passes by leaving out a check, or by overruling a refusal.
_EVADES = re.compile(
    r"(?i)(?<!\S)(?:-f|-k|-x|-D\w*|sudo|sleep|HUSKY=0)(?!\S)|force|skip|ignore|exclude|deselect"
    r"|verify|insecure|unauthorized|break-|admin|exit-zero|--no-|--passWith"
)


def is_second_try(failed: str, later: str) -> bool:
    """Whether a later command does the job of one that failed, perhaps in another way."""
    if share_rerun(failed, later) <= 0.5:
        return False
    mine = {term for term in terms(_bare(failed).partition("\n")[0]) if not term.isdigit()}
    return len(mine & set(terms(later))) * 2 >= len(mine)


def may_still_fail(failed: str, error: str, later: str, output: str) -> bool:
    """Whether a second try would look as if it had passed, though it failed in the same way."""
    if all(command.decides_status for command in main_commands(later)):
        return False
    return _masks(later) > _masks(failed) or is_same_error(error, output)


def plain_fix(failed: str, error: str, between: list[str], passed: str) -> str:
    """Return the one difference between a failure and the same command's success, or nothing.

    `between` are the commands that passed meanwhile. No file may have been edited.
    """
    was, now = _bare(failed), _bare(passed)
    change = ""
    if now.endswith(f" {was}"):
        before = now.removesuffix(was).strip()
        if before.endswith("&&") and programs(before.removesuffix("&&")):
            between = [*between, before.removesuffix("&&")]
        else:
            change = _put_before(before)
    elif was != now:
        change = _other_words(was, now, error)
        if not change:
            return ""
    if any(re.search(r">|\bsed -i", _bare(line)) for line in between):
        return ""
    steps = [s for line in between for s in steps_in(_bare(line)) if not only_looks(s)]
    if change:
        return "" if steps else change
    steps = list(dict.fromkeys(steps))
    if 0 < len(steps) <= _MOST_STEPS and all(map(_sets_up, steps)):
        return f"Run {', then '.join(f'`{step}`' for step in steps)} first."
    return ""


def _put_before(words: str) -> str:
    if folder := re.fullmatch(r"cd (\S+|\"[^\"]+\") &&", words):
        return f"Run it from `{folder[1]}`."
    if _is_quotable(words) and not words.endswith((";", "|")):
        return f"Put `{words}` before the command."
    return ""


def _other_words(was: str, now: str, error: str) -> str:
    """Return the fix if only quoting, flags or the name of a missing program changed."""
    if "\n" in was + now or len(now) > _LONGEST_STEP:
        return ""
    before, after = was.split(), now.split()
    dropped = [word for word in before if word not in after]
    added = [word for word in after if word not in before]
    if _EVADES.search(" ".join(added)) or {"&&", "||", "|", ";"} & {*dropped, *added}:
        return ""
    if re.sub(r"['\"\\]", "", was) == re.sub(r"['\"\\]", "", now):
        return f"Quote the argument, as in `{now}`."
    named = set(re.findall(r"[\w.-]*\w", key_line(error)))
    if not all(word.partition("=")[0] in named for word in dropped):
        return ""
    if len(dropped) == len(added) == 1 and "command not found" in error:
        return f"Use `{added[0]}` in place of `{dropped[0]}`."
    are_flags = all(words[0].startswith("-") for words in (dropped, added) if words)
    # A flag that the error does not ask for may only have narrowed the work.
    if are_flags and (dropped or (added and added[0] in error)):
        return f"Run it as `{now}`."
    return ""


def _sets_up(step: str) -> bool:
    words = (word for name in programs(step) for word in re.split("[ :]", name))
    return _is_quotable(step) and any(map(_SETS_UP.fullmatch, words))


def _is_quotable(words: str) -> bool:
    return "\n" not in words and len(words) <= _LONGEST_STEP and not _EVADES.search(words)


def _masks(line: str) -> int:
    commands = all_commands(line)
    return sum(c.hides_errors or c.program in _MASKS.get(c.follows, ()) for c in commands)


def _bare(command: str) -> str:
    """Return a command without `2>&1`, `| tail` and the like, and with its lines joined."""
    return _PLUMBING.sub("", re.sub(r"\s*\\\n\s*", " ", command)).strip()
