"""A model's reading of each session: its reflection, and what was decided in it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import islice

import msgspec

from tiers.learning.brief import around, exchanges, turn_line
from tiers.learning.decisions import SaidDecision, keep_said, known_decisions
from tiers.learning.loop import Batch, Effect, Job
from tiers.learning.replies import safe_texts
from tiers.learning.verify import Repository
from tiers.revision import Revision
from tiers.state.messages import MOST_FAILURES, PLAN, Turn
from tiers.state.sessions import Session
from tiers.state.tool_calls import ToolCall
from tiers.system.clock import minutes_since
from tiers.text.width import count_tokens, fit_tokens, shorten
from tiers.transient.reflection import write_reflection
from tiers.transient.unfinished import UNFINISHED
from tiers.transient.work import MOST_WORDED, Work, work_in

_QUIET_MINUTES = 30
# The tokens for one session: when many share a call, and when it has the call to itself.
_LEAST_TOKENS, _MOST_TOKENS = 1000, 6000
_TOKENS_WITH_A_CHOICE = 1800
# Of a brief, for the decisions that are known and for the repository's files.
_KNOWN_SHARE, _FILES_SHARE = 0.2, 0.06
# The tokens of reply for a session that gets a reflection, and for one that does not.
_WORDING_TOKENS, _DECIDING_TOKENS = 350, 150
_MOST_LISTED, _LAST_ACTIONS, _SHORT_TALK = 12, 4, 24


@dataclass(frozen=True)
class Reading:
    """A session to be read: for a reflection if it `is_worded`, and for its `choices`."""

    work: Work
    is_worded: bool
    choices: list[Turn]


class WordedSession(msgspec.Struct):
    id: int
    title: str = ""
    summary: str = ""
    finished: bool = True
    next_steps: list[str] = []
    blockers: list[str] = []
    suggestions: list[str] = []
    decisions: list[SaidDecision] = []


class ReflectReply(msgspec.Struct):
    sessions: list[WordedSession] = []


class ReflectOnSessions(Job[Reading, ReflectReply]):
    items_name = "sessions"
    instructions = "prompts/reflect.md"
    reply_type = ReflectReply
    reply_tokens_each = _DECIDING_TOKENS

    def waiting(self) -> list[Reading]:
        """Return the latest sessions that have grown since their wording, and any with choices."""
        workspace, state = self.workspace, self.workspace.state
        if not workspace.settings.keep_conversations:
            return []
        sessions, choices = state.sessions.latest(), defaultdict(list)
        for turn in state.messages.choices():
            choices[turn.transcript].append(turn)
        latest = islice(work_in(workspace, sessions), MOST_WORDED)
        unworded = {w.session.transcript for w in latest if w.session.worded != w.mark}
        return [
            Reading(Work(workspace, s), s.transcript in unworded, choices[s.transcript])
            for s in reversed(sessions)
            if (s.transcript in unworded or s.transcript in choices) and self._is_ready(s)
        ]

    def is_due(self, readings: list[Reading]) -> bool:
        return bool(readings)

    def batch(self, readings: list[Reading], room: int) -> Batch[ReflectReply]:
        repository = Repository(self.workspace)
        files = repository.files_within(int(room * _FILES_SHARE))
        subjects = [_subject(reading) for reading in readings]
        known = known_decisions(self.workspace, subjects, int(room * _KNOWN_SHARE))
        room -= count_tokens(files + known) + 30
        each = min(max(room // len(readings), _LEAST_TOKENS), _MOST_TOKENS)
        reply_room = self.most_items() * _DECIDING_TOKENS
        digests: list[str] = []
        for number, reading in enumerate(readings, 1):
            is_said = any(turn.context != PLAN for turn in reading.choices)
            tokens = max(each, _TOKENS_WITH_A_CHOICE) if is_said else each
            digest = _digest(number, reading, (tokens if digests else min(tokens, room)) - 10)
            room -= count_tokens(digest) + 1
            reply_room -= _WORDING_TOKENS if reading.is_worded else _DECIDING_TOKENS
            if digests and min(room, reply_room) < 0:
                break
            digests.append(digest)
        parts = [
            "## Sessions",
            *digests,
            "## Known decisions",
            known,
            "## Files",
            files or "(none)",
        ]
        effect_of = partial(_effect_of, readings[: len(digests)], repository)
        return Batch("\n\n".join(parts), len(digests), effect_of)

    def set_aside(self, reading: Reading, revision: Revision) -> None:
        revision.state.sessions.count_failure(reading.work.session.transcript)

    def _is_ready(self, session: Session) -> bool:
        is_over = self.is_urgent or session.is_over or minutes_since(session.ended) > _QUIET_MINUTES
        return is_over and session.failures < MOST_FAILURES


def _subject(reading: Reading) -> str:
    """Return words by which to find the decisions that a session may bear on."""
    work = reading.work
    turns = around(work.turns, {turn.id for turn in reading.choices}, 1) or work.requests[:1]
    return " ".join([*work.files[:5], *(turn.text[:400] for turn in turns[:6])])


def _digest(number: int, reading: Reading, tokens: int) -> str:
    """Return a session's talk and facts. It holds no tool output."""
    work, choices = reading.work, {turn.id for turn in reading.choices}
    heading = f"### [{number}] {work.session.ended[:10]}, "
    turns, facts, ending = work.turns, {"Edited": work.files}, ""
    if reading.is_worded:
        heading += f"branch {work.session.branch or 'unknown'}"
        facts |= {
            "Committed": work.commits,
            "Last test run": [work.test_result] if work.last_test else [],
            "Last actions": [_action(call) for call in work.calls[-_LAST_ACTIONS:]],
        }
        ending = f"Last reply: {fit_tokens(' '.join(work.last_reply.split()), tokens // 4)}"
    else:
        heading += "decisions only"
        # A short talk is one discussion, which its last reply often sums up.
        is_plan = all(turn.context == PLAN for turn in reading.choices)
        if len(turns) <= _SHORT_TALK and not is_plan:
            choices |= {turn.id for turn in turns}
        else:
            turns = around(turns, choices, 0 if is_plan else 2)
    lines = (f"{name}: {'; '.join(items[:_MOST_LISTED])}" for name, items in facts.items() if items)
    listed = "\n".join(fit_tokens(line, tokens // 7) for line in lines)
    room = tokens - count_tokens(listed + ending) - 30
    talk = fit_tokens("\n".join(map(turn_line, exchanges(turns, room, choices))), room)
    return "\n".join(filter(None, [heading, talk, ending, listed]))


def _action(call: ToolCall) -> str:
    done = f"edited {call.subject[-80:]}" if call.kind == "edit" else shorten(call.subject, 110)
    return done if call.error is None else f"{done} (failed)"


def _effect_of(readings: list[Reading], repository: Repository, reply: ReflectReply) -> Effect:
    entries = {entry.id: entry for entry in reply.sessions}

    def apply(revision: Revision) -> None:
        for number, reading in enumerate(readings, 1):
            work, entry = reading.work, entries.get(number)
            revision.state.messages.mark_choices((turn.id for turn in reading.choices), False)
            if reading.is_worded:
                revision.state.sessions.mark_worded(work.session.transcript, work.mark)
            if entry and reading.is_worded:
                revision.attempt(write_reflection, revision, work, _sections(entry))
            for given in entry.decisions if entry else ():
                revision.attempt(keep_said, revision, repository, work, given)

    return apply


def _sections(entry: WordedSession) -> dict[str, list[str]]:
    given = {
        "title": [entry.title],
        "summary": [entry.summary],
        "status": ["finished" if entry.finished else UNFINISHED],
        "next_steps": entry.next_steps,
        "blockers": entry.blockers,
        "suggestions": entry.suggestions,
    }
    return {name: list(safe_texts(texts, 1200)) for name, texts in given.items()}
