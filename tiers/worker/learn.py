"""One run of learning: read what is new, think, and make one change."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from tiers.guards.lessons import update_guards
from tiers.index.vectors import drop_expired_vectors
from tiers.learning.annotate import Unreviewed
from tiers.learning.apply import Extraction, apply_extraction, requests_in
from tiers.learning.extract import Backlog, extract_by_rules
from tiers.learning.judge_lessons import judge_lessons
from tiers.learning.settle import apply_verdicts, drop_unconfirmed_candidates
from tiers.learning.thinkers.model import ThinkerFailed
from tiers.project.health import report_health
from tiers.reflexion.mine import Miner
from tiers.reflexion.record import learn_fixes
from tiers.revision import Revision, revising
from tiers.semantic.rewind import take_back_rewound
from tiers.session.expiry import expire_copy
from tiers.session.ingest import ingest
from tiers.state.changes import Step
from tiers.state.journal import mark_rankings_changed
from tiers.worker.cadence import run_due
from tiers.workspace import Workspace

# A backlog is learned in parts, between which a waiting command can take the journal's lock.
_OPERATIONS_AT_ONCE, _TURN_FOR_OTHERS = 1000, 0.03

Action = Callable[[Revision], object]
# Told how many of how many messages a model has read.
Advance = Callable[[int, int], None]


@dataclass
class Learned:
    """`change` is the id that `undo` takes, and `failure` why a thinker left turns waiting."""

    change: int | None = None
    steps: list[Step] = field(default_factory=list)
    turns: int = 0
    failure: str = ""


def read(workspace: Workspace, transcripts: Iterable[str]) -> None:
    for path in transcripts:
        ingest(workspace, path, Miner)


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
            self._read_backlog(is_urgent, advance)
            judge_lessons(self._workspace, is_urgent)
            self._review_notes(is_urgent)
        except ThinkerFailed as error:
            self.learned.failure = str(error)
            report_health(self._workspace.project, "thinker", str(error))
            # The rest waits for the model, but what the user asked to have remembered does not.
            state = self._workspace.state
            return Extraction(
                False, requests_in(state, [t.key for t in state.messages.unlearned()])
            )
        return Extraction(by_model=True)

    def finish(self, found: Extraction, last: Action | None = None) -> Learned:
        """Apply what was extracted and mined. `last` adds to the same change."""
        if not self._dry_run:
            *earlier, found = found.in_parts(_OPERATIONS_AT_ONCE)
            for part in earlier:
                self._change(partial(self._apply, part))
                time.sleep(_TURN_FOR_OTHERS)
        actions: list[Action] = [partial(self._apply, found), learn_fixes, update_guards]
        if last:
            actions.append(last)
        self._change(*actions)
        expire_copy(self._workspace.state, self._workspace.settings)
        if not self._workspace.is_rehearsal:
            drop_expired_vectors(self._workspace.project, self._workspace.state)
        return self.learned

    def _read_backlog(self, is_urgent: bool, advance: Advance | None) -> None:
        backlog = Backlog(self._workspace)
        if not is_urgent and not backlog.is_due():
            return
        if advance:
            advance(0, len(backlog.turns))
        for found in backlog.read():
            self._change(partial(self._apply, found))
            if advance:
                advance(self.learned.turns, len(backlog.turns))
        if backlog.turns:
            self._change(drop_unconfirmed_candidates)

    def _review_notes(self, is_urgent: bool) -> None:
        unreviewed = Unreviewed(self._workspace)
        if is_urgent or unreviewed.is_due():
            for verdicts in unreviewed.review():
                self._change(partial(apply_verdicts, verdicts=verdicts))
                mark_rankings_changed(self._workspace.project)

    def _apply(self, found: Extraction, revision: Revision) -> None:
        apply_extraction(revision, found)
        take_back_rewound(revision)
        self.learned.turns += len(found.turns)
        self._has_decayed = bool(run_due(revision))

    def _change(self, *actions: Action) -> None:
        workspace, learned = self._workspace, self.learned
        self._has_decayed = False
        with revising(workspace, self._actor, self._dry_run) as revision:
            for action in actions:
                action(revision)
        if self._has_decayed:
            mark_rankings_changed(workspace.project)
        learned.steps += revision.change.steps
        if revision.change.steps and not self._dry_run:
            if learned.change:
                workspace.state.changes.fold(learned.change, revision.change.id)
            learned.change = revision.change.id
