"""The notes that come with a file. It runs after every read, so it imports as little as it can."""

from __future__ import annotations

import time

from tiers.index.index import Index
from tiers.index.knowledge import IndexedSection, sections_covering
from tiers.index.refresh import refresh
from tiers.semantic.render import caveats, entry, is_for
from tiers.text.markup import escape_tags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The characters for decisions, between a prompt and a file. Their frame brings it to 3,000.
ROOM = 2750
_OLD_DAYS = 90
Recalled = list[tuple[str, str]]


def for_paths(
    index: Index,
    paths: list[str],
    agent: str,
    seen: set[str],
    task: Callable[[], tuple[int, list[str]]],
) -> Recalled:
    """Return the notes for some files, and a line on the decisions that are left out.

    `task` gives the characters that the prompt has brought, and the decisions that fit it.
    """
    refresh(index, "semantic", by_folders=True)
    by_file = {
        name: [
            section for section in sections_covering(index, name) if is_for(section.agents, agent)
        ]
        for name in map(index.project.name_of, paths)
    }
    if all(section.key in seen for sections in by_file.values() for section in sections):
        return []
    given, fitting = task()
    wanted = [s for found in by_file.values() for s in _wanted(index, found, seen, fitting)]
    chosen = first_few(index, by_fit(wanted, fitting), ROOM - given)
    known = seen | {key for key, _ in chosen}
    for name, sections in by_file.items():
        left = sum(bool(section.subject) and section.key not in known for section in sections)
        key = f"more:{''.join(name.split())}"
        if left and key not in seen and _limit(index):
            more = f"{left} more on this file: `tiers why {escape_tags(name)}`."
            return [*chosen, (key, more)]
    return chosen


def _wanted(
    index: Index, sections: list[IndexedSection], seen: set[str], fitting: list[str]
) -> list[IndexedSection]:
    """Of many decisions on a file, an agent that has some gets more only if they fit its task."""
    decided = [section.key for section in sections if section.subject]
    is_choosy = len(decided) > _limit(index) and not seen.isdisjoint(decided)
    new = [section for section in sections if section.key not in seen]
    return [s for s in new if not (is_choosy and s.subject) or s.key in fitting[:5]]


def by_fit(sections: list[IndexedSection], fitting: list[str]) -> list[IndexedSection]:
    """Return first the decisions that fit a task, then rules, and then the newest decisions."""
    places = {key: place for place, key in enumerate(fitting)}
    rules = [section for section in sections if not section.subject]
    newest = sorted((s for s in sections if s.subject), key=lambda s: s.day, reverse=True)
    return sorted(rules + newest, key=lambda section: places.get(section.key, len(places)))


def first_few(index: Index, sections: list[IndexedSection], room: int) -> Recalled:
    """Return the entries of the first sections. Of decisions, one is given whatever the room."""
    chosen: dict[str, str] = {}
    limit, has_decision = _limit(index), False
    for section in sections:
        if len(chosen) >= limit:
            break
        line = _entry(section)
        is_limited = has_decision or (section.subject and chosen)
        if section.key not in chosen and not (is_limited and len(line) > room):
            chosen[section.key] = line
            room -= len(line)
            has_decision |= bool(section.subject)
    return list(chosen.items())


def _entry(section: IndexedSection) -> str:
    marks = [section.subject, *caveats(section.stale)]
    if section.day < time.strftime("%Y-%m-%d", time.gmtime(time.time() - _OLD_DAYS * 86400)):
        marks.append(f"from {section.day}")
    return entry(section.id, section.text, marks)


def _limit(index: Index) -> int:
    return int((index.get("settings") or {}).get("recall_limit", 0))
