"""A model's reflection on each session that did some work."""

from __future__ import annotations

from functools import partial
from itertools import islice

import msgspec

from tiers.learning.brief import exchanges, turn_line
from tiers.learning.loop import Batch, Effect, Job
from tiers.learning.replies import safe_texts
from tiers.revision import Revision
from tiers.state.messages import MOST_FAILURES
from tiers.state.tool_calls import ToolCall
from tiers.system.clock import minutes_since
from tiers.text.width import count_tokens, fit_tokens, shorten
from tiers.transient.reflection import write_reflection
from tiers.transient.unfinished import UNFINISHED
from tiers.transient.work import MOST_WORDED, Work, work_in

_QUIET_MINUTES = 30
# The tokens for one session: when many share a call, and when it has the call to itself.
_LEAST_TOKENS, _MOST_TOKENS = 1000, 6000
_MOST_LISTED, _LAST_ACTIONS = 12, 4


class WordedSession(msgspec.Struct):
    id: int
    title: str = ""
    summary: str = ""
    finished: bool = True
    next_steps: list[str] = []
    blockers: list[str] = []
    suggestions: list[str] = []


class ReflectReply(msgspec.Struct):
    sessions: list[WordedSession] = []


class ReflectOnSessions(Job[Work, ReflectReply]):
    items_name = "sessions"
    instructions = "prompts/reflect.md"
    reply_type = ReflectReply
    reply_tokens_each = 350

    def waiting(self) -> list[Work]:
        """Return those of the latest sessions that have gone on since their wording."""
        if not self.workspace.settings.keep_conversations:
            return []
        latest = islice(
            work_in(self.workspace, self.workspace.state.sessions.latest()), MOST_WORDED
        )
        return [work for work in latest if self._awaits_wording(work)][::-1]

    def is_due(self, works: list[Work]) -> bool:
        return bool(works)

    def batch(self, works: list[Work], room: int) -> Batch[ReflectReply]:
        each = min(max(room // len(works), _LEAST_TOKENS), _MOST_TOKENS, room) - 10
        digests: list[str] = []
        for number, work in enumerate(works, 1):
            digest = _digest(number, work, each)
            room -= count_tokens(digest) + 1
            if digests and room < 0:
                break
            digests.append(digest)
        effect_of = partial(_effect_of, works[: len(digests)])
        return Batch("\n\n".join(["## Sessions", *digests]), len(digests), effect_of)

    def set_aside(self, work: Work, revision: Revision) -> None:
        revision.state.sessions.count_failure(work.session.transcript)

    def _awaits_wording(self, work: Work) -> bool:
        session = work.session
        is_over = self.is_urgent or session.is_over or minutes_since(session.ended) > _QUIET_MINUTES
        return is_over and session.worded != work.mark and session.failures < MOST_FAILURES


def _digest(number: int, work: Work, tokens: int) -> str:
    """Return a session's talk and facts. It holds no tool output."""
    facts = {
        "Edited": work.files,
        "Committed": work.commits,
        "Last test run": [work.test_result] if work.last_test else [],
        "Last actions": [_action(call) for call in work.calls[-_LAST_ACTIONS:]],
    }
    lines = (f"{name}: {'; '.join(items[:_MOST_LISTED])}" for name, items in facts.items() if items)
    listed = "\n".join(fit_tokens(line, tokens // 7) for line in lines)
    ending = fit_tokens(" ".join(work.last_reply.split()), tokens // 4)
    room = tokens - count_tokens(listed + ending) - 30
    talk = fit_tokens("\n".join(map(turn_line, exchanges(work.turns, room))), room)
    heading = f"### [{number}] {work.session.ended[:10]}, branch {work.session.branch or 'unknown'}"
    return "\n".join(filter(None, [heading, talk, f"Last reply: {ending}", listed]))


def _action(call: ToolCall) -> str:
    done = f"edited {call.subject[-80:]}" if call.kind == "edit" else shorten(call.subject, 110)
    return done if call.error is None else f"{done} (failed)"


def _effect_of(works: list[Work], reply: ReflectReply) -> Effect:
    worded = {entry.id: entry for entry in reply.sessions}

    def apply(revision: Revision) -> None:
        for number, work in enumerate(works, 1):
            revision.state.sessions.mark_worded(work.session.transcript, work.mark)
            if entry := worded.get(number):
                revision.attempt(write_reflection, revision, work, _sections(entry))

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
