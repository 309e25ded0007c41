"""Saying what fixed a failure, and whether the next agent would want to know."""

from __future__ import annotations

import os
import re

from rapidfuzz.distance import OSA

from tiers.reflexion.align import is_same_error
from tiers.reflexion.key_lines import key_line, key_lines
from tiers.text import symptoms
from tiers.text.programs import all_commands, main_commands, only_looks, programs, share_rerun
from tiers.text.shell_line import steps_in
from tiers.text.symptoms import LABEL, WRONG_TOOL, has_phrase
from tiers.text.terms import terms
from tiers.text.width import shorten

_SETUP = re.compile(
    r"(?:install|sync|add|ci|build|generate|gen|fetch|pull|migrate|init|tidy|download|up|start"
    r"|chmod|mkdir|ln|cp|mv|rm|kill|pkill|venv|activate|read-tree|stash|submodule|setup|config\w*"
    r"|bootstrap|format|fmt|allow|login|seed|clean|create\w*)"
)
_CONFIGURATION = re.compile(
    r"(?i)(?:\.(?:toml|ini|cfg|ya?ml|json|env|lock|mod|gradle|xml|conf)|rc|config\.\w+|ignore"
    r"|makefile|dockerfile|requirements\S*|conftest\.py|__init__\.py|cmakelists\.txt|\.env\.\w+)$"
)
# These move the work along, or put it aside, and so set nothing up.
_WORKFLOW = re.compile(
    r"git (?:-C \S+ )?(?:add|commit|stash|checkout|switch|push|merge|rebase)\b"
    r"|gh (?:pr|run|issue|api)\b"
)
# Programs whose second subcommand says what job is done: `gh pr diff`, `gh pr merge`.
_JOB = re.compile(r"\b(?:gh|glab|aws|az|gcloud|docker compose) [a-z][\w-]* [a-z][\w-]*")
_PLUMBING = re.compile(r"\s*2>&1|\s*\|\s*(?:tail|head|tee)\b[^|;&]*|\s*2?>\s*/dev/null")
# After one of these, neither the exit code nor the output says whether a command worked.
_MASKS = {
    "|": ("grep", "egrep", "rg", "wc", "awk", "sed"),
    "||": ("true", ":", "echo", "exit"),
    "": ("true", "exit"),
}
_SKIP = re.compile(
    r"--no-verify|push\b.* (?:-f|--force)(?![\w-])|--insecure|--break-system-packages|--admin\b"
    r"|--(?:skip|deselect|exclude|ignore)(?:[ =]|-(?:tests?|glob|errors?|checks?)\b)|-k .not "
    r"|--passWithNoTests|--testPathIgnore|--exit-zero|--no-(?:lint|check|gpg-sign)\b|--no-strict"
    r"|-Dskip|\.skip\b| -x test\b|\bSKIP\w*=|\bHUSKY=0|_REJECT_UNAUTHORIZED=0|_NO_VERIFY="
)
_SUPPRESSION = re.compile(
    r"\b(?:it|test|describe|mark|t|unittest)\.(?:[sS]kip|xfail)|@ts-(?:ignore|nocheck)|# noqa"
    r"|eslint-disable|biome-ignore|nolint|type: ignore|#\[ignore|@Disabled|\|\| true"
    r"|continue-on-error"
)


def is_second_try(failed: str, error: str, later: str, age: int) -> bool:
    """Whether a command that passed did the job of the one that failed `age` calls before."""
    rerun = share_rerun(failed, later)
    if not rerun:
        if _runs_missing_program(error, later):
            return True
        return age <= 3 and _is_substitute(failed, error, later)
    if _is_other_job(failed, error, later):
        return False
    mine, theirs = set(terms(failed.partition("\n")[0])), set(terms(later))
    is_setup_only = _is_setup(later) and not _is_setup(failed) and len(main_commands(later)) == 1
    return rerun > 0.5 and len(mine & theirs) >= 0.3 * len(mine) and not is_setup_only


def may_still_fail(failed: str, error: str, later: str, output: str) -> bool:
    """Whether a second try would look as if it had passed, though it failed in the same way."""
    if all(command.decides_status for command in main_commands(later)):
        return False
    return _masks(later) > _masks(failed) or is_same_error(error, output)


def _masks(line: str) -> int:
    commands = all_commands(line)
    return sum(c.hides_errors or c.program in _MASKS.get(c.follows, ()) for c in commands)


def _runs_missing_program(error: str, later: str) -> bool:
    """Whether a later command runs by itself the program that a script could not find."""
    if "command not found" not in error:
        return False
    return any(f" {name.split()[0]}: command not found" in error for name in programs(later))


def _is_other_job(failed: str, error: str, later: str) -> bool:
    jobs = set(_JOB.findall(failed.partition("<<")[0]))
    if not jobs or jobs.intersection(_JOB.findall(later.partition("<<")[0])):
        return False
    return not any(_names(key_line(error), job.split()[-1]) for job in jobs)


def _is_substitute(failed: str, error: str, later: str) -> bool:
    """Whether a later command does, with another tool, what an absent or wrong tool could not."""
    if not has_phrase(error, WRONG_TOOL) or (_is_setup(later) and not _is_setup(failed)):
        return False
    mine, theirs = set(terms(failed)), set(terms(later))
    if only_looks(later) and not only_looks(failed):
        return False
    return len(mine & theirs) >= max(1, 0.4 * min(len(mine), len(theirs)))


def remedy(
    failed: str, error: str, commands: list[str], edits: dict[str, str], passed: str
) -> tuple[str, bool]:
    """What changed between a failure and its success, and whether that makes a lesson."""
    was, now = _without_plumbing(failed), _without_plumbing(passed)
    setup = _setup_steps(commands, error)
    configured = {path: change for path, change in edits.items() if _CONFIGURATION.search(path)}
    evidence = "\n".join(key_lines(error))
    is_skipped = not set(_SKIP.findall(now)) <= set(_SKIP.findall(was))
    is_hidden = is_skipped or (now in was and any(map(_SUPPRESSION.search, edits.values())))
    if is_hidden or (not setup and not edits and _is_typo(was, now)):
        return "", False
    is_routine = symptoms.is_routine_failure(error)
    if not setup and not edits and was == now and not is_routine:
        setup = _only_steps(commands)
    if edits and now in was:
        now = was
    is_environmental = symptoms.is_environmental(error) and not symptoms.is_routine_failure(
        evidence
    )
    if only_looks(failed):
        # A probe that finds nothing has not failed, unless it was only in the wrong place.
        is_misplaced = now.startswith("cd ") and not was.startswith("cd ")
        is_broken = evidence.startswith("fatal:") and bool(setup or _is_setup(now))
        is_environmental &= is_misplaced or is_broken or has_phrase(error, WRONG_TOOL)
    steps = [f"Run `{_first_line(command)}`." for command in list(dict.fromkeys(setup))[-2:]]
    is_reworded = was != now and is_environmental
    shown = configured
    if not (configured or steps or is_reworded):
        shown = edits
    shown = {path: change for path, change in shown.items() if not _SUPPRESSION.search(change)}
    steps += [_edit_step(path, change) for path, change in list(shown.items())[:3]]
    if was != now and (not steps or (is_reworded and not configured and now.endswith(was))):
        steps.append(_change_step(was, now))
    is_fixed_outside = bool(setup or configured or was != now)
    is_house_rule = symptoms.breaks_house_rule(evidence) and bool(edits)
    # Whatever the error said, it was not the code's if the code did not change.
    is_cured = bool(setup) and not edits and (now in was or was in now)
    is_misused = not edits and not setup and not is_routine and _is_usage_change(was, now, error)
    is_configured = bool(edits) and edits == configured and was == now
    is_misconfigured = is_configured and not is_routine and has_phrase(evidence, LABEL)
    is_lesson = (is_environmental and is_fixed_outside) or is_house_rule
    if not only_looks(failed):
        is_lesson = is_lesson or is_cured or is_misused or is_misconfigured
    return " ".join(steps), is_lesson


def _setup_steps(commands: list[str], error: str) -> list[str]:
    parts = (part for command in commands for part in steps_in(_without_plumbing(command)))
    steps = (part for part in parts if _is_setup(part) and _is_relevant(part, error))
    return [step for step in steps if not _WORKFLOW.match(step) or step.split()[1] in error]


def _only_steps(commands: list[str]) -> list[str]:
    """Return the one command between a failure and the same command's success, whatever it is."""
    if len(commands) != 1 or "\n" in commands[0] or _WORKFLOW.search(commands[0]):
        return []
    if re.search(r"\b(?:rm|mv|cp|p?kill|curl)\b| -[ce] ", commands[0]):
        return []
    return [_without_plumbing(commands[0])]


def _is_usage_change(was: str, now: str, error: str) -> bool:
    """Whether a command passed by being called otherwise, and not by being given other work."""
    before, after = was.split(), now.split()
    dropped = [word for word in before if word not in after]
    added = [word for word in after if word not in before]
    if was == now or len(dropped) > 3 or len(added) > 5:
        return False
    if now.endswith(was):
        prefix = now.removesuffix(was)
        return not prefix.startswith(("sleep ", "rm ", "git ")) or _is_setup(prefix)
    flags = [word.partition("=")[0] for word in dropped + added if word.startswith("-")]
    if not dropped and added and added[0].startswith("-"):
        return True
    is_advised = not dropped and bool(added) and " ".join(added) in error
    return is_advised or any(_names(error, flag) for flag in flags)


def _names(error: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", error))


def _is_setup(command: str) -> bool:
    names = (name for name in programs(command) if name not in ("git add", "git commit"))
    words = (word for name in names for word in re.split("[ :]", name))
    return any(map(_SETUP.fullmatch, words)) or bool(
        re.search(r"\b(?:install|compose up|venv)\b", command[:200])
    )


def _is_relevant(step: str, error: str) -> bool:
    """Whether a step belongs in the fix. `rm` or `kill` does only if the error names its object."""
    program, _, objects = step.partition(" ")
    is_destructive = program in ("rm", "mv", "cp", "kill", "pkill")
    return not is_destructive or bool({t for t in terms(objects) if len(t) > 2} & set(terms(error)))


def _without_plumbing(command: str) -> str:
    """Return a command on one line, without `2>&1`, `| tail` and the like."""
    return _PLUMBING.sub("", re.sub(r"\s*\\\n\s*", " ", command)).strip()


def _first_line(command: str) -> str:
    first, _, more = command.partition("\n")
    first = re.sub(r"""(?: &&)? git commit -m "\$\(cat <<.*""", "", first)
    if more:
        return f"{shorten(first, 200)} …"
    return shorten(first, 200)


def _is_typo(was: str, now: str) -> bool:
    """Whether two commands differ only by a slip of one or two letters in one word."""
    before, after = was.split(), now.split()
    if len(before) != len(after):
        return False
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    if len(changed) != 1:
        return False
    old, new = changed[0]
    # `python3` for `python`, or `pnpm` for `npm`, is a fact about the machine.
    is_other_tool = old == before[0] and (
        new.rstrip("0123456789.") == old or {old, new} == {"npm", "pnpm"}
    )
    return OSA.distance(old, new) <= 2 and not is_other_tool


def _change_step(was: str, now: str) -> str:
    """Return the sentence that says how to turn the failed command into the one that passed."""
    if (place := re.match(r"cd (\S+|\"[^\"]+\") && ", now)) and not was.startswith("cd "):
        return f"Run it from `{place[1]}`."
    if now.endswith(was):
        return f"Put `{_first_line(now.removesuffix(was).strip())}` before the command."
    if now.startswith(was):
        return f"Add `{_first_line(now.removeprefix(was).strip())}` to the command."
    mine = steps_in(was)
    changed = [part for part in steps_in(now) if part not in mine]
    return f"This worked instead: `{_first_line(' && '.join(changed) or now)}`."


def _edit_step(path: str, change: str) -> str:
    name = os.path.basename(path)
    if change.strip():
        return f"In `{name}`, write `{shorten(change, 160)}`."
    return f"Edit `{name}`."
