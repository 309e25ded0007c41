"""The public Python interface. Everything else in the package is internal and may change.

>>> from tiers.api import Tiers
>>> memory = Tiers(".")
>>> memory.remember("Prices are stored as integer cents.")
>>> memory.search("prices")
"""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from typing import Literal, TypeVar

from tiers import hosts
from tiers.exchange.targets import keeping_current as _keeping_current
from tiers.notes.note import Note as _Note
from tiers.project.paths import require_project as _require_project
from tiers.reflexion import match as _match
from tiers.reflexion import record as _record
from tiers.reflexion.lesson import Lesson as _Lesson
from tiers.semantic import remember as _remember
from tiers.semantic.load import load as _load
from tiers.state.healing import again_if_healed as _again_if_healed
from tiers.system.errors import TiersError
from tiers.views import search as _search
from tiers.views.fit import fit_of as _fit_of
from tiers.workspace import opened as _opened

__all__ = ["Memory", "Remembered", "SearchResult", "Tiers", "TiersError"]

_log = logging.getLogger("tiers")
_Word = TypeVar("_Word", bound=str)
Scope = Literal["local", "shared", "user"]
Tier = Literal["session", "semantic", "reflexion", "transient"]


@dataclass(frozen=True)
class Memory:
    """A note, with the fields of the same names in `tiers list --json`."""

    id: str
    tier: str
    status: str
    scope: str
    title: str
    text: str
    path: str
    tags: tuple[str, ...]
    loads: bool = False


@dataclass(frozen=True)
class Remembered:
    """`op` is ADD, UPDATE, DELETE or NOOP. `conflicts` are memories that it may contradict."""

    op: str
    id: str
    conflicts: tuple[str, ...]


@dataclass(frozen=True)
class SearchResult:
    id: str
    tier: str
    text: str


class Tiers:
    """The memory of the project that holds `path`, where `tiers init` must have been run.

    It keeps nothing open between calls, so threads may share it. Failures raise `TiersError`.
    """

    def __init__(self, path: str | os.PathLike[str] = ".") -> None:
        self._project = _require_project(os.fspath(path))

    @_again_if_healed
    def remember(self, text: str, *, scope: Scope = "local") -> Remembered:
        """Save a statement as the user's own. A repeat reinforces, and a correction replaces."""
        with _keeping_current(self._project, _log.info), _opened(self._project) as workspace:
            outcome = _remember.remember(
                workspace, text, _one_of(scope, ("local", "shared", "user"))
            )
        return Remembered(outcome.op, outcome.note.id, outcome.conflicts)

    @_again_if_healed
    def forget(self, memory_id: str) -> None:
        with _keeping_current(self._project, _log.info), _opened(self._project) as workspace:
            _remember.forget(workspace, [memory_id])

    @_again_if_healed
    def memories(self) -> list[Memory]:
        """What is live in tiers 2 to 4."""
        with _opened(self._project) as workspace:
            loading = _fit_of(workspace).whole
            return [_memory(note, note.id in loading) for note in workspace.notes()]

    @_again_if_healed
    def search(
        self, query: str, *, tier: Tier | None = None, limit: int = 10
    ) -> list[SearchResult]:
        """Matches in all four tiers, or in one, best first."""
        filters = _search.Filters([_one_of(tier, _search.ALL_TIERS)] if tier else [])
        with _opened(self._project) as workspace:
            hits = _search.Searcher(workspace, filters).search(query, limit)
        return [SearchResult(hit.id, hit.tier, hit.text) for hit in hits]

    @_again_if_healed
    def load(self, *, agent: str = "main") -> str:
        """The text that an agent of this type is given at its start."""
        with _opened(self._project) as workspace:
            return _load(workspace.index, hosts.DEFAULT, agent.lower())[0]

    @_again_if_healed
    def add_lesson(
        self,
        *,
        issue: str,
        solution: str,
        cause: str = "",
        prevention: str = "",
        command: str = "",
        error: str = "",
    ) -> Memory:
        """Record a local lesson. `error` is the failing command's output, as printed."""
        lesson = _Lesson(issue, solution, cause, prevention, command, error)
        with _opened(self._project) as workspace:
            return _memory(_record.record(workspace, lesson, "local", {}))

    @_again_if_healed
    def match_lesson(self, error: str, *, command: str = "") -> Memory | None:
        """The lesson that the failure hook would give for this output, if any."""
        with _opened(self._project) as workspace:
            best = _match.matching_lessons(workspace.index, command, error)
            if best:
                return _memory(workspace.find(best[0].lesson))
            return None


def _memory(note: _Note, loads: bool = False) -> Memory:
    own = ("id", "tier", "status", "scope", "title", "text", "path", "tags")
    return Memory(**{name: getattr(note, name) for name in own}, loads=loads)


def _one_of(value: _Word, choices: tuple[str, ...]) -> _Word:
    if value not in choices:
        raise TiersError(f"`{value}` is not known; use one of {', '.join(choices)}.")
    return value
