"""One run of learning: think, run the steps that are due, and make one change."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from tiers.guards.lessons import update_guards
from tiers.learning.apply import Extraction, apply_extraction, extract_by_rules, requests_in
from tiers.learning.loop import Effect, work_through
from tiers.learning.thinkers.model import ThinkerFailed
from tiers.project.activity import report_health
from tiers.reflexion.record import learn_fixes
from tiers.revision import Revision, revising
from tiers.semantic import evolve
from tiers.semantic.rewind import take_back_rewound
from tiers.session.expiry import expire_copy
from tiers.state.changes import BOOKKEEPING, Step
from tiers.state.journal import mark_rankings_changed
from tiers.transient.prune import prune
from tiers.transient.reflection import close_continued, due_for_facts, write_reflection
from tiers.workspace import Workspace

# A backlog is learned in parts, between which a waiting command can take the journal's lock.
_OPERATIONS_AT_ONCE, _TURN_FOR_OTHERS = 1000, 0.03

# Told how many of how many messages a model has read.
Advance = Callable[[int, int], None]


@dataclass
class Learned:
    """`change` is the id that `undo` takes, and `failure` why a thinker left turns waiting."""

    change: int | None = None
    steps: list[Step] = field(default_factory=list)
    turns: int = 0
    failure: str = ""


class Run:
    """Learning in several steps, so that no model is waited for under the journal's lock.

    The steps are folded into one change, which one `undo` reverts.
    """

    def __init__(self, workspace: Workspace, actor: str, dry_run: bool = False) -> None:
        self.learned = Learned()
        self._workspace = workspace
        self._actor = actor
        self._dry_run = dry_run

    def think(self, is_urgent: bool, offline: bool, advance: Advance | None = None) -> Extraction:
        """Have the thinker read what waits. Returns what is left for `finish` to apply."""
        if offline or self._workspace.settings.thinker == "rules":
            return extract_by_rules(self._workspace)
        try:
            self._run_jobs(is_urgent, advance)
        except ThinkerFailed as error:
            self.learned.failure = str(error)
            report_health(self._workspace.project, "thinker", str(error))
            # The rest waits for the model, but what the user asked to have remembered does not.
            state = self._workspace.state
            return Extraction(
                False, requests_in(state, [t.key for t in state.messages.unlearned()])
            )
        return Extraction(by_model=True)

    def finish(self, found: Extraction, last: Effect | None = None) -> Learned:
        """Apply what was extracted and mined. `last` adds to the same change."""
        if not self._dry_run:
            *earlier, found = found.in_parts(_OPERATIONS_AT_ONCE)
            for part in earlier:
                self._change(partial(self._apply, part))
                time.sleep(_TURN_FOR_OTHERS)
        effects: list[Effect] = [partial(self._apply, found), learn_fixes, update_guards]
        if last:
            effects.append(last)
        self._change(*effects)
        expire_copy(self._workspace.state, self._workspace.settings)
        return self.learned

    def _run_jobs(self, is_urgent: bool, advance: Advance | None) -> None:
        # With no model, no run needs the jobs, and they are a fifth of its imports.
        from tiers.learning.jobs import JOBS

        workspace, messages = self._workspace, self._workspace.state.messages
        waiting = messages.count_for_model()
        if advance:
            advance(0, waiting)
        for job in JOBS:
            for effect in work_through(job(workspace, is_urgent)):
                self._change(effect, self._catch_up)
                mark_rankings_changed(workspace.project)
                self.learned.turns = max(0, waiting - messages.count_for_model())
                if advance:
                    advance(self.learned.turns, waiting)

    def _apply(self, found: Extraction, revision: Revision) -> None:
        apply_extraction(revision, found)
        self.learned.turns += len(found.turns)
        self._catch_up(revision)

    def _catch_up(self, revision: Revision) -> None:
        take_back_rewound(revision)
        self._has_decayed = bool(run_due(revision))

    def _change(self, *effects: Effect) -> None:
        workspace, learned = self._workspace, self.learned
        self._has_decayed = False
        with revising(workspace, self._actor, self._dry_run) as revision:
            for effect in effects:
                effect(revision)
        if self._has_decayed:
            mark_rankings_changed(workspace.project)
        learned.steps += revision.change.steps
        if revision.change.steps and not self._dry_run:
            if learned.change:
                workspace.state.changes.fold(learned.change, revision.change.id)
            learned.change = revision.change.id


def record_sessions(workspace: Workspace) -> None:
    """Bring the facts in reflections up to date. It is not a change to memory, for `undo`."""
    grown = [session for session in workspace.state.sessions.latest() if not session.is_reflected]
    if not grown:
        return
    works = due_for_facts(workspace)
    with revising(workspace, BOOKKEEPING) as revision:
        for work in works:
            revision.attempt(write_reflection, revision, work, {})
        close_continued(revision)
        for session in grown:
            revision.state.sessions.mark_reflected(session.transcript)
    workspace.state.changes.drop_bookkeeping()


def run_due(revision: Revision) -> list[str]:
    """Run the steps that are due every so many human turns, in order.

    A step's count moves with its results, so a failure is retried.
    """
    state, settings = revision.state, revision.settings
    steps: dict[str, tuple[int, Callable[[Revision, int], None]]] = {
        "decay": (settings.decay_turns, evolve.decay),
        "consolidate": (settings.consolidate_turns, _consolidate_and_promote),
        "prune": (settings.prune_turns, _prune),
    }
    ran = []
    for name, (every, step) in steps.items():
        last = state.meta.number(f"turns:{name}")
        if every:
            periods = (state.meta.number("turns") - last) // every
        else:
            periods = 0
        if periods and revision.attempt(step, revision, periods):
            state.meta.set(f"turns:{name}", last + periods * every)
            ran.append(name)
    return ran


def _consolidate_and_promote(revision: Revision, _: int) -> None:
    evolve.consolidate(revision)
    evolve.promote(revision)


def _prune(revision: Revision, _: int) -> None:
    from tiers.review.optimize import cited_records

    prune(revision, cited_records(revision.workspace))
