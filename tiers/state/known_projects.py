"""The projects that this user has set up."""

from __future__ import annotations

import os

from tiers.project.paths import Project, find_project
from tiers.state.user_history import opened_user_history


def known_projects(here: Project) -> list[Project]:
    """Return each project that has been opened, `here` first, without those gone or uninstalled."""
    with opened_user_history() as history:
        folders = filter(os.path.isdir, history.projects())
    found: dict[str, Project] = {}
    for project in (here, *map(find_project, folders)):
        if project.initialised and not os.path.exists(project.state_file("uninstalled")):
            found.setdefault(project.state_folder, project)
    return list(found.values())
