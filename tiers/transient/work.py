"""The facts of a session: what was asked, edited, committed and tested."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tiers.language.own_words import gist
from tiers.project.paths import Project
from tiers.state.messages import PLAN, WITHHELD, Turn
from tiers.state.sessions import Session
from tiers.state.tool_calls import ToolCall
from tiers.system.files import is_within
from tiers.text.digests import short_digest
from tiers.text.markdown import split_sentences
from tiers.text.programs import only_looks
from tiers.text.width import shorten
from tiers.transient.test_claims import runs_tests
from tiers.workspace import Workspace

# A backlog gets a model's wording for only so many sessions.
MOST_WORDED = 20
_SUBJECT = re.compile(
    r"""(?m)\bgit (?:-C \S+ )?commit\b.*? (?:-\w*m|--message)[ =]?(["'])(?:\$\(cat <<.*\n)?"""
    r"""\s*(.+?)(?:\1|$)"""
)
# A request as short as "go on" does not say what the task is.
_LEAST_TASK, _LEAST_REPLY = 20, 20


@dataclass(frozen=True)
class Work:
    """A session, read from `state.db` as far as it is asked about. Its subagents' calls count."""

    workspace: Workspace
    session: Session

    @cached_property
    def turns(self) -> list[Turn]:
        turns = self.workspace.state.messages.of_transcript(self.session.transcript)
        return [turn for turn in turns if turn.context not in WITHHELD and not turn.agent]

    @cached_property
    def requests(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.role == "user" or turn.context == PLAN]

    @cached_property
    def calls(self) -> list[ToolCall]:
        return self.workspace.state.tool_calls.of_session(self.session.id, self.session.transcript)

    @cached_property
    def files(self) -> list[str]:
        edits = (call for call in self.calls if call.kind == "edit" and call.error is None)
        paths = dict.fromkeys(path for call in edits for path in call.subject.split(", "))
        return _named_from_root(self.workspace.project, list(paths))

    @cached_property
    def commits(self) -> list[str]:
        passed = (call.subject for call in self.calls if call.error is None)
        return list(dict.fromkeys(found[2] for found in map(_SUBJECT.search, passed) if found))

    @cached_property
    def last_test(self) -> ToolCall | None:
        commands = (call for call in reversed(self.calls) if call.kind == "command")
        return next((call for call in commands if runs_tests(call.subject)), None)

    @property
    def test_result(self) -> str:
        """How the last test run ended, and whether it saw the last edits."""
        if not self.last_test:
            return ""
        later = self.calls[self.calls.index(self.last_test) :]
        is_outdated = any(call.kind == "edit" and call.error is None for call in later)
        result = "passed" if self.last_test.error is None else "failed"
        return f"{result}, before the last edits" if is_outdated else result

    @cached_property
    def task(self) -> str:
        """The opening request, or the heading of the plan that took its place."""
        found = list(filter(None, map(asked_in, self.requests[:5])))
        return next((text for text in found if len(text) > _LEAST_TASK), next(iter(found), ""))

    @property
    def names_its_task(self) -> bool:
        return len(self.task) > _LEAST_TASK

    @property
    def title(self) -> str:
        sentences = split_sentences(self.task) or ["A session"]
        opening = sentences[0] if len(sentences[0]) > _LEAST_TASK else " ".join(sentences)
        return shorten(opening, 80).rstrip(".")

    @property
    def last_reply(self) -> str:
        """The last reply, or the one before it if that is a mere sign-off."""
        replies = [t.text for t in self.turns if t.role != "user" and t.context != PLAN][-2:]
        return next((text for text in replies[::-1] if len(text) > _LEAST_REPLY), " ".join(replies))

    @property
    def is_work(self) -> bool:
        """Whether someone asked for something, and the agent did more than talk and look."""
        acts = (call.kind == "edit" or not only_looks(call.subject) for call in self.calls)
        return any(acts) and bool(self.requests)

    @property
    def ends_failing(self) -> bool:
        """Whether its last test run failed, and no commit followed."""
        if not self.last_test or self.last_test.error is None:
            return False
        later = self.calls[self.calls.index(self.last_test) :]
        return not any(call.error is None and _SUBJECT.search(call.subject) for call in later)

    @property
    def mark(self) -> str:
        """What changes with more requests or edits, and not with a closing reply."""
        edits = sum(call.kind == "edit" for call in self.calls)
        return short_digest(f"{len(self.requests)} {edits} {len(self.commits)}")


def work_in(workspace: Workspace, sessions: list[Session]) -> Iterator[Work]:
    return (work for work in (Work(workspace, session) for session in sessions) if work.is_work)


def asked_in(turn: Turn) -> str:
    if turn.context == PLAN:
        return re.sub(r"(?i)^[#\s]*(?:plan: *)?", "", turn.text).partition("\n")[0]
    is_command = turn.text.startswith("/")
    return (not is_command and gist(turn.text, 400)) or shorten(turn.text, 400)


def _named_from_root(project: Project, paths: list[str]) -> list[str]:
    """Return paths as the repository names them. Scratch files elsewhere are left out."""
    roots = sorted(project.checkouts(), key=len, reverse=True)
    names = []
    for path in paths:
        if root := next((root for root in roots if is_within(path, root)), None):
            names.append(os.path.relpath(path, root).replace(os.sep, "/"))
        elif not os.path.isabs(path):
            names.append(path)
    # A worktree that has since been removed is no longer among the checkouts.
    names = [re.sub(r"^\.(?:claude/)?worktrees/[^/]+/", "", name) for name in names]
    return list(dict.fromkeys(names)) or [re.sub(r".*/(?=[^/]+/[^/]+$)", "…/", p) for p in paths]
