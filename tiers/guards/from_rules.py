"""The guard that a written rule spells out, by naming in backticks what it forbids or asks."""

from __future__ import annotations

import os
import re
import shutil

from tiers.guards.replay import passes_of, unseen_need
from tiers.language.meaning import claim_of
from tiers.notes.guard import Guard, words_of
from tiers.project.paths import Project
from tiers.state.database import State

_MOST_WORDS = 5
_STAND_IN = "span{}x"
_DUE = re.compile(r"(?i)\bbefore (?:\w+ ){0,3}?(?:(commit)|(push)|(prs?\b|pull request))")
_MOMENTS = {1: "git commit", 2: "git push", 3: "gh pr create"}
_EDITING = claim_of("edit modify change touch").words


def spelled_out_guard(rule: str, project: Project, state: State) -> Guard:
    spans = re.findall(r"`([^`\n]+)`", rule)
    # A span stands as one word, so that a `--no-verify` inside it negates nothing.
    for number, span in enumerate(spans):
        rule = rule.replace(f"`{span}`", _STAND_IN.format(number), 1)
    denied = claim_of(rule).denied
    named = [span for number, span in enumerate(spans) if _STAND_IN.format(number) in denied]
    if not named and (due := _DUE.search(rule)):
        return _step(spans, _MOMENTS[due.lastindex or 1], project, state)
    if denied & _EDITING:
        return Guard(paths=tuple(span for span in named if _is_path(span, project)))
    guard = Guard(commands=tuple(span for span in named if _is_command(span, state)))
    if guard.problem():
        return Guard()
    return guard


def _step(spans: list[str], before: str, project: Project, state: State) -> Guard:
    paths = tuple(
        span for span in spans if ("." in span or "/" in span) and _is_path(span, project)
    )
    lines = (span for span in spans if span not in paths and not span.startswith(before))
    parts = (part.strip() for line in lines for part in line.split("&&"))
    needs = tuple(part for part in parts if _is_command(part, state))
    guard = Guard(before=(before,), needs=needs, needs_paths=() if needs else paths)
    is_sound = (needs or paths) and not guard.problem() and not unseen_need(state, guard)
    return guard if is_sound else Guard()


def _is_path(span: str, project: Project) -> bool:
    start = span.partition("*")[0]
    return " " not in span and os.path.exists(os.path.join(project.root, start))


def _is_command(span: str, state: State) -> bool:
    words = words_of(span)
    if not 0 < len(words) <= _MOST_WORDS or not re.fullmatch(r"[a-z][\w-]*", words[0]):
        return False
    return bool(shutil.which(words[0]) or passes_of(state, words[:1]))
