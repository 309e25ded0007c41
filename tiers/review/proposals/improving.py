"""Proposals to improve the agents, from what recurs across sessions."""

from __future__ import annotations

import os
from collections.abc import Iterator

from tiers.notes.compose import name_words
from tiers.review.effects import Improve, command_files
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.semantic.instructions import guide_files
from tiers.text.digests import short_digest
from tiers.text.width import shorten
from tiers.transient import themes
from tiers.transient.themes import KNOWLEDGE, LEAST_SESSIONS, REQUEST, SUGGESTION, Theme

_MOST_COMMANDS = 3


def from_themes(survey: Survey) -> Iterator[Proposal]:
    saved = themes.saved_themes(survey.workspace)
    # A background model has seen the same evidence, and chosen from it.
    by_wording = _by_wording(survey, saved) if survey.settings.thinker == "rules" else []
    for theme in (*saved, *by_wording):
        if theme.applied or _is_in_place(survey, theme):
            continue
        latest = sorted(theme.sources, key=lambda source: source.at)[-LEAST_SESSIONS:]
        cited = [f"{s.at[:10]}, session {s.key[:8]}: {shorten(s.quote, 160)}" for s in latest]
        yield Proposal(
            kind="improve",
            subject=theme.key,
            title=f"{_action(theme)}: {theme.title}",
            evidence=[f"It came up in {len(theme.sources)} sessions, such as:", *cited],
            effect=Improve(theme),
            text=theme.text,
            risk="low" if theme.is_command else "medium",
            is_question=True,
            weight=min(len(theme.sources) / LEAST_SESSIONS, 3),
        )


def _action(theme: Theme) -> str:
    if theme.is_command:
        return f"Make the command {theme.target}"
    if theme.target == KNOWLEDGE:
        return "Tell every agent"
    return f"Change {theme.target}"


def _is_in_place(survey: Survey, theme: Theme) -> bool:
    if theme.is_command:
        return any(map(os.path.exists, command_files(survey.workspace, theme, "")))
    if theme.target == KNOWLEDGE:
        return survey.instructions.covers(theme.text)
    text = guide_files(survey.project).get(theme.target)
    return text is None or theme.text in text or theme.old not in text


def _by_wording(survey: Survey, saved: list[Theme]) -> list[Theme]:
    """With no model, a theme is a suggestion or a request in near-identical words."""
    found = [
        one
        for one in themes.observations(survey.workspace)
        if len(one.sources) >= LEAST_SESSIONS
        if not any(themes.is_about(theme, one) for theme in saved)
    ]
    found.sort(key=lambda one: -len(one.sources) * min(len(one.text), 400))
    requests = [one for one in found if one.kind == REQUEST][:_MOST_COMMANDS]
    return [
        Theme(
            title=shorten(one.text, 120),
            target=_command_name(one.text) if one.kind == REQUEST else _place(survey, one.text),
            text=one.text,
            sources=one.sources,
            key=short_digest(one.sources[0].quote),
        )
        for one in (*(one for one in found if one.kind == SUGGESTION), *requests)
    ]


def _command_name(request: str) -> str:
    words = [word for word in name_words(request) if len(word) > 3 and word.isalpha()]
    return "/" + ("-".join(words[:3]) or f"routine-{short_digest(request)[:4]}")


def _place(survey: Survey, suggestion: str) -> str:
    """Return the file of the agent or skill that a suggestion names, or else `knowledge`."""
    said = f" {' '.join(name_words(suggestion))} "
    for path in guide_files(survey.project):
        name = os.path.basename(path.removesuffix("/SKILL.md")).partition(".")[0]
        kinds = ("agent", "agents", "subagent", "skill", "md")
        if any(f" {' '.join(name_words(name))} {kind} " in said for kind in kinds):
            return path
    return KNOWLEDGE
