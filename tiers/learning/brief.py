"""What a model is shown: the summary, the last messages, the new turns, and nearby memories."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.resources import files
from itertools import zip_longest
from string import Template

from tiers.learning.neighbours import shortlist
from tiers.learning.prose import own_sentences
from tiers.learning.summary import running_summary
from tiers.session import window
from tiers.session.history import Turn, turns_before
from tiers.store.note import Note, shorten
from tiers.workspace import Workspace

_MOST_MEMORIES = 40


@dataclass(frozen=True)
class Brief:
    """`new` are the person's turns to learn from, and `shown` every turn that may be cited."""

    text: str
    new: list[Turn]
    shown: dict[int, Turn]


def template(name: str, **values: object) -> str:
    text = files("tiers.templates").joinpath(name).read_text(encoding="utf-8")
    return Template(text).substitute(values) if values else text


def knowledge_brief(workspace: Workspace, waiting: list[Turn], room: int) -> Brief:
    """A brief for the oldest waiting turns of one transcript that fit in `room` tokens.

    It holds no tool output, since the conversation copy has none.
    """
    state, settings = workspace.state, workspace.settings
    summary = running_summary(state, waiting[0].transcript)
    room = int(room * 0.85) - window.count_tokens(summary)
    new: list[Turn] = []
    fresh: dict[int, Turn] = {}
    for turn in waiting:
        exchange = [t for t in (*turns_before(state, turn, 1), turn) if t.id not in fresh]
        if new and window.size(exchange) > room:
            break
        room -= window.size(exchange)
        fresh |= {t.id: t for t in exchange}
        new.append(turn)
    seen = turns_before(state, next(iter(fresh.values())), settings.context_messages)
    earlier = window.trim(seen, room, settings.window_trim)
    text = template(
        "prompts/conversation.md",
        memories="\n".join(map(_memory_line, _nearby(workspace, new))) or "(none)",
        summary=summary or "(none)",
        earlier="\n".join(map(_turn_line, earlier)) or "(none)",
        new="\n".join(map(_turn_line, fresh.values())),
    )
    return Brief(text, new, {turn.id: turn for turn in earlier} | fresh)


def _nearby(workspace: Workspace, turns: list[Turn]) -> list[Note]:
    workspace.refresh()
    queries = (" ".join(own_sentences(turn.text)) for turn in turns)
    lists = [shortlist(workspace, query, ("semantic", "transient")) for query in queries]
    best_first = (note for rank in zip_longest(*lists) for note in rank if note)
    return list({note.id: note for note in best_first}.values())[:_MOST_MEMORIES]


def _memory_line(note: Note) -> str:
    return f"[{note.id}]{' (candidate)' * (note.status == 'candidate')} {shorten(note.text, 240)}"


def _turn_line(turn: Turn) -> str:
    after = {"rejection": ", rejecting a tool call", "interrupt": ", interrupting"}
    # Indenting keeps a message from passing for the start of another.
    text = window.shown_text(turn).replace("\n", "\n    ")
    return f"#{turn.id} {turn.role}{after.get(turn.context, '')}: {text}"
