"""Taking out of a command the values that belonged to one task or one machine."""

from __future__ import annotations

import re
from collections.abc import Iterable

_LASTING_BRANCH = r"(?:main|master|develop|dev|trunk|HEAD)(?![\w/-])"
_BRANCH = rf"(?!{_LASTING_BRANCH})\w(?:[\w./-]*\w)?"
_FLAGS = r"(?: -[\w=-]+)*"
# Each pattern's first group is kept, and the rest of its match gives way to the placeholder.
_ONE_OFFS = (
    (r"(?<![\w.~/])()(?:/private)?/(?:tmp|var/tmp|var/folders)/[^\s'\"`;|&):]*[\w/]", "<tmp>"),
    (r"()(?<![\w.])\.(?:claude/)?worktrees/[\w.-]+", "<worktree>"),
    (r"()\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "<id>"),
    (r"()(?<![\w#-])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}(?![\w-])", "<hash>"),
    (rf"(\bgit (?:-C \S+ )?(?:push|pull|fetch){_FLAGS} \w[\w-]*{_FLAGS} ){_BRANCH}", "<branch>"),
    (rf"(\bgit (?:checkout -[bB]|switch(?: -[cC])?|branch -[dDmM]) ){_BRANCH}", "<branch>"),
    (rf"((?<![\w/])origin/|--head[ =]){_BRANCH}", "<branch>"),
    (rf"(\bcurrent branch (?=\S+ has)|\bbranch '){_BRANCH}", "<branch>"),
    (r"()(?<![\w./-])(?:feat|feature|fix|bugfix|hotfix|chore)/[\w-]+(?![\w/-]|\.\w)", "<branch>"),
    (r"(\b(?:gh|glab) (?:pr|mr|issue|run) [a-z-]+ )\d+\b", "<number>"),
    (r"(#|/(?:pulls?|issues|runs|jobs?)/)\d+\b", "<number>"),
    (r"(\bkill(?: -\w+)? |\b(?:pid|PID|process)[ :=]+)\d+(?: \d+)*\b", "<pid>"),
    (r"(\bgit commit(?: -[\w-]+)* -a?m )(?:\"[^\"$]*\"|'[^']*')", "<message>"),
)


def generalised(command: str) -> str:
    """Return a command or a line of an error, with placeholders for what will differ next time.

    `gh pr diff 12` becomes `gh pr diff <number>`. Ports, versions and `main` last, so they stay.
    """
    for pattern, placeholder in _ONE_OFFS:
        command = re.sub(pattern, rf"\g<1>{placeholder}", command)
    return command


def portable(text: str, checkouts: Iterable[str]) -> str:
    """Text without this machine's paths, which would mean nothing in a teammate's clone."""
    for checkout in sorted(checkouts, key=len, reverse=True):
        text = re.sub(rf"`\"?{re.escape(checkout)}/?\"?`", "the repository root", text)
        text = re.sub(rf"{re.escape(checkout)}(?![\w.-])", ".", text)
    return re.sub(r"(?<![\w.])/(?:Users|home)/[\w.-]+(?=/)", "~", text)
