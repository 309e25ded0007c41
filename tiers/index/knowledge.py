"""Sections of knowledge out of the index. On the hook path."""

from __future__ import annotations

import os

from tiers.index.index import Index
from tiers.system.files import is_current, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LONGEST_PATH = 500
_SELECT = """
SELECT sections.id, key, coalesce(given, text), terms, related, triggers, agents, paths, is_scoped,
    day, stamp, pinned, importance, coalesce(strength, 1), coalesce(stale, ''), subject
FROM sections JOIN notes ON notes.row = note LEFT JOIN rankings ON rankings.id = sections.id
WHERE sections.tier = 'semantic' AND given IS NOT ''
    AND NOT (is_scoped AND paths = '' AND subject = '')
"""
_PLACED = "SELECT row FROM places JOIN sections ON id = places.note WHERE"


class IndexedSection:
    """A section with all that ranks it. Lists are text: terms by spaces, others by lines.

    Its `text` is without the statements that a newer note overrides.
    It `is_scoped` if its `paths` are the note's own, and so keep it from loading at a spawn.
    A decision is always scoped, and has a `subject`. Any other that is scoped to no paths is for
    use on request, and only search finds it.
    """

    # In the order of the columns of `_SELECT`.
    id: str
    key: str
    text: str
    terms: str
    related: str
    triggers: str
    agents: str
    paths: str
    is_scoped: bool
    day: str
    stamp: int
    pinned: bool
    importance: float
    strength: float
    stale: str
    subject: str

    def __init__(self, row: tuple[object, ...]) -> None:
        for name, value in zip(IndexedSection.__annotations__, row, strict=True):
            setattr(self, name, value)


def sections_for_spawn(index: Index) -> Iterator[IndexedSection]:
    return map(IndexedSection, index.db.execute(f"{_SELECT} AND (pinned OR NOT is_scoped)"))


def sections_with_paths(index: Index) -> list[IndexedSection]:
    return list(map(IndexedSection, index.db.execute(f"{_SELECT} AND paths != ''")))


def sections_covering(index: Index, name: str) -> list[IndexedSection]:
    """Return the sections whose `paths` or `symbols` lead to a file, without looking at others."""
    starts = [name[:length] for length in range(min(len(name), _LONGEST_PATH) + 1)]
    marks = ", ".join("?" * len(starts))
    query = f"SELECT section FROM globs WHERE start IN ({marks}) AND ? GLOB pattern"
    query += f" UNION {_PLACED} file = ?"
    rows = index.db.execute(f"{_SELECT} AND sections.row IN ({query})", [*starts, name, name])
    return list(map(IndexedSection, rows))


def sections_about(index: Index, names: list[str], file: str = "") -> list[IndexedSection]:
    """Return the sections that are tied to some symbols, anywhere or in one file."""
    query = f"{_PLACED} name IN ({', '.join('?' * len(names))}) AND ? IN ('', file)"
    rows = index.db.execute(f"{_SELECT} AND sections.row IN ({query})", [*names, file])
    return list(map(IndexedSection, rows))


def files_with_symbols(index: Index) -> list[str]:
    query = "SELECT DISTINCT file FROM places WHERE name != '' AND file != ''"
    return [file for (file,) in index.db.execute(query)]


def placed_files(index: Index) -> list[str]:
    rows = index.db.execute("SELECT DISTINCT file FROM places WHERE file != ''")
    return [os.path.join(index.project.root, file) for (file,) in rows]


def git_stamp(index: Index) -> int:
    return stamp_of(os.path.join(index.project.git_dir or index.project.state_folder, "index"))


def may_have_moved(index: Index) -> bool:
    """Whether git has changed a file with a decision's code since that was placed."""
    if index.get("placed:git") in (None, git_stamp(index)):
        return False
    return not is_current(index.get("placed:files"))


def symbols_in(index: Index, file: str) -> list[str]:
    query = "SELECT DISTINCT name FROM places WHERE file = ? AND name != ''"
    return [name for (name,) in index.db.execute(query, (file,))]


def sections_matching(index: Index, query: str, limit: int) -> list[IndexedSection]:
    best = "SELECT rowid FROM knowledge_terms WHERE knowledge_terms MATCH ? ORDER BY rank LIMIT ?"
    rows = index.db.execute(f"{_SELECT} AND sections.row IN ({best})", (query, limit))
    return list(map(IndexedSection, rows))


def records_on_branch(
    index: Index, branch: str, status: str, since: str, but_session: str
) -> list[tuple[str, str, str, str]]:
    """Return the id, day, title and text of a branch's reflections of some status, newest first."""
    query = """
    SELECT id, json_extract(data, '$.created') AS day, json_extract(data, '$.title'),
        json_extract(data, '$.text')
    FROM notes WHERE tier = 'transient' AND json_extract(data, '$.details.status') = ? AND day >= ?
        AND coalesce(json_extract(data, '$.details.branch'), '') = ?
        AND json_extract(data, '$.details.session') IS NOT ?
    ORDER BY day DESC, stamp DESC
    """
    return index.db.execute(query, (status, since, branch, but_session)).fetchall()


def audiences(index: Index) -> list[str]:
    """Return the `agents` of every section that is in force."""
    query = "SELECT agents FROM sections WHERE tier = 'semantic' AND given IS NOT ''"
    return [agents for (agents,) in index.db.execute(query)]


def latest_day(index: Index) -> str:
    (day,) = index.db.execute("SELECT max(day) FROM sections WHERE tier = 'semantic'").fetchone()
    return str(day or "")


def uses_of(index: Index, term: str) -> dict[str, int]:
    """Return in how many sections a term is, by column: `terms`, `triggers` and `related`."""
    return dict(index.db.execute("SELECT col, doc FROM knowledge_counts WHERE term = ?", (term,)))
