"""Giving an agent knowledge: at its start, and with a prompt, which may also bring a lesson."""

from __future__ import annotations

from tiers.hosts.hook_events import PAUSED, Edit, overflows
from tiers.project.activity import BRIEFED, RECALLED, count_use
from tiers.text.markup import framed

from .agent import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.index.index import Index
    from tiers.semantic.by_path import Recalled

_RECALLED = "From the project's memory, possibly relevant:"
_EDIT_PAUSED = (
    f"{PAUSED} once, since it changes code about which something was decided. If the edit keeps "
    "to this, or the user asked for the change, send it again."
)
# Among the keys of what was seen: a session began with no pointer, and its first prompt has come.
_NO_POINTER, _PROMPTED = "pointer:none", "pointer:asked"


def on_spawn(agent: Agent, is_resumed: bool) -> str:
    from tiers.index.knowledge import may_have_moved
    from tiers.semantic.load import load

    def look_up(index: Index) -> tuple[tuple[str, list[str]], str]:
        loaded = load(index, agent.host, agent.agent_type)
        index.has_unplaced |= may_have_moved(index)
        return loaded, _with_pointer(index, agent, loaded[0]) if is_new_session else loaded[0]

    is_new_session = agent.agent_type == "main" and not is_resumed
    (knowledge, keys), text = agent.using_index(look_up)
    lacking = [_NO_POINTER] if is_new_session and text == knowledge else []
    agent.mark_seen([*keys, *lacking], afresh=not is_resumed)
    if not is_resumed:
        agent.end_turn(is_compacted=True)
    if keys and not is_resumed:
        count_use(agent.project, BRIEFED)
    return text


def _with_pointer(index: Index, agent: Agent, text: str) -> str:
    from tiers.transient.unfinished import pointer

    if not (unfinished := pointer(index, agent.session)):
        return text
    both = f"{text}\n{unfinished}".strip()
    return text if overflows(agent.host, both) else both


def on_prompt(agent: Agent, prompt: str) -> str:
    if not prompt:
        return ""
    from tiers.index.knowledge import may_have_moved
    from tiers.semantic.recall import for_prompt

    def look_up(index: Index) -> tuple[tuple[Recalled, list[str]], Recalled]:
        index.has_unplaced |= may_have_moved(index)
        return for_prompt(index, prompt, agent.agent_type, seen), _lessons(index, prompt, seen)

    agent.note_review(prompt)
    seen = agent.seen()
    (found, fitting), lessons = agent.using_index(look_up)
    text = _given(agent, found, lessons)
    agent.note_task(len(text), fitting)
    # After `/clear`, a session starts before the worker has reflected on the last one.
    if _NO_POINTER in seen and _PROMPTED not in seen and agent.mark_seen([_PROMPTED]):
        return agent.using_index(lambda index: _with_pointer(index, agent, text))
    return text


def on_files(agent: Agent, paths: list[str], is_read: bool) -> str:
    from tiers.semantic.by_path import for_paths
    from tiers.semantic.render import WITH_A_READ

    seen = agent.seen()
    found = agent.using_index(lambda i: for_paths(i, paths, agent.agent_type, seen, agent.task))
    if is_read and (exported := [key for key, _ in found if WITH_A_READ + key in seen]):
        agent.mark_seen(exported)
        found = [(key, line) for key, line in found if key not in exported]
    return _given(agent, found, [])


def before_edits(agent: Agent, edits: dict[str, list[Edit]]) -> str:
    """Return why to pause some edits, by file: their code has notes that the agent lacks."""
    from tiers.semantic.by_edit import for_edits

    seen = agent.seen()
    found = agent.using_index(lambda i: for_edits(i, edits, agent.agent_type, seen))
    # With nothing written down, a second try would be paused too.
    if not found or not agent.mark_seen(key for key, _ in found):
        return ""
    lines = [line for _, line in found if line]
    count_use(agent.project, RECALLED, len(lines))
    return f"{_EDIT_PAUSED}\n{framed(lines)}"


def _lessons(index: Index, prompt: str, seen: set[str]) -> list[tuple[str, str]]:
    """Return the id and text of each new lesson for an error that a prompt quotes or describes."""
    from tiers.reflexion.described import described_in, refresh_lessons

    refresh_lessons(index, by_folders=True)
    if not index.get("size:reflexion"):
        return []
    from tiers.reflexion.pasted import pasted_output

    found, fit = [], "matches this error"
    if output := pasted_output(prompt):
        from tiers.reflexion.match import matching_lessons

        found = [v.prepared for v in matching_lessons(index, "", output)]
    if not found:
        found, fit = described_in(index, prompt), "has this symptom"
    if not found:
        return []
    from tiers.reflexion.match import lesson_lines

    return [(one.id, "\n".join(lesson_lines(one, fit))) for one in found if one.id not in seen]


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
