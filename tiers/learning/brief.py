"""What a model is shown of the conversation: new turns, what led to them, and what is known."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from math import ceil

from tiers.index.overrides import in_force, overridden_in
from tiers.language.own_words import own_lines, own_sentences
from tiers.learning.trust import LONGEST_TEXT
from tiers.notes.note import Note
from tiers.semantic.neighbours import forgotten_texts, shortlist
from tiers.semantic.notices import DECLINED
from tiers.semantic.operation import HABIT, INFERRED, RETRACTION
from tiers.state.messages import PLAN, Turn
from tiers.state.sources import count_sessions
from tiers.system.templates import render
from tiers.text.width import count_tokens, fit_tokens, shorten
from tiers.workspace import Workspace

# The most that each part may take of a brief. New turns get what the others leave.
_MEMORY_SHARE, _EARLIER_SHARE, _SUMMARY_SHARE, _FOLDER_SHARE = 0.35, 0.1, 0.1, 0.03
_HEADING_TOKENS = 100
_MOST_FORGOTTEN = 30
# The tokens shown of a message. What a person says matters; a reply is only context.
_USER_TOKENS, _REPLY_TOKENS, _PASTE_TOKENS = 800, 60, 40
# So few words hold no rule, whatever they answer. A longer message is given whole only once.
_BARE_WORDS, _REPEATED_CHARS = 3, 100
# A message's number and role, and its share of the sessions' headings.
_OVERHEAD = 12
_CONTEXTS = {
    "rejection": ", rejecting a tool call",
    "interrupt": ", interrupting",
    "answer": ", answering",
    PLAN: ", a plan that the user approved",
}


@dataclass(frozen=True)
class Brief:
    """`new` are the person's turns to learn from, and `shown` every turn that may be cited."""

    text: str
    new: list[Turn]
    shown: dict[int, Turn]
    memories: frozenset[str]


def knowledge_brief(
    workspace: Workspace, waiting: list[Turn], room: int, summary: str, folders: str
) -> Brief:
    """A brief for as many of the first waiting turns as fit in `room` tokens.

    It holds no tool output, since the conversation copy has none.
    """
    state, settings = workspace.state, workspace.settings
    summary = fit_tokens(summary, int(room * _SUMMARY_SHARE))
    listed = fit_tokens(folders, int(room * _FOLDER_SHARE))
    memories = _memory_lines(workspace, waiting, int(room * _MEMORY_SHARE))
    room -= count_tokens("\n".join([summary, listed, *memories.values()])) + _HEADING_TOKENS
    new, fresh = _pack(workspace, waiting, int(room * (1 - _EARLIER_SHARE)))
    room -= _size(list(fresh.values()))
    openings = [next(turns) for _, turns in groupby(fresh.values(), lambda t: t.transcript)]
    seen = [
        _shortened(turn, room)
        for opening in openings
        for turn in state.messages.context_for(opening, settings.context_messages)
        if turn.id not in fresh and turn.role == "user"
    ]
    earlier = trim(seen, room, settings.window_trim)
    text = render(
        "prompts/conversation.md",
        memories="\n".join(memories.values()) or "(none)",
        folders=listed or "(none)",
        summary=summary or "(none)",
        earlier=_sessions(earlier) or "(none)",
        new=_sessions(list(fresh.values())),
    )
    shown = {turn.id: turn for turn in earlier} | fresh
    return Brief(text, new, shown, frozenset(memories))


def lone_brief(turn: Turn, room: int) -> Brief:
    """A brief with nothing in it but one turn, in case it was the rest that a model refused."""
    empty = dict.fromkeys(("memories", "folders", "summary", "earlier"), "(none)")
    new = _sessions([_shortened(turn, room - _HEADING_TOKENS)])
    text = render("prompts/conversation.md", new=new, **empty)
    return Brief(text, [turn], {turn.id: turn}, frozenset())


def _pack(
    workspace: Workspace, waiting: list[Turn], room: int
) -> tuple[list[Turn], dict[int, Turn]]:
    """The waiting turns that fit, and those turns as shown, each with the message before it."""
    new: list[Turn] = []
    fresh: dict[int, Turn] = {}
    most, first_said = room // 2, dict[str, int]()
    for turn in waiting:
        added = [_shortened(turn, most)]
        first = first_said.setdefault(turn.text, turn.id)
        if first != turn.id and len(turn.text) > _REPEATED_CHARS:
            added = [replace(turn, text=f"{shorten(turn.text, 50)} (the same as #{first})")]
        elif len(turn.text.split()) > _BARE_WORDS or not turn.text.isascii():
            before = workspace.state.messages.context_for(turn, 1)
            added[:0] = [_shortened(t, most) for t in before if t.id not in fresh]
        if new and _size(added) > room:
            break
        room -= _size(added)
        fresh |= {t.id: t for t in added}
        new.append(turn)
    return new, fresh


def exchanges(turns: list[Turn], room: int, choices: Collection[int] = ()) -> list[Turn]:
    """Return a session's requests, each after the reply that it follows, cut to share some room.

    The `choices`, which are ids, get more of it, and so do the messages on either side of them.
    """
    asks = [turn.role == "user" or turn.context == PLAN for turn in turns]
    near = {turn.id for turn in around(turns, choices, 1)}
    kept = [turn for n, turn in enumerate(turns) if any(asks[n : n + 2]) or turn.id in near]
    tokens = _USER_TOKENS
    while True:
        shares = ((turn, tokens * (4 if turn.id in near else 1)) for turn in kept)
        shown = [_shortened(turn, most + 2 * _OVERHEAD, most // 2) for turn, most in shares]
        if _size(shown) <= room or tokens < _PASTE_TOKENS // 2:
            return shown
        tokens = tokens * 5 // 6


def around(turns: list[Turn], ids: Collection[int], reach: int) -> list[Turn]:
    """Return the turns with some ids, and those that are within `reach` of one."""
    windows = (turns[max(0, n - reach) : n + reach + 1] for n in range(len(turns)))
    return [t for t, near in zip(turns, windows, strict=True) if any(o.id in ids for o in near)]


def _shortened(turn: Turn, tokens: int, reply_tokens: int = _REPLY_TOKENS) -> Turn:
    """A turn as a brief shows it. What was pasted can set no rule, so little of it is shown."""
    text, most = turn.text, reply_tokens * (3 if turn.context == PLAN else 1)
    if turn.role == "user":
        own, most = "\n".join(own_lines(text)).strip(), _USER_TOKENS
        if len(text) - len(own) > 4 * _PASTE_TOKENS:
            rest = text.replace(own, "") if own in text else text[len(own) :]
            text = f"{own}\n[pasted: {shorten(rest, 3 * _PASTE_TOKENS)}]"
    text = re.sub(r"\s*\n\s*", "\n", text).strip()
    return replace(turn, text=fit_tokens(text, min(most, tokens - 2 * _OVERHEAD)))


def _size(turns: Sequence[Turn]) -> int:
    return sum(count_tokens(turn.text) + _OVERHEAD for turn in turns)


def trim(seen: Sequence[Turn], room: int, share: float) -> list[Turn]:
    """Drop the oldest share of whole turns until the rest fit.

    Only turns that extraction has seen, and the summary covers, may be given.
    """
    kept = list(seen)
    while kept and _size(kept) > room:
        del kept[: max(1, ceil(len(kept) * share))]
    return kept


def _memory_lines(workspace: Workspace, waiting: list[Turn], room: int) -> dict[str, str]:
    """A line for each memory, by id: all of them if they fit, and else the nearest."""
    state = workspace.state
    drafts = state.drafts.ids()
    # A draft of these very turns is for the model to word afresh, and a refused one may be why.
    hidden = drafts & {r.memory for r in state.sources.remarks_in([turn.key for turn in waiting])}
    hidden |= {remark.memory for remark in state.sources.remarks_in(state.messages.failed_keys())}
    notes = [
        note
        for note in workspace.notes("semantic", "transient")
        if note.is_fact and note.id not in hidden and note.origin != RETRACTION
        if (note.status == "active" or note.id not in drafts) and not note.is_decision
    ]
    lines = _described(workspace, notes)
    forgotten = list(forgotten_texts(workspace, ()).items())[-_MOST_FORGOTTEN:]
    for name, text in forgotten:
        if name not in hidden:
            lines[name] = f"[{name}] (forgotten; never ADD it again) {shorten(text, 160)}"
    if count_tokens("\n".join(lines.values())) <= room:
        return lines
    habits = [note.id for note in notes if note.origin == HABIT]
    fitting = {}
    for name in dict.fromkeys([*_nearest(workspace, waiting, habits), *reversed(lines)]):
        if name in lines and (size := count_tokens(lines[name]) + 1) <= room:
            fitting[name] = lines[name]
            room -= size
    return fitting


def _nearest(workspace: Workspace, waiting: list[Turn], habits: list[str]) -> list[str]:
    """Ids, best first. Habits follow each turn's best match, since their wording varies most."""
    queries = (" ".join(own_sentences(turn.text)) for turn in waiting[:150])
    lists = [shortlist(workspace, query, ("semantic", "transient")) for query in queries]
    ranks = [[note.id for note in rank if note] for rank in zip_longest(*lists)]
    ranks.insert(1, habits)
    return [name for rank in ranks for name in rank]


def _described(workspace: Workspace, notes: list[Note]) -> dict[str, str]:
    """Return a line for each note that is still in force, with what a model should know of it."""
    state, index = workspace.state, workspace.index
    overridden = overridden_in(index)
    sources, declined = state.sources.by_memory(), state.changes.last_steps_if(DECLINED)
    lines = {}
    for note in notes:
        if not (text := in_force(note, note.text, overridden.get(note.id, []))):
            continue
        is_repeated = count_sessions(sources[note.id]) >= workspace.settings.promote_mentions
        mark = ""
        if note.status == "candidate":
            mark = " (habit)" if note.origin == HABIT else " (candidate)"
        elif is_repeated or note.pinned or note.scope == "shared":
            mark = " (established)"
        # A memory is shown whole if it may be reworded, since a rewording must keep all of it.
        lines[note.id] = f"[{note.id}]{mark} {shorten(text, LONGEST_TEXT if note.origin else 240)}"
        reason = declined.get(note.id) or (note.origin == INFERRED and note.details.get("held"))
        if reason:
            lines[note.id] += f"\n  (not applied: {reason})"
    return lines


def _sessions(turns: list[Turn]) -> str:
    lines = []
    for _, group in groupby(turns, lambda turn: turn.transcript):
        own = list(group)
        lines.append(f"### Session {own[0].session[:8]}, {own[0].at[:10]}")
        lines += map(turn_line, own)
    return "\n".join(lines)


def turn_line(turn: Turn) -> str:
    # Indenting keeps a message from passing for the start of another.
    text = turn.text.replace("\n", "\n ")
    return f"#{turn.id} {turn.role}{_CONTEXTS.get(turn.context, '')}: {text}"
