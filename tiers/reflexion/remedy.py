"""Whether a later command did the job of one that failed, and the fix where that is plain to see.

It is plain only if the same command passed, and one thing was different. A model reads the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from rapidfuzz.distance import OSA

from tiers.reflexion.align import is_same_error
from tiers.reflexion.key_lines import key_line
from tiers.text.programs import all_commands, main_commands, only_looks, programs, share_rerun
from tiers.text.shell_line import Command, steps_in
from tiers.text.terms import terms

_LONGEST_STEP, _MOST_STEPS = 160, 2
_SETS_UP = re.compile(
    r"install|sync|ci|build|gen(?:erate)?|fetch|migrate|tidy|download|up|start|chmod|submodule"
    r"|setup|bootstrap|format|fmt|allow|login|seed"
)
_PLUMBING = re.compile(r"\s*\|\s*(?:tail|head|tee)\b[^|;&]*|\s*2?>\s*/dev/null")
_FOLDER = re.compile(r'cd (\S+|"[^"]+") && ')
_WRITES = re.compile(r"\s>>?\s*[\w./~\"']|\bsed -i")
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
    # Most later lines plainly run something else, and need not be parsed.
    if len(set(failed.split()) & set(passed.split())) * 3 < len(failed.split()):
        return ""
    was, now = _bare(failed), _bare(passed)
    is_same = all(_is_run_again(command, now) for command in main_commands(was))
    has_same_programs = programs(was) and programs(was) == programs(now)
    reworded = _other_words(was, now, error)
    if not (is_same or has_same_programs or reworded):
        return ""
    if any(_WRITES.search(_bare(line)) for line in between):
        return ""
    done = (step for line in between for step in steps_in(_bare(line)) if not only_looks(step))
    steps = _first_few(done)
    if not is_same and not (steps and has_same_programs):
        return "" if steps else reworded
    own = steps_in(was)
    added = list(takewhile(lambda step: share_rerun(was, step) == 0, steps_in(now)))
    steps = list(dict.fromkeys(steps + [s for s in added if s not in own and not only_looks(s)]))
    if steps:
        is_plain = len(steps) <= _MOST_STEPS and all(map(_sets_up, steps))
        return f"Run {', then '.join(f'`{step}`' for step in steps)} first." if is_plain else ""
    if (folder := _FOLDER.match(now)) and not was.startswith("cd "):
        return f"Run it from `{folder[1]}`."
    before = now.removesuffix(was).strip()
    if now.endswith(f" {was}") and _is_quotable(before) and not before.endswith((";", "|")):
        return f"Put `{before}` before the command."
    return reworded


def _first_few(steps: Iterable[str]) -> list[str]:
    """Return the different steps, stopping once there are too many for a plain fix."""
    found: dict[str, None] = {}
    for step in steps:
        found[step] = None
        if len(found) > _MOST_STEPS:
            break
    return list(found)


def _is_run_again(failed: Command, line: str) -> bool:
    """Whether a line runs a command with all that it was given, perhaps under a runner."""
    words = {failed.program, *failed.arguments}
    return any(words <= {again.program, *again.arguments} for again in main_commands(line))


def _other_words(was: str, now: str, error: str) -> str:
    """Return the fix if only quoting, flags or the name of a missing program changed."""
    if was == now or "\n" in was + now or len(now) > _LONGEST_STEP:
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
    old, new = " ".join(dropped), " ".join(added)
    are_flags = all(re.match(r"--?\w", word) for word in dropped + added)
    is_typo = OSA.distance(old, new) <= 1 and old not in new
    is_other_tool = len(added) == 1 and "command not found" in error
    if dropped and added and (are_flags or is_other_tool) and not is_typo:
        return f"Use `{new}` in place of `{old}`."
    if (
        dropped
        and not added
        and (are_flags or all(_is_run_again(c, now) for c in main_commands(was)))
    ):
        return f"Leave out `{old}`."
    # A flag that the error does not ask for may only have narrowed the work.
    if added and not dropped and re.match(r"--?\w", new) and added[0] in error:
        return f"Add `{new}`."
    return ""


def _sets_up(step: str) -> bool:
    words = (word for name in programs(step) for word in re.split("[ :]", name))
    removes = step.startswith(("rm ", "mv ", "cp "))
    return _is_quotable(step) and not removes and any(map(_SETS_UP.fullmatch, words))


def overrules(line: str) -> bool:
    """Whether a line has an option that skips a check or forces past a refusal."""
    options = (word for word in line.split() if word[0] == "-" or "=" in word or word == "sudo")
    return bool(_EVADES.search(" ".join(options)))


def _is_quotable(words: str) -> bool:
    return "\n" not in words and len(words) <= _LONGEST_STEP and not _EVADES.search(words)


def _masks(line: str) -> int:
    commands = all_commands(line)
    return sum(c.hides_errors or c.program in _MASKS.get(c.follows, ()) for c in commands)


def _bare(command: str) -> str:
    """Return a command without `2>&1`, `| tail` and the like, and with its lines joined."""
    joined = re.sub(r"\s*\\\n\s*", " ", command.replace(" 2>&1", ""))
    return _PLUMBING.sub("", joined).strip()
