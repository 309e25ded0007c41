"""A whole conversation, from its transcript where that is still there."""

from __future__ import annotations

from dataclasses import replace

from tiers.hosts.events import Message
from tiers.hosts.reader import reader_of, whole_transcript
from tiers.session.ingest import turn_of
from tiers.state.database import State
from tiers.state.messages import Turn
from tiers.system.errors import TiersError


def conversation(state: State, path: str) -> list[Turn]:
    """Return a transcript's messages, from the copy if the host has deleted it."""
    if not reader_of(path).stamp(path) and (copied := state.messages.of_transcript(path)):
        return copied
    turns: dict[str, Turn] = {}
    for event in whole_transcript(path):
        if isinstance(event, Message):
            if event.replaces in turns:
                _mark_rewound(turns, event.replaces)
            if event.text:
                turns.setdefault(event.origin.name, turn_of(event, path))
    return list(turns.values())


def _mark_rewound(turns: dict[str, Turn], first: str) -> None:
    keys = list(turns)
    for key in keys[keys.index(first) :]:
        turns[key] = replace(turns[key], context="rewound")


def turns_around(state: State, key: str, reach: int) -> list[Turn]:
    """Return the conversation around the message whose id starts with `key`."""
    found = state.messages.by_key_prefix(key, limit=2)
    if len(found) != 1:
        if found:
            problem = "More than one message has"
        else:
            problem = "No message has"
        raise TiersError(f"{problem} an id starting `{key}`; `tiers search` shows the ids.")
    (turn,) = found
    return [*state.messages.before(turn, reach), turn, *state.messages.after(turn, reach)]
