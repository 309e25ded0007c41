"""One search over every project that the user has set up."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from tiers.hosts.reader import session_folders
from tiers.project.paths import Project, user_store
from tiers.state.known_projects import known_projects
from tiers.system.errors import TiersError
from tiers.system.files import is_within
from tiers.views.search import Filters, Hit, Searcher
from tiers.workspace import opened


@dataclass(frozen=True)
class ProjectHit:
    """`project` is a project's root, or the user's store for a note that all projects have."""

    project: str
    hit: Hit


class AllProjects:
    """Opens one project at a time. One that cannot be read is reported once, and left out."""

    def __init__(self, here: Project, filters: Filters, warn: Callable[[str], None]) -> None:
        self._projects = known_projects(here, session_folders())
        self._filters = filters
        self._warn = warn
        if not self._projects:
            raise TiersError("Tiers is not set up in any project; run `tiers init` in one.")

    def search(self, query: str, limit: int) -> list[ProjectHit]:
        scores: dict[ProjectHit, float] = {}
        for project in list(self._projects):
            for score, hit in self._scored(project, query, limit):
                if is_within(hit.path, user_store()):
                    home = user_store()
                else:
                    home = project.root
                scores.setdefault(ProjectHit(home, hit), score)
        return sorted(scores, key=lambda found: -scores[found])[:limit]

    def _scored(self, project: Project, query: str, limit: int) -> list[tuple[float, Hit]]:
        try:
            with opened(project) as workspace:
                return Searcher(workspace, self._filters).scored(query, limit)
        except (TiersError, OSError, sqlite3.Error) as error:
            self._warn(f"{project.root} was not searched: {error}")
            self._projects.remove(project)
            return []
