"""The state of the memory, in a few numbers."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from tiers.notes.kinds import Tier, Verb
from tiers.project import inbox
from tiers.project.activity import BRIEFED, RECALLED, current_error, start_of_last, uses_since
from tiers.review.lint import found_by_model
from tiers.review.optimize import proposals
from tiers.review.unmerged import on_other_branches
from tiers.setup.wiring import Wiring, failed_runs, wiring_of
from tiers.state.calls import CallTotals
from tiers.state.outcomes import outcomes_in
from tiers.system.clock import time_at
from tiers.views.fit import fit_of
from tiers.views.guards import GuardRecord, Repeated, guard_records, repeated_rules
from tiers.workspace import Workspace

_LEARNING: tuple[Verb, ...] = ("learned", "promoted", "recorded")


@dataclass(frozen=True)
class Week:
    """`learned` counts the new notes and lessons that are still kept.

    `briefed` counts the agents that began with knowledge, `recalled` the notes and lessons given
    to one later, and `stopped` the calls that guards stopped.
    """

    learned: int
    briefed: int
    recalled: int
    stopped: int


@dataclass(frozen=True)
class Helpful:
    id: str
    title: str
    helped: int


@dataclass(frozen=True)
class LeftOut:
    """A note for which the main agent's budget has no room, or not enough."""

    id: str
    title: str


@dataclass(frozen=True)
class Status:
    """`knowledge` and `lessons` are counts by scope, and `spend` covers 30 days.

    `token_share` is what learning has used for each token of the sessions, if hosts report those.
    """

    store: str
    hooks: list[Wiring]
    week: Week
    sessions: int
    transcripts: int
    messages: int
    knowledge: dict[str, int]
    lessons: dict[str, int]
    decisions: int
    contradictions: int
    on_other_branches: list[str]
    candidates: int
    records: int
    budget: int
    budget_used: int
    left_out: list[LeftOut]
    proposals: int
    questions: int
    warnings: int
    lessons_shown: int
    lessons_helped: int
    most_helpful: list[Helpful]
    guards: list[GuardRecord]
    repeated: list[Repeated]
    thinker: str
    spend: CallTotals
    token_share: float | None
    thinker_error: str
    messages_waiting: int
    messages_passed_over: int


def status_of(workspace: Workspace) -> Status:
    state, notes, counted = workspace.state, workspace.notes(), workspace.tallies()
    waiting = Counter(one.is_question for one in proposals(workspace) if not one.is_guess)
    helpful = [Helpful(n.id, n.title, counted[n.id].helped) for n in notes if counted[n.id].helped]

    def by_scope(tier: Tier) -> dict[str, int]:
        found = Counter(note.scope for note in notes if note.tier == tier)
        return {scope: found[scope] for scope in ("shared", "local", "user")}

    fit = fit_of(workspace)
    error, unread, passed_over = "", 0, 0
    if workspace.settings.thinker != "rules":
        error = current_error(workspace.project, "thinker")
        unread, passed_over = state.messages.count_for_model(), state.messages.count_passed_over()
    used = state.calls.tokens_after(state.meta.number("calls_before_sessions"))
    return Status(
        store=workspace.project.store,
        hooks=wiring_of(workspace) + failed_runs(workspace.project),
        week=week_of(workspace),
        sessions=len(state.sessions.latest()),
        transcripts=state.cursors.count(),
        messages=state.messages.count(),
        knowledge=by_scope("semantic"),
        lessons=by_scope("reflexion"),
        decisions=sum(note.is_decision and note.tier == "semantic" for note in notes),
        contradictions=len(list(found_by_model(workspace))),
        on_other_branches=on_other_branches(workspace),
        candidates=sum(note.status == "candidate" for note in notes),
        records=sum(note.status == "record" for note in notes),
        budget=workspace.settings.budget,
        budget_used=fit.used,
        left_out=[LeftOut(n.id, n.text) for n in notes if n.id in fit.left_out],
        proposals=waiting[False],
        questions=waiting[True],
        warnings=len(workspace.warnings()),
        lessons_shown=sum(tally.shown for tally in counted.values()),
        lessons_helped=sum(tally.helped for tally in counted.values()),
        most_helpful=sorted(helpful, key=lambda lesson: -lesson.helped)[:3],
        guards=guard_records(workspace),
        repeated=repeated_rules(workspace),
        thinker=workspace.settings.thinker,
        spend=state.calls.totals(30),
        token_share=used / read if (read := state.sessions.tokens()) else None,
        thinker_error=error,
        messages_waiting=unread,
        messages_passed_over=passed_over,
    )


def week_of(workspace: Workspace) -> Week:
    project, state, start = workspace.project, workspace.state, start_of_last(7)
    new = state.changes.memories_since(time_at(start), _LEARNING)
    tallies = state.outcomes.tallies(outcomes_in(inbox.read_all(project)), since=start).values()
    return Week(
        learned=sum(note.id in new for note in workspace.notes("semantic", "reflexion")),
        briefed=uses_since(project, BRIEFED, start),
        recalled=uses_since(project, RECALLED, start) + sum(tally.shown for tally in tallies),
        stopped=sum(tally.stopped for tally in tallies),
    )
