"""The notes that come with a file. It runs after every read, so it imports as little as it can."""

from __future__ import annotations

import os
import time

from tiers.index.index import Index
from tiers.index.knowledge import IndexedSection, sections_covering
from tiers.index.refresh import refresh
from tiers.semantic.render import caveats, entry, is_for

_OLD_DAYS = 90
Recalled = list[tuple[str, str]]


def for_paths(index: Index, paths: list[str], agent: str, seen: set[str]) -> Recalled:
    """Notes whose `paths` cover one of these files."""
    refresh(index, "semantic", by_folders=True)
    return covering(index, paths, agent, seen)


def covering(index: Index, paths: list[str], agent: str, seen: set[str]) -> Recalled:
    shown = (index.project.shown(path).replace(os.sep, "/") for path in paths)
    names = [name.encode(errors="replace").decode() for name in shown]
    found = [section for name in names for section in sections_covering(index, name)]
    new = {s.key: s for s in found if s.key not in seen and is_for(s.agents, agent)}
    return list(map(recalled, list(new.values())[: recall_limit(index)]))


def recalled(section: IndexedSection) -> tuple[str, str]:
    marks = caveats(section.stale)
    if section.day < time.strftime("%Y-%m-%d", time.gmtime(time.time() - _OLD_DAYS * 86400)):
        marks.append(f"from {section.day}")
    return section.key, entry(section.id, section.text, marks)


def recall_limit(index: Index) -> int:
    return int((index.get("settings") or {}).get("recall_limit", 0))
