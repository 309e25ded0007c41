"""Choosing what a spawn loads. `load` keeps the result until something changes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from tiers.search.index import Index
from tiers.semantic.entry import entry, is_for, standing_marks
from tiers.semantic.instructions import given_to
from tiers.store.framing import framed, units

_HEADING = (
    "What the user and earlier agents established for this project. Follow it, unless the user "
    "says otherwise."
)
_FOOTER = (
    "Search all memory: `tiers search WORDS`. When the user asks you to remember something: "
    "`tiers remember 'TEXT'`. After fixing a hard error: `tiers reflexion add --help`."
)
_LEFT_OUT = "{} more did not fit or apply to other paths; search finds them."
_HALF_LIFE_DAYS = 30
# Each further section of a long note ranks this much lower, so that it cannot crowd out the rest.
_LATER_SECTION = 0.03


@dataclass
class _Item:
    id: str
    key: str
    text: str
    marks: list[str]
    pinned: bool
    importance: float
    strength: float
    day: str
    stamp: int
    rank: float = 0

    @property
    def part(self) -> int:
        return int(self.key.partition("/")[2] or 1) - 1


def spend(index: Index, host: str, agent: str) -> tuple[str, list[str], list[str]]:
    """The text, the keys of the sections that the agent then has, and the other files consulted."""
    settings = index.get("settings")
    budgets = {name.lower(): size for name, size in settings["agent_budgets"].items()}
    room = budgets.get(agent, settings["budget"]) - units(
        framed([_HEADING, _LEFT_OUT.format(10**6), _FOOTER])
    )
    if room < 0:
        return "", [], []
    instructions = given_to(index.project, host, agent)
    items, left_out = _ranked(index, agent)
    chosen: list[tuple[_Item, str]] = []
    known, texts = [], set()
    for item in items:
        line = entry(item.id, item.text, item.marks)
        if units(line) >= room:
            left_out += 1
            continue
        known.append(item.key)
        wording = item.text.casefold().strip(" .")
        if wording not in texts and not instructions.covers(item.text):
            texts.add(wording)
            chosen.append((item, line))
            room -= units(line) + 1
    # Strength drifts from turn to turn; leaving it out of the order keeps the bytes the same.
    chosen.sort(
        key=lambda pair: (
            not pair[0].pinned,
            -pair[0].importance,
            _reversed(pair[0].day),
            pair[0].id,
            pair[0].part,
        )
    )
    lines = [_HEADING, *(line for _, line in chosen)] if chosen else []
    lines += [_LEFT_OUT.format(left_out)] * bool(left_out)
    return framed([*lines, _FOOTER]), known, instructions.watched


def _ranked(index: Index, agent: str) -> tuple[list[_Item], int]:
    rows = index.db.execute(
        "SELECT sections.id, key, text, agents, paths, overrides, stale, strength, day, stamp, "
        "pinned, importance FROM sections JOIN notes ON notes.row = note "
        "LEFT JOIN standing ON standing.id = sections.id WHERE sections.tier = 'semantic'"
    )
    items, elsewhere = [], 0
    for (
        name,
        key,
        text,
        agents,
        paths,
        overrides,
        stale,
        strength,
        day,
        stamp,
        pinned,
        importance,
    ) in rows:
        if not is_for(agents, agent):
            continue
        if paths and not pinned:
            elsewhere += 1
            continue
        marks = [*standing_marks(overrides, stale), paths and f"for {', '.join(paths.split())}"]
        strength = 1 if strength is None else strength
        items.append(_Item(name, key, text, marks, pinned, importance, strength, day, stamp))
    # Age is counted from the newest note and not from today, so the clock alone changes nothing.
    newest = max(
        (date.fromisoformat(day) for day in {item.day for item in items}), default=date.min
    )
    for item in items:
        recency = 0.5 ** ((newest - date.fromisoformat(item.day)).days / _HALF_LIFE_DAYS)
        weight = 0.6 * item.importance + 0.25 * item.strength + 0.15 * recency
        item.rank = 10 * item.pinned + round(weight, 3) - _LATER_SECTION * item.part
    return sorted(items, key=lambda item: (-item.rank, -item.stamp, item.key)), elsewhere


def _reversed(day: str) -> int:
    return -date.fromisoformat(day).toordinal()
