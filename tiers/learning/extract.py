"""From waiting turns to operations, by word rules or by a model."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from tiers.learning.apply import Extraction
from tiers.learning.brief import Brief, knowledge_brief, lone_brief
from tiers.learning.halving import in_batches
from tiers.learning.meter import is_backing_off, metered
from tiers.learning.replies import ExtractionReply, schema_of
from tiers.learning.repository import Repository
from tiers.learning.thinkers import rules
from tiers.learning.thinkers.model import (
    Request,
    ThinkerFailed,
    TimedOut,
    model_thinker,
    prompt_tokens,
)
from tiers.learning.verify import verify
from tiers.semantic.operation import STATED
from tiers.state.messages import (
    MOST_FAILURES,
    Turn,
)
from tiers.state.summaries import PROJECT
from tiers.system.templates import render
from tiers.text.width import count_tokens
from tiers.workspace import Workspace

SCHEMA = schema_of(ExtractionReply)
_LONGEST_WAIT = timedelta(minutes=15)
_LEAST_ROOM = 500
# More turns than this in one brief and a small model starts to overlook some.
_MOST_TURNS = 200


def extract_by_rules(workspace: Workspace) -> Extraction:
    found = Extraction(by_model=False)
    for turn in workspace.state.messages.unlearned():
        found.operations += rules.operations_for(turn)
        found.turns.append(turn.key)
    return found


def room_for_brief(workspace: Workspace, instructions: str, schema: dict[str, Any]) -> int:
    """The tokens that the instructions and the schema leave of a request."""
    room = prompt_tokens(workspace.settings) - count_tokens(instructions + json.dumps(schema))
    if room < _LEAST_ROOM:
        raise ThinkerFailed("window_tokens leaves no room for a brief; make it at least 4096.")
    return room


class Backlog:
    """The turns that no model has read, packed into as few briefs as will hold them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repository = Repository(workspace)
        self._instructions = render("prompts/extract.md")
        self.turns = workspace.state.messages.for_model(failures=0)
        self._failed = {
            turn: failures
            for failures in range(1, MOST_FAILURES)
            for turn in workspace.state.messages.for_model(failures)
        }

    def is_due(self) -> bool:
        """Whether there is enough to be worth a call in the background."""
        if is_backing_off(self._workspace.state):
            return False
        if self._failed or len(self.turns) >= self._workspace.settings.batch_turns:
            return True
        for turn in self.turns:
            if datetime.now(UTC) - datetime.fromisoformat(turn.at) > _LONGEST_WAIT:
                return True
            if any(o.origin == STATED or o.op != "ADD" for o in rules.operations_for(turn)):
                return True
        return False

    def estimate(self) -> tuple[int, int]:
        """The calls and the input tokens that reading would take, if it learned nothing."""
        calls, tokens, waiting = 0, 0, self.turns
        while waiting:
            brief = self._brief(waiting)
            calls += 1
            tokens += count_tokens(self._instructions + brief.text)
            waiting = waiting[len(brief.new) :]
        return calls, tokens

    def read(self) -> Iterator[Extraction]:
        """Yield each call's operations, to be applied before the next brief is written."""
        yield from in_batches(self.turns, self._prepare, self._set_aside)
        for turn in self._failed:
            yield from in_batches([turn], self._prepare, self._set_aside)

    def _prepare(self, turns: list[Turn]) -> tuple[int, Callable[[], Extraction]]:
        brief = self._brief(turns)
        return len(brief.new), partial(self._ask, brief)

    def _brief(self, turns: list[Turn]) -> Brief:
        workspace = self._workspace
        room = room_for_brief(workspace, self._instructions, SCHEMA)
        if self._failed.get(turns[0]) == MOST_FAILURES - 1:
            return lone_brief(turns[0], room)
        summary = workspace.state.summaries.get(PROJECT)
        return knowledge_brief(
            workspace, turns[: self._most_turns()], room, summary, self._repository
        )

    def _most_turns(self) -> int:
        return min(_MOST_TURNS, self._workspace.state.meta.number("brief_turns") or _MOST_TURNS)

    def _ask(self, brief: Brief) -> Extraction:
        workspace, state = self._workspace, self._workspace.state
        request = Request(self._instructions, brief.text, SCHEMA)
        try:
            with metered(workspace) as usage:
                answer = model_thinker(workspace.settings.thinker)(
                    workspace.settings, request, usage
                )
                reply = verify(workspace, answer, brief)
        except TimedOut:
            # Halving at once could hold the worker for many timeouts, so the next run does it.
            state.meta.set("brief_turns", max(1, len(brief.new) // 2))
            raise
        if len(brief.new) == self._most_turns():
            state.meta.set("brief_turns", len(brief.new) * 5 // 4 + 1)
        if reply.summary:
            state.summaries.save(PROJECT, reply.summary)
            state.summaries.save(brief.new[-1].transcript, reply.summary)
        keys = [turn.key for turn in brief.new]
        return Extraction(True, reply.operations, keys, brief.memories, reply.tidying)

    def _set_aside(self, turn: Turn) -> Extraction:
        """A turn that fails by itself waits for a later run, and in the end goes to the rules."""
        if self._workspace.state.messages.count_failure(turn) < MOST_FAILURES:
            return Extraction(by_model=False)
        return Extraction(False, rules.operations_for(turn), [turn.key])
