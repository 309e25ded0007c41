"""A model's reading of commit messages, for those that explain a decision."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

import msgspec

from tiers.language.wording import comparable
from tiers.learning.decisions import GivenDecision, keep_quoted, known_decisions
from tiers.learning.loop import Batch, Effect, Job
from tiers.redaction.redact import safe_text
from tiers.revision import Revision
from tiers.state.sources import commit_source
from tiers.system.clock import minutes_since, now, time_at
from tiers.system.processes import git
from tiers.text.digests import digest
from tiers.text.width import count_tokens, shorten

MOST_COMMITS = 300
# A body of fewer characters gives no reason.
_LEAST_BODY, _LONGEST_MESSAGE, _MOST_FILES = 60, 1600, 8
_LONGEST_WAIT_MINUTES = 240
_KNOWN_SHARE = 0.1
_TRAILER = re.compile(r"(?m)^(?:\w+(?:-\w+)+: .*|.{0,3}Generated with .*)$")


@dataclass(frozen=True)
class Commit:
    id: str
    at: str
    message: str
    files: list[str]

    @property
    def digest(self) -> str:
        return digest(self.message.encode())[:24]


class PickedCommit(GivenDecision):
    commit: int = 0


class CommitsReply(msgspec.Struct):
    decisions: list[PickedCommit] = []


class ReadCommits(Job[Commit, CommitsReply]):
    items_name = "commits"
    instructions = "prompts/commits.md"
    reply_type = CommitsReply
    reply_tokens_each = 50

    def waiting(self) -> list[Commit]:
        """Return those of the latest commits that have a body and are unread, oldest first."""
        workspace = self.workspace
        if not workspace.settings.learn_from_commits:
            return []
        layout = ("--format=%x01%H%x02%at%x02%B%x02", "--name-only", "--no-renames", "-z")
        log = ("log", f"-n{MOST_COMMITS}", "--no-merges", "--no-show-signature", *layout)
        records = (git(workspace.project.root, *log) or "").split("\x01")[:0:-1]
        commits = {commit.digest: commit for commit in filter(None, map(_explained, records))}
        read = workspace.state.commits.read()
        return [commit for key, commit in commits.items() if key not in read]

    def is_due(self, commits: list[Commit]) -> bool:
        is_old = any(minutes_since(commit.at) > _LONGEST_WAIT_MINUTES for commit in commits)
        return is_old or len(commits) >= self.workspace.settings.batch_turns

    def batch(self, commits: list[Commit], room: int) -> Batch[CommitsReply]:
        subjects = [commit.message[:300] for commit in commits]
        known = known_decisions(self.workspace, subjects, int(room * _KNOWN_SHARE))
        room -= count_tokens(known) + 20
        entries: list[str] = []
        for number, commit in enumerate(commits, 1):
            # Indenting keeps a message from passing for the start of another.
            message = re.sub(r"\s*\n\s*", "\n ", commit.message)
            files = shorten(" ".join(commit.files[:_MOST_FILES]), 400)
            entry = f"[{number}] {commit.at[:10]} {message}\n Files: {files}"
            room -= count_tokens(entry) + 1
            if entries and room < 0:
                break
            entries.append(entry)
        brief = "\n\n".join(["## Commits", *entries, "## Known decisions", known])
        return Batch(brief, len(entries), partial(self._effect_of, commits[: len(entries)]))

    def set_aside(self, commit: Commit, revision: Revision) -> None:
        revision.state.commits.mark_read([commit.digest])

    def _effect_of(self, commits: list[Commit], reply: CommitsReply) -> Effect:
        picked = {given.commit: given for given in reply.decisions}

        def apply(revision: Revision) -> None:
            revision.state.commits.mark_read(commit.digest for commit in commits)
            for number, commit in enumerate(commits, 1):
                if given := picked.get(number):
                    revision.attempt(_keep, revision, commit, given)

        return apply


def _explained(record: str) -> Commit | None:
    if record.count("\x02") != 3:
        return None
    name, seconds, message, files = record.split("\x02")
    message = _TRAILER.sub("", message[:20_000]).strip()
    if len(message.partition("\n")[2].strip()) < _LEAST_BODY or not seconds.isdigit():
        return None
    names = [safe_text(file.strip()) for file in files.split("\0") if file.strip()]
    at = min(time_at(int(seconds)), now())
    return Commit(name, at, safe_text(message)[:_LONGEST_MESSAGE], names)


def _keep(revision: Revision, commit: Commit, given: PickedCommit) -> None:
    """Only the commit's own words are kept: the passage if it is there, and else all of them."""
    subject, _, body = commit.message.partition("\n")
    quote = safe_text(given.quote)
    if not comparable(quote) or comparable(quote) not in comparable(commit.message):
        quote = f"{subject.rstrip('.')}. {body}"
    quote = " ".join(quote.split())
    paths = [path for path in given.paths if path in commit.files]
    keep_quoted(revision, commit_source(commit.id, quote, commit.at), quote, paths, given)
