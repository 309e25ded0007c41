"""The part of `init` that offers a model, reads the project's past and shows what was learned."""

from __future__ import annotations

from dataclasses import replace
from math import ceil

import click

from tiers.learning.jobs.extract import ExtractKnowledge
from tiers.learning.loop import estimate
from tiers.learning.thinkers import claude, codex
from tiers.learning.thinkers.model import ThinkerFailed
from tiers.project.paths import Project
from tiers.views.why import most_repeated
from tiers.worker.learn import Learned
from tiers.worker.run import read_past, upkeep
from tiers.worker.thinker_choice import MODEL_HINT, choose_thinker, was_offered
from tiers.workspace import Workspace, opened

from .output import counted, dim, fitted, model_progress, progress, say, styled

_MOST_SHOWN = 15


def learn_the_past(project: Project, thinker: str | None, may_ask: bool) -> Learned:
    """Read past sessions. Setting up spends nothing unless a person is there to see it."""
    with opened(project) as workspace:
        read_past(workspace, progress)
        is_open = workspace.settings.thinker == "rules" and not was_offered(workspace)
        account = ""
        if thinker == "claude" or (may_ask and is_open and not thinker):
            thinker, account = _offer_claude(workspace, is_chosen=bool(thinker))
        elif thinker == "codex":
            _describe_codex(workspace)
        choose_thinker(workspace, thinker, account)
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
    knowledge = [(note, sessions) for note, sessions in ranked if note.tier == "semantic"]
    lines = [styled("Every agent now starts with:", bold=True)] if knowledge else []
    for note, sessions in knowledge[:_MOST_SHOWN]:
        times = styled(f"said in {counted(sessions, 'session'):11}", fg="green")
        lines.append(f"  {dim(note.id)}  {times}  {fitted(note.text, 33)}")
    if len(knowledge) > _MOST_SHOWN:
        lines.append(dim(f"  and {len(knowledge) - _MOST_SHOWN} more; see `tiers list`"))
    if lessons := len(ranked) - len(knowledge):
        lines.append(f"It also has the fix for {counted(lessons, 'error')}.")
    remarks = [] if has_model else [MODEL_HINT]
    if ranked and learned.change:
        undo = f"Drop one with `tiers forget ID`, or all with `tiers undo {learned.change}`."
        remarks = [undo, *remarks]
    return lines, remarks


def _offer_claude(workspace: Workspace, is_chosen: bool) -> tuple[str | None, str]:
    """Returns the thinker, if one is chosen, and the account that the user was told would pay."""
    settings = workspace.settings
    try:
        account = claude.account(settings)
    except ThinkerFailed as error:
        say(f"The claude thinker cannot run yet. {error}")
        return "claude" if is_chosen else None, ""
    say(
        "\nWord rules catch only plain orders, such as “Never…”. A model also learns your "
        "corrections and habits.\n"
        f"It runs `claude -p` with {settings.model or 'Haiku'}, paid for by {account.payer}.\n"
        f"{_cost(workspace)}"
    )
    if is_chosen or click.confirm("Learn with it?", default=True, err=True):
        return "claude", account.setting
    return "rules", ""


def _describe_codex(workspace: Workspace) -> None:
    try:
        payer = codex.payer(workspace.settings)
    except ThinkerFailed as error:
        say(f"The codex thinker cannot run yet. {error}")
    else:
        say(f"It runs `codex exec`, paid for by {payer}.\n{_cost(workspace)}")


def _cost(workspace: Workspace) -> str:
    settings = workspace.settings
    calls, tokens = estimate(ExtractKnowledge(workspace))
    later = (
        f"about one call of a few thousand tokens for every {settings.batch_turns} messages, and "
        f"at most {settings.daily_calls} a day. `tiers status` counts them."
    )
    if not calls:
        return f"That takes {later}"
    past = f"{counted(calls, 'call')} and {ceil(tokens / 1000):,},000 tokens"
    return f"Your past sessions take about {past}. After that it makes {later}"
