"""The part of `init` that offers a model, reads the project's past and shows what was learned."""

from __future__ import annotations

from dataclasses import replace
from math import ceil

import click

from tiers.guards.lessons import lacking_fix
from tiers.learning.jobs import estimate_backlog
from tiers.learning.jobs.commits import MOST_COMMITS
from tiers.learning.thinkers import claude, codex
from tiers.learning.thinkers.model import SIZES, ThinkerFailed
from tiers.project.paths import Project
from tiers.project.settings import Settings
from tiers.views.why import most_repeated
from tiers.worker.learn import Learned
from tiers.worker.run import read_past, upkeep
from tiers.worker.thinker_choice import MODEL_HINT, choose_thinker, was_offered
from tiers.workspace import Workspace, opened

from .output import counted, dim, fitted, model_progress, progress, say, styled

_MOST_SHOWN = 15


def learn_the_past(
    project: Project, thinker: str | None, model: str | None, may_ask: bool
) -> Learned:
    """Read past sessions. Setting up spends nothing unless a person is there to see it."""
    with opened(project) as workspace:
        read_past(workspace, progress)
        settings, account = workspace.settings, ""
        is_offer = (
            may_ask and not thinker and settings.thinker == "rules" and not was_offered(workspace)
        )
        wanted = "claude" if is_offer else thinker or "rules"
        try:
            if wanted != "rules":
                account, model, is_taken = _offer(workspace, wanted, model, is_offer)
                thinker = wanted if is_taken else "rules"
        except ThinkerFailed as error:
            say(f"The {wanted} thinker cannot run yet. {error}")
            if thinker and model is None and settings.thinker != wanted:
                model = _unless_set(settings, SIZES.get(wanted, ("",))[0])
        choose_thinker(workspace, thinker, account, model)
    with model_progress() as advance:
        learned = upkeep(project, offline=not may_ask, advance=advance)
    if not learned.failure:
        return learned
    say(f"The model stopped: {learned.failure}")
    say("The word rules read the rest for now; `tiers upkeep` has the model try again.")
    rest = upkeep(project, offline=True)
    return replace(rest, steps=learned.steps + rest.steps, turns=learned.turns + rest.turns)


def what_was_learned(project: Project, learned: Learned) -> tuple[list[str], list[str]]:
    """Return lines that list it, what was said most often first, and remarks on them."""
    with opened(project) as workspace:
        ranked = most_repeated(workspace, {step.memory for step in learned.steps})
        has_model = workspace.settings.thinker != "rules"
        inherited = _inherited(workspace)
        is_unread = has_model and workspace.state.messages.count_for_model()
    knowledge = [(n, times) for n, times in ranked if n.tier == "semantic" and not n.is_decision]
    lines = [styled("Every agent now starts with:", bold=True)] if knowledge else []
    for note, sessions in knowledge[:_MOST_SHOWN]:
        times = styled(f"said in {counted(sessions, 'session'):11}", fg="green")
        lines.append(f"  {dim(note.id)}  {times}  {fitted(note.text, 33)}")
    if len(knowledge) > _MOST_SHOWN:
        lines.append(dim(f"  and {len(knowledge) - _MOST_SHOWN} more; see `tiers list`"))
    if decisions := sum(note.is_decision for note, _ in ranked):
        lines.append(f"{counted(decisions, 'decision')} will come with the code; see `tiers list`.")
    if fixes := sum(note.tier == "reflexion" and not lacking_fix(note) for note, _ in ranked):
        lines.append(f"It also has the fix for {counted(fixes, 'error')}; see `tiers list`.")
    if guarded := [note for note, _ in ranked if note.guard]:
        lines.append(styled("Agents are stopped, and may try again, before:", bold=True))
        lines += [f"  {dim(note.id)}  {fitted(str(note.guard), 13)}" for note in guarded]
    remarks = [] if has_model else [MODEL_HINT]
    if is_unread:
        remarks.append(
            "The model reads your past when a session next starts; `tiers upkeep` does it now."
        )
    if ranked and learned.change:
        undo = f"Drop one with `tiers forget ID`, or all with `tiers undo {learned.change}`."
        remarks = [undo, *remarks]
    return [*inherited, *lines], remarks


def _inherited(workspace: Workspace) -> list[str]:
    """Return lines on what the team has shared, which a new clone's agents now follow."""
    shared = [n for n in workspace.notes("semantic", "reflexion") if n.scope == "shared"]
    rules = [n for n in shared if n.tier == "semantic" and not n.is_decision and not n.guard]
    lines = [styled("From your team:", bold=True)] if shared else []
    for note in sorted(rules, key=lambda n: (not n.pinned, -n.importance))[:_MOST_SHOWN]:
        lines.append(f"  {dim(note.id)}  {fitted(note.text, 13)}")
    for note in (note for note in shared if note.guard):
        stops = f"{'strictly ' * note.guard.is_strict}stops {note.guard}"
        lines += [
            f"  {dim(note.id)}  {fitted(note.text, 13)}",
            styled(f"{'':12}{stops}", fg="yellow"),
        ]
    more = {
        "more rule": max(0, len(rules) - _MOST_SHOWN),
        "decision": sum(note.is_decision and not note.guard for note in shared),
        "lesson": sum(note.tier == "reflexion" and not note.guard for note in shared),
    }
    if counts := [counted(number, noun) for noun, number in more.items() if number]:
        lines.append(dim(f"  {'and ' * (len(lines) > 1)}{', '.join(counts)}; see `tiers list`"))
    return lines


def _offer(
    workspace: Workspace, thinker: str, model: str | None, must_ask: bool
) -> tuple[str, str | None, bool]:
    """Say what a thinker costs. Returns the account and model to save, and whether to use it."""
    settings, account, payer = workspace.settings, "", ""
    mid, small = codex.sizes(settings) if thinker == "codex" else SIZES.get(thinker, ("", ""))
    if thinker == "claude":
        found = claude.account(settings)
        account, payer = found.setting, f", through `claude -p`, paid for by {found.payer}"
    elif thinker == "codex":
        payer = f", through `codex exec`, paid for by {codex.payer(settings)}"
    # An install that already has this thinker keeps its model.
    if model is None and settings.thinker != thinker:
        model = _unless_set(settings, mid)
    sent = "your sessions"
    if settings.learn_from_commits:
        sent += f" and of the last {MOST_COMMITS} commit messages (setting: learn_from_commits)"
    used = model or settings.model or small
    say(
        "\nWord rules catch only plain orders, such as “Never…”. A model also learns your "
        f"corrections, habits, decisions and fixes, from a redacted copy of {sent}.\n"
        f"It uses {used or 'the model in your settings'}{payer}.\n{_cost(workspace)}"
    )
    if small and used != small:
        say(f"The cheaper choice is {small} (--model {small}), with which Tiers is not measured.")
    if not must_ask:
        return account, model, True
    choices = click.Choice(["y", "c", "n", "yes", "no"], case_sensitive=False)
    question = "Learn with it? [y]es, with the [c]heaper model, [n]o"
    answer = click.prompt(question, "y", type=choices, show_choices=False, err=True)[0]
    return (
        (account, small if answer == "c" else model, True) if answer != "n" else ("", None, False)
    )


def _unless_set(settings: Settings, model: str) -> str | None:
    """Return the model for a new thinker, or None if the user has already named one for it."""
    is_for_another = settings.thinker != "rules" or any(settings.model in s for s in SIZES.values())
    return None if settings.model and not is_for_another else model


def _cost(workspace: Workspace) -> str:
    settings = workspace.settings
    calls, tokens = estimate_backlog(workspace)
    later = (
        f"about one call of a few thousand tokens for every {settings.batch_turns} messages and "
        f"one for each session, up to {settings.daily_calls} a day. `tiers status` counts them."
    )
    if not calls:
        return f"That takes {later}"
    past = f"{counted(calls, 'call')} and {ceil(tokens / 1000):,},000 tokens"
    return f"Your past sessions take about {past}. After that it makes {later}"
