"""Notes that the user shared on another branch, and that agents on this one therefore lack."""

from __future__ import annotations

from tiers.index.catalog import live_ids
from tiers.project import held_by_git
from tiers.workspace import Workspace


def on_other_branches(workspace: Workspace) -> list[str]:
    """Return their ids."""
    workspace.refresh("semantic", "reflexion")
    missing = workspace.state.memories.shared_ids().difference(live_ids(workspace.index))
    names = held_by_git.added_elsewhere(workspace.project) if missing else set()
    # The name of a file that Tiers wrote ends in its note's id.
    return sorted(missing & {name.removesuffix(".md").rpartition("-")[2] for name in names})
