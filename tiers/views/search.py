"""One search over all four tiers."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tiers.index.conversation import in_context
from tiers.index.ranking import ranked_sections, section_at
from tiers.index.refresh import refresh
from tiers.notes.kinds import Tier
from tiers.notes.scan import TIERS
from tiers.project.paths import Project, user_store
from tiers.system.errors import TiersError
from tiers.system.files import is_within
from tiers.text.terms import fold, terms
from tiers.workspace import Workspace, opened

if TYPE_CHECKING:
    from tiers.index.embed import Embedder
    from tiers.notes.note import Note

# Of two equally good matches, the one that someone chose to keep comes first.
_PRIOR = {"semantic": 1.0, "reflexion": 0.95, "session": 0.8, "transient": 0.7}
ALL_TIERS = tuple(_PRIOR)
_LEAST_COSINE = 0.3
_COSINE_WEIGHT = 1.0


@dataclass(frozen=True)
class Filters:
    """Dates are ISO and inclusive. `agent` is `main`, `subagent`, or an agent's type or id."""

    tiers: Collection[str] = ()
    tags: Collection[str] = ()
    agent: str = ""
    since: str = ""
    until: str = ""


@dataclass(frozen=True)
class SearchHit:
    """A note or message that was found. `path` is the note's file or the message's transcript.

    `role`, `uuid` and `line` are a message's. In a search of all projects, `project` is a project's
    root, or the user's store for a note that they all have.
    """

    id: str
    tier: str
    text: str
    date: str
    path: str
    role: str | None = None
    uuid: str | None = None
    line: int | None = None
    project: str | None = None


class Searcher:
    """Brings the indexes up to date once, for any number of queries."""

    def __init__(self, workspace: Workspace, filters: Filters) -> None:
        self._workspace = workspace
        self._filters = filters
        wanted = filters.tiers or ALL_TIERS
        self._note_tiers = [tier for tier in TIERS if tier in wanted]
        # Messages have no tags.
        self._has_messages = "session" in wanted and not filters.tags
        if self._note_tiers:
            workspace.refresh(*self._note_tiers)
        if self._has_messages:
            workspace.conversation.refresh()

    def search(self, query: str, limit: int) -> list[SearchHit]:
        return [hit for _, hit in self.scored(query, limit)]

    def scored(self, query: str, limit: int) -> list[tuple[float, SearchHit]]:
        """Return the best hits first, with scores that compare between tiers and projects."""
        wanted, ranked = set(terms(query)), []
        by_tier: dict[str, list[tuple[float, SearchHit]]] = {
            tier: self._notes(tier, query, limit) for tier in self._note_tiers
        }
        if self._has_messages:
            by_tier["session"] = self._messages(query, limit)
        for tier, scored in by_tier.items():
            if not scored:
                continue
            # BM25 is not comparable between indexes, so each tier is scaled by how complete its
            # best hit is.
            top, best = scored[0]
            fit = 0.3 + len(wanted & set(terms(best.text))) / (len(wanted) or 1)
            ranked += [(_PRIOR[tier] * fit * score / (top or 1), hit) for score, hit in scored]
        return sorted(ranked, key=lambda pair: -pair[0])[:limit]

    def _notes(self, tier: Tier, query: str, limit: int) -> list[tuple[float, SearchHit]]:
        workspace, filters = self._workspace, self._filters
        index = workspace.index
        is_filtered = filters.tags or filters.agent or filters.since or filters.until
        scores = dict(ranked_sections(index, tier, query, -1 if is_filtered else 3 * limit + 20))
        if embedder := self._embedder:
            scores = _blended(scores, embedder.nearest_sections(index, query, (tier,), 3 * limit))
        found: dict[str, tuple[float, SearchHit]] = {}
        for row in sorted(scores, key=lambda row: -scores[row]):
            note, text = section_at(index, row)
            if text and self._allows(note):
                hit = SearchHit(note["id"], tier, text, note["updated"], note["path"])
                found.setdefault(hit.id, (scores[row], hit))
            if len(found) == limit:
                break
        return list(found.values())

    def _allows(self, note: dict[str, Any]) -> bool:
        filters = self._filters
        tags = {fold(tag) for tag in note["tags"]}
        agents = {agent.lower() for agent in (*note["agents"], note["details"].get("agent", ""))}
        return (
            all(fold(tag.lstrip("#")) in tags for tag in filters.tags)
            and (not filters.agent or filters.agent.lower() in agents)
            and filters.since <= note["updated"] <= (filters.until or "9999")
        )

    def _messages(self, query: str, limit: int) -> list[tuple[float, SearchHit]]:
        workspace, found = self._workspace, list[tuple[float, SearchHit]]()
        allowed = self._allowed_messages
        scores = workspace.conversation.scores(query, allowed, limit)
        scores = in_context(workspace.state, query, scores)
        for message in sorted(scores, key=lambda message: (-scores[message], -message)):
            turn = workspace.state.messages.by_id(message)
            if turn and turn.text and (allowed is None or message in allowed):
                place = (turn.transcript, turn.role, turn.uuid, turn.line)
                hit = SearchHit(turn.key, "session", turn.text, turn.at, *place)
                found.append((scores[message], hit))
            if len(found) == limit:
                break
        return found

    @cached_property
    def _embedder(self) -> Embedder | None:
        # The index's copy of the settings spares a search the reading of them.
        index = self._workspace.index
        refresh(index)
        if index.get("settings")["embed_model"]:
            return self._workspace.embedder
        return None

    @cached_property
    def _allowed_messages(self) -> set[int] | None:
        filters = self._filters
        if not (filters.agent or filters.since or filters.until):
            return None
        until = filters.until or "9999"
        return self._workspace.state.messages.ids_within(filters.since, until, filters.agent)


class AllProjects:
    """A search of every project in turn. One that cannot be read is reported once, and left out."""

    def __init__(self, here: Project, filters: Filters, warn: Callable[[str], None]) -> None:
        from tiers.state.user_history import known_projects

        self._projects = known_projects(here)
        self._filters = filters
        self._warn = warn
        if not self._projects:
            raise TiersError("Tiers is not set up in any project; run `tiers init` in one.")

    def search(self, query: str, limit: int) -> list[SearchHit]:
        scores: dict[SearchHit, float] = {}
        for project in list(self._projects):
            for score, hit in self._scored(project, query, limit):
                home = user_store() if is_within(hit.path, user_store()) else project.root
                scores.setdefault(replace(hit, project=home), score)
        return sorted(scores, key=lambda found: -scores[found])[:limit]

    def _scored(self, project: Project, query: str, limit: int) -> list[tuple[float, SearchHit]]:
        try:
            with opened(project) as workspace:
                return Searcher(workspace, self._filters).scored(query, limit)
        except (TiersError, OSError, sqlite3.Error) as error:
            self._warn(f"{project.root} was not searched: {error}")
            self._projects.remove(project)
            return []


def _blended(lexical: dict[int, float], nearest: list[tuple[int, float]]) -> dict[int, float]:
    """Weighted scores, which measure better than fusing ranks."""
    top = max(lexical.values(), default=0) or 1
    scores = {name: score / top for name, score in lexical.items()}
    for name, cosine in nearest:
        if cosine >= _LEAST_COSINE:
            scores[name] = scores.get(name, 0) + _COSINE_WEIGHT * cosine
    return scores


def look_up(workspace: Workspace, query: str) -> list[Note]:
    """The lessons for an error or, failing that, those that share its words."""
    from tiers.reflexion.match import matching_lessons

    if best := matching_lessons(workspace.index, "", query):
        return [workspace.find(verdict.lesson) for verdict in best]
    hits = Searcher(workspace, Filters(["reflexion"])).search(query, 3)
    return [workspace.find(hit.id) for hit in hits]
