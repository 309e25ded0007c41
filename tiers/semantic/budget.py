"""Choosing what a spawn loads. `load` keeps the result until something changes."""

from __future__ import annotations

from datetime import date
from heapq import nlargest

from tiers.hosts.hook_events import byte_length, spare_bytes
from tiers.index.index import Index
from tiers.index.knowledge import (
    IndexedSection,
    audiences,
    latest_day,
    sections_for_spawn,
    sections_with_paths,
)
from tiers.index.overrides import overridden_in
from tiers.language.wording import wording
from tiers.notes.block import as_item
from tiers.notes.values import CRITICAL_IMPORTANCE, MINOR_IMPORTANCE
from tiers.semantic.instructions import Instructions, given_to
from tiers.semantic.render import WITH_A_READ, caveats, entry, is_for
from tiers.text.markup import framed, utf16_length

_HEADING = (
    "What the user and earlier agents established for this project. Follow it, unless the user "
    "says otherwise."
)
_FOOTER = "Search all memory: `tiers search WORDS`. After a hard fix: `tiers reflexion add --help`."
# Only the main agent talks to the user.
_RECORDING = (
    "When the user says something that should hold beyond this task (a preference, convention, "
    "correction or fact about their set-up, even as an aside), save it at once, unasked, then "
    "carry on: `tiers remember 'ONE SENTENCE' --quote 'THEIR EXACT WORDS'`. If it bans a command "
    "or a file's editing, add `--guard 'COMMAND'` for each spelling, or `--guard-path GLOB`. For a "
    "step due after changes, add `--guard-before 'git push'` with `--needs 'COMMAND'` or "
    "`--needs-path GLOB`. For a choice about one "
    "function that its code will not explain, give the reason and add `--symbol NAME`. When "
    "they take back or "
    "change a note above: `tiers forget ID --quote 'THEIR EXACT WORDS'`, and save any new rule. "
    "Never for one-off orders."
)
_LEFT_OUT = "Left out: {} more, for lack of room or until their code comes up. Search finds them."
_TAKEN_BACK = "an instruction file says this, but the user has taken it back"
_MOST_TAKEN_BACK = 5
_HALF_LIFE_DAYS = 30
# Several times what the largest budget holds, which leaves room for repeats and misfits.
_CONSIDERED = 2000
# Each further section of a long note ranks this much lower, so that it cannot crowd out the rest.
_LATER_SECTION = 0.03


def choose_notes(index: Index, host: str, agent: str) -> tuple[str, list[str], list[str]]:
    """The text, the keys of the sections that the agent then has, and the other files consulted."""
    settings = index.get("settings")
    budgets = {name.lower(): size for name, size in settings["agent_budgets"].items()}
    footer = [_FOOTER]
    budget = budgets.get(agent, settings["budget"])
    # A small budget goes to knowledge, and not to instructions about it.
    if agent == "main" and host != "mcp" and budget >= 4 * len(_RECORDING):
        footer.insert(0, _RECORDING)
    instructions = given_to(index.project, host, agent)
    footer[:0] = _taken_back(index, instructions)
    frame = framed([_HEADING, _LEFT_OUT.format(10**6), *footer])
    room, byte_room = budget - utf16_length(frame), spare_bytes(host, frame)
    if room < 0:
        return "", [], []
    live = sum(is_for(agents, agent) for agents in audiences(index))
    exported, by_path = _exported(index, instructions, agent)
    known = sorted(exported)
    chosen: dict[str, IndexedSection] = {}
    for section in _ranked(index, agent):
        line = f"{_line(section)}\n"
        size = utf16_length(line)
        if size > room or byte_length(line) > byte_room or section.key in exported:
            continue
        known.append(section.key)
        words = wording(section.text)
        if words not in chosen and not instructions.covers(section.text):
            chosen[words] = section
            room -= size
            byte_room -= byte_length(line)
    lines = [_line(section) for section in sorted(chosen.values(), key=_place)]
    if lines:
        lines.insert(0, _HEADING)
    if left_out := live - len(known):
        lines.append(_LEFT_OUT.format(left_out))
    return framed([*lines, *footer]), [*known, *by_path], instructions.watched


def _exported(index: Index, instructions: Instructions, agent: str) -> tuple[set[str], list[str]]:
    """Return the keys of what the host reads from an export: at once, and with a file."""
    if not instructions.exported and not instructions.exported_by_path:
        return set(), []
    scoped = [section for section in sections_with_paths(index) if section.is_scoped]
    at_once = {
        section.key
        for section in (*sections_for_spawn(index), *scoped)
        if is_for(section.agents, agent) and _item(section) in instructions.exported
    }
    later = (s.key for s in scoped if as_item(s.text) in instructions.exported_by_path)
    return at_once, [WITH_A_READ + key for key in later]


def _item(section: IndexedSection) -> str:
    return as_item(section.text, tuple(section.paths.split("\n")) if section.is_scoped else ())


def _taken_back(index: Index, instructions: Instructions) -> list[str]:
    """Return a line for each overridden statement that the host still gives from its own files."""
    overridden = overridden_in(index)
    exported = " ".join(" ".join(instructions.exported | instructions.exported_by_path).split())
    return [
        entry(name, statement, [_TAKEN_BACK])
        for name, statements in sorted(overridden.items())
        for statement in statements
        if statement in exported or instructions.says(statement)
    ][:_MOST_TAKEN_BACK]


def _line(section: IndexedSection) -> str:
    marks = caveats(section.stale)
    if section.subject:
        marks.append(section.subject)
    elif section.is_scoped:
        marks.append(f"for {', '.join(section.paths.split())}")
    return entry(section.id, section.text, marks)


def _ranked(index: Index, agent: str) -> list[IndexedSection]:
    # Age is counted from the newest note and not from today, so the clock alone changes nothing.
    newest = date.fromisoformat(latest_day(index) or "0001-01-01")

    def rank(section: IndexedSection) -> tuple[bool, int, float, int, str]:
        importance = section.importance
        recency = 0.5 ** ((newest - date.fromisoformat(section.day)).days / _HALF_LIFE_DAYS)
        weight = round(0.6 * importance + 0.25 * section.strength + 0.15 * recency, 3)
        weight -= _LATER_SECTION * _part(section)
        # No amount of freshness lifts trivia over a rule, or a rule over one that prevents harm.
        band = (importance >= CRITICAL_IMPORTANCE) + (importance > MINOR_IMPORTANCE)
        return section.pinned, band, weight, section.stamp, section.key

    sections = (s for s in sections_for_spawn(index) if is_for(s.agents, agent))
    return nlargest(_CONSIDERED, sections, key=rank)


def _place(section: IndexedSection) -> tuple[bool, float, int, str, int]:
    """Return a key for the order shown. It leaves out strength, which drifts from turn to turn."""
    age = -date.fromisoformat(section.day).toordinal()
    return not section.pinned, -section.importance, age, section.id, _part(section)


def _part(section: IndexedSection) -> int:
    """Return how many sections of its note come before a section."""
    return int(section.key.partition("/")[2] or 1) - 1
