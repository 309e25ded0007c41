"""Having a model turn the conversation into operations on knowledge."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from functools import partial

from tiers.learning.apply import Extraction, apply_extraction
from tiers.learning.brief import Brief, knowledge_brief, lone_brief
from tiers.learning.loop import Batch, Effect, Job
from tiers.learning.replies import ExtractionReply
from tiers.learning.settle import drop_unconfirmed_candidates
from tiers.learning.thinkers import rules
from tiers.learning.verify import Repository, verify
from tiers.revision import Revision
from tiers.semantic.operation import STATED
from tiers.state.messages import MOST_FAILURES, Turn
from tiers.state.summaries import PROJECT
from tiers.workspace import Workspace

_LONGEST_WAIT = timedelta(minutes=15)
# More turns than this in one brief and a small model starts to overlook some.
_MOST_TURNS = 200


class ExtractKnowledge(Job[Turn, ExtractionReply]):
    items_name = "turns"
    instructions = "prompts/extract.md"
    reply_type = ExtractionReply
    may_use_every_call = True

    def __init__(self, workspace: Workspace, is_urgent: bool = True) -> None:
        super().__init__(workspace, is_urgent)
        self._repository = Repository(workspace)
        self._failed = {
            turn: failures
            for failures in range(1, MOST_FAILURES)
            for turn in workspace.state.messages.for_model(failures)
        }

    def waiting(self) -> list[Turn]:
        return [*self.workspace.state.messages.for_model(failures=0), *self._failed]

    def is_due(self, turns: list[Turn]) -> bool:
        if self._failed or len(turns) >= self.workspace.settings.batch_turns:
            return True
        # No more will come from a session that is over, and nothing may wake the worker again.
        sessions = map(self.workspace.state.sessions.get, {turn.transcript for turn in turns})
        if any(session and session.is_over for session in sessions):
            return True
        for turn in turns:
            if datetime.now(UTC) - datetime.fromisoformat(turn.at) > _LONGEST_WAIT:
                return True
            if any(o.origin == STATED or o.op != "ADD" for o in rules.operations_for(turn)):
                return True
        return False

    def most_items(self) -> int:
        return _MOST_TURNS

    def batch(self, turns: list[Turn], room: int) -> Batch[ExtractionReply]:
        if self._failed.get(turns[0]) == MOST_FAILURES - 1:
            brief = lone_brief(turns[0], room)
        else:
            # A turn that has failed goes by itself, so that it holds up no other.
            together = [turn for turn in turns if turn not in self._failed] or turns[:1]
            summary = self.workspace.state.summaries.get(PROJECT)
            folders = self._repository.listing()
            brief = knowledge_brief(self.workspace, together, room, summary, folders)
        return Batch(brief.text, len(brief.new), partial(self._effect_of, brief))

    def set_aside(self, turn: Turn, revision: Revision) -> None:
        """A turn that fails by itself waits for a later run, and in the end goes to the rules."""
        if revision.state.messages.count_failure(turn) >= MOST_FAILURES:
            apply_extraction(revision, Extraction(False, rules.operations_for(turn), [turn.key]))

    def _effect_of(self, brief: Brief, reply: ExtractionReply) -> Effect:
        found = Extraction(
            by_model=True,
            operations=verify(self.workspace, reply, brief),
            turns=[turn.key for turn in brief.new],
            shown=brief.memories,
            tidying=reply.tidying,
        )

        def apply(revision: Revision) -> None:
            state = revision.state
            if reply.summary:
                state.summaries.save(PROJECT, reply.summary)
            apply_extraction(revision, found)
            state.messages.mark_choices(brief.shown.keys() & set(reply.choices), True)
            if not state.messages.count_for_model():
                drop_unconfirmed_candidates(revision)

        return apply
