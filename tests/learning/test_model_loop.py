"""The loop that every job of a model's goes through, tried with a job that only lists numbers."""

from contextlib import suppress

import msgspec
import pytest

from tiers.learning import loop
from tiers.learning.replies import BadReply
from tiers.learning.thinkers.model import BriefFailed, TimedOut


class Empty(msgspec.Struct):
    pass


class Numbers(loop.Job):
    items_name = "numbers"
    instructions = "prompts/lessons.md"
    reply_type = Empty

    def __init__(self, workspace, bad=(), failure=BadReply):
        super().__init__(workspace)
        self.bad, self.failure = set(bad), failure
        self.asked, self.done, self.aside = [], [], []

    def waiting(self):
        return list(range(8))

    def is_due(self, items):
        return True

    def batch(self, items, room):
        def effect_of(reply):
            self.asked.append(len(items))
            if self.bad & set(items):
                raise self.failure("It failed.")
            return lambda revision: self.done.extend(items)

        return loop.Batch(str(items), len(items), effect_of)

    def set_aside(self, item, revision):
        self.aside.append(item)

    def run(self, is_urgent=True):
        self.is_urgent = is_urgent
        for effect in loop.work_through(self):
            effect(None)
        return self


@pytest.fixture
def workspace(shop, monkeypatch):
    shop.configure(daily_calls=20)
    monkeypatch.setattr(loop, "model_thinker", lambda name: lambda *_: {})
    with shop.open() as opened:
        yield opened


@pytest.mark.parametrize(
    ("bad", "done", "aside", "calls"),
    [
        (set(), list(range(8)), [], 1),
        ({5}, [0, 1, 2, 3, 4, 6, 7], [5], 7),
        (set(range(8)), [], [0, 1], 5),
    ],
)
def test_halving_finds_the_item_at_fault_and_stops_if_all_fail(workspace, bad, done, aside, calls):
    job = Numbers(workspace, bad)
    try:
        job.run()
    except BriefFailed:
        assert bad
    assert (job.done, job.aside, workspace.state.calls.totals(1).calls) == (done, aside, calls)


def test_a_timeout_halves_the_next_runs_batches_which_then_grow_again(workspace):
    with pytest.raises(TimedOut):
        Numbers(workspace, {0}, TimedOut).run()
    assert Numbers(workspace).run().asked == [4, 4]
    assert Numbers(workspace).run().asked == [6, 2]


def test_only_the_background_waits_after_a_failure(workspace):
    with suppress(BriefFailed):
        Numbers(workspace, {7}).run()
    assert not Numbers(workspace).run(is_urgent=False).asked
    assert Numbers(workspace).run().asked


def test_half_of_a_days_calls_are_left_for_the_conversation(workspace):
    assert sum(len(Numbers(workspace).run().asked) for _ in range(12)) == 10
