"""Giving an agent knowledge: at its start, and with a prompt, which may also bring a lesson."""

from __future__ import annotations

from tiers.hosts.hook_events import overflows
from tiers.project.activity import BRIEFED, RECALLED, count_use
from tiers.text.markup import framed

from .agent import Agent

_RECALLED = "From the project's memory, possibly relevant:"


def on_spawn(agent: Agent, is_resumed: bool) -> str:
    from tiers.semantic.load import load

    text, keys = agent.using_index(lambda i: load(i, agent.host, agent.agent_type))
    agent.mark_seen(keys, afresh=not is_resumed)
    if keys and not is_resumed:
        count_use(agent.project, BRIEFED)
    return text


def on_prompt(agent: Agent, prompt: str) -> str:
    if not prompt:
        return ""
    from tiers.semantic.recall import for_prompt

    agent.note_review(prompt)
    seen = agent.seen()
    found = agent.using_index(lambda i: for_prompt(i, prompt, agent.agent_type, seen))
    return _given(agent, found, _pasted_lessons(agent, prompt, seen))


def on_files(agent: Agent, paths: list[str], is_read: bool) -> str:
    from tiers.semantic.by_path import for_paths
    from tiers.semantic.render import WITH_A_READ

    seen = agent.seen()
    found = agent.using_index(lambda i: for_paths(i, paths, agent.agent_type, seen))
    if is_read and (exported := [key for key, _ in found if WITH_A_READ + key in seen]):
        agent.mark_seen(exported)
        found = [(key, line) for key, line in found if key not in exported]
    return _given(agent, found, [])


def _pasted_lessons(agent: Agent, prompt: str, seen: set[str]) -> list[tuple[str, str]]:
    """Return the id and text of each new lesson for an error that a prompt quotes."""
    from tiers.reflexion.pasted import pasted_output

    output = pasted_output(prompt)
    if not output:
        return []
    from tiers.reflexion.match import lesson_lines, matching_lessons

    best = agent.using_index(lambda index: matching_lessons(index, "", output))
    return [(v.lesson, "\n".join(lesson_lines(v))) for v in best if v.lesson not in seen]


def _given(agent: Agent, recalled: list[tuple[str, str]], lessons: list[tuple[str, str]]) -> str:
    while recalled or lessons:
        lines = [text for _, text in lessons]
        if recalled:
            lines += [_RECALLED, *(line for _, line in recalled)]
        if not overflows(agent.host, framed(lines)):
            agent.mark_seen(key for key, _ in lessons + recalled)
            count_use(agent.project, RECALLED, len(lessons) + len(recalled))
            return framed(lines)
        (recalled or lessons).pop()
    return ""
