"""The one loop that gets a job's items past a model: in batches, metered, and despite failures."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Generic, TypeVar

from tiers.learning.replies import read_reply, schema_of
from tiers.learning.thinkers.model import (
    BriefFailed,
    Request,
    ThinkerFailed,
    TimedOut,
    Usage,
    model_thinker,
    prompt_tokens,
)
from tiers.project.activity import report_health
from tiers.redaction.redact import redact
from tiers.revision import Revision
from tiers.state.database import State
from tiers.system.errors import TiersError
from tiers.system.templates import render
from tiers.text.width import count_tokens
from tiers.workspace import Workspace

Item = TypeVar("Item")
Reply = TypeVar("Reply")

# A part of a change. It runs under the journal's lock, so it must not wait for a model.
Effect = Callable[[Revision], object]

_LEAST_ROOM = 500
# This many single items failing in a row means that the fault is the thinker's, not theirs.
_MOST_LONE_FAILURES = 2
_MOST_DOUBLINGS = 6


@dataclass(frozen=True)
class Batch(Generic[Reply]):
    """One call's worth of a job: a brief for the first `size` items, and what a reply leads to.

    `effect_of` writes nothing itself, and raises `BadReply` to reject a reply whole.
    """

    brief: str
    size: int
    effect_of: Callable[[Reply], Effect]


class Job(ABC, Generic[Item, Reply]):
    """A kind of work for a model. `jobs.JOBS` lists them, and each run makes a new instance."""

    # What the items are called, in the plural. It is part of a key in `state.db`.
    items_name: str
    # The template that holds the model's instructions.
    instructions: str
    # A msgspec struct, from which the schema is made.
    reply_type: type[Reply]
    reply_tokens_each = 150
    # Other jobs stop at half of a day's calls, so that the conversation is always read.
    may_use_every_call = False

    def __init__(self, workspace: Workspace, is_urgent: bool = True) -> None:
        self.workspace = workspace
        # Someone is waiting, so nothing is put off to save a call.
        self.is_urgent = is_urgent

    @abstractmethod
    def waiting(self) -> list[Item]:
        """Return the items that need the model, in the order in which it should see them."""

    @abstractmethod
    def is_due(self, items: list[Item]) -> bool:
        """Whether there is enough to be worth a call in the background."""

    @abstractmethod
    def batch(self, items: list[Item], room: int) -> Batch[Reply]:
        """Return a batch of as many of the first items as fit in `room` tokens, one at least."""

    @abstractmethod
    def set_aside(self, item: Item, revision: Revision) -> None:
        """Record that the model failed on an item by itself, so that it does not wait for ever."""

    def most_items(self) -> int:
        """The most that one call may be asked about. A quarter of the window is for the reply."""
        return max(1, self.workspace.settings.window_tokens // 4 // self.reply_tokens_each)


def work_through(job: Job[Item, Reply]) -> Iterator[Effect]:
    """Yield each call's effect, which is to be applied before the next brief is written.

    A batch that fails is halved, down to the item at fault. That is set aside, and its failure is
    raised at the end.
    """
    if not job.is_urgent and _is_backing_off(job.workspace.state):
        return
    waiting = job.waiting()
    if not job.is_urgent and not job.is_due(waiting):
        return
    parts, lone_failures = [waiting], 0
    failure: BriefFailed | None = None
    while parts and lone_failures < _MOST_LONE_FAILURES and _may_call(job):
        if not (items := parts.pop()):
            continue
        batch = _first_batch(job, items)
        size = batch.size
        parts.append(items[size:])
        try:
            effect = _ask(job, batch)
            lone_failures = 0
        except BriefFailed as error:
            if size > 1:
                parts += [items[size // 2 : size], items[: size // 2]]
                continue
            effect, failure = partial(job.set_aside, items[0]), error
            lone_failures += 1
        yield effect
    if failure:
        raise failure


def estimate(job: Job[Item, Reply]) -> tuple[int, int]:
    """The calls and the input tokens that a job would take, if it learned nothing on the way."""
    calls, tokens, waiting = 0, 0, job.waiting()
    while waiting:
        batch = _first_batch(job, waiting)
        calls += 1
        tokens += _fixed_tokens(job) + count_tokens(batch.brief)
        waiting = waiting[batch.size :]
    return calls, tokens


def limit_key(items_name: str) -> str:
    """The key in `meta` of how many such items the model can manage within `model_timeout`."""
    return f"brief_{items_name}"


def _fixed_tokens(job: Job[Item, Reply]) -> int:
    return count_tokens(render(job.instructions) + json.dumps(schema_of(job.reply_type)))


def _first_batch(job: Job[Item, Reply], items: list[Item]) -> Batch[Reply]:
    room = prompt_tokens(job.workspace.settings) - _fixed_tokens(job)
    if room < _LEAST_ROOM:
        raise ThinkerFailed("window_tokens leaves no room for a brief; make it at least 4096.")
    return job.batch(items[: _limit(job)], room)


def _limit(job: Job[Item, Reply]) -> int:
    most = job.most_items()
    return min(most, job.workspace.state.meta.number(limit_key(job.items_name)) or most)


def _ask(job: Job[Item, Reply], batch: Batch[Reply]) -> Effect:
    settings, meta = job.workspace.settings, job.workspace.state.meta
    request = Request(render(job.instructions), batch.brief, schema_of(job.reply_type))
    try:
        with _metered(job.workspace) as usage:
            answer = model_thinker(settings.thinker)(settings, request, usage)
            effect = batch.effect_of(read_reply(answer, job.reply_type))
    except TimedOut:
        # Halving at once could hold the worker for many timeouts, so the next run does it.
        meta.set(limit_key(job.items_name), max(1, batch.size // 2))
        raise
    if batch.size == _limit(job) < job.most_items():
        meta.set(limit_key(job.items_name), batch.size * 5 // 4 + 1)
    return effect


def _may_call(job: Job[Item, Reply]) -> bool:
    made = job.workspace.state.calls.totals(1).calls
    return job.may_use_every_call or made < job.workspace.settings.daily_calls / 2


def _is_backing_off(state: State) -> bool:
    """After each failure in a row, the worker waits twice as long, up to about an hour."""
    failures = state.calls.failures_in_a_row()
    if not failures:
        return False
    waited = datetime.now(UTC) - datetime.fromisoformat(failures[0])
    return waited < timedelta(minutes=2 ** min(len(failures), _MOST_DOUBLINGS))


@contextmanager
def _metered(workspace: Workspace) -> Iterator[Usage]:
    """One call. It is counted before it is made, so that a crash cannot hide it from the cap."""
    state, settings = workspace.state, workspace.settings
    if state.calls.totals(1).calls >= settings.daily_calls:
        raise ThinkerFailed(
            f"The cap of {settings.daily_calls} model calls a day is reached; turns wait for "
            "tomorrow, or raise daily_calls."
        )
    call = state.calls.begin(settings.thinker)
    usage, problem = Usage(), "interrupted"
    try:
        yield usage
        problem = ""
    except TiersError as error:
        problem = redact(str(error))
        raise type(error)(problem) from None
    finally:
        state.calls.end(call, usage.input_tokens, usage.output_tokens, usage.dollars, problem)
        report_health(workspace.project, "thinker", problem)
