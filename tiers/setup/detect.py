"""What `init` finds already there: the hosts to set up, and memories to import."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from tiers import hosts
from tiers.exchange.archive import import_path
from tiers.hosts.instruction_files import other_memories
from tiers.project.paths import Project
from tiers.setup.install import check_host
from tiers.system.errors import TiersError
from tiers.workspace import opened


def hosts_to_wire(project: Project, for_user: bool) -> tuple[list[str], list[str]]:
    """Return the default host and the installed ones, and why any of those was passed over."""
    names, reasons = [hosts.DEFAULT], []
    for name in hosts.NAMES:
        if name == hosts.DEFAULT or not _is_installed(name):
            continue
        # Nobody asked for this host, so its trouble must not stop the others.
        try:
            check_host(project, name, for_user)
        except TiersError as error:
            reasons.append(f"{name} was found but not set up: {error}")
        else:
            names.append(name)
    return names, reasons


def _is_installed(name: str) -> bool:
    """A host is named after its command. One that an editor runs shows only by its folder."""
    folder = Path(hosts.instructions(name).user_folder())
    # Antigravity, which runs none of our hooks, keeps its files in Gemini CLI's folder.
    return bool(shutil.which(name)) or (
        os.path.isdir(folder) and not any(folder.glob("antigravity*"))
    )


@dataclass(frozen=True)
class Importable:
    name: str
    path: str
    notes: int


def importable(project: Project) -> list[Importable]:
    """Return the places from which `import` would add a note. Nothing is imported."""
    found = []
    for name, path in other_memories(project):
        try:
            with opened(project) as workspace:
                added = import_path(workspace, Path(path), dry_run=True).added
        except (TiersError, OSError):
            # It is only a hint, and must not fail a set-up that is complete.
            continue
        if added:
            found.append(Importable(name, path, len(added)))
    return found
