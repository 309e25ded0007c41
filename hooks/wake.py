"""Handing work to the worker."""

from __future__ import annotations

import os
import time

from tiers import hosts
from tiers.project import inbox
from tiers.project.paths import Project
from tiers.system.files import modified
from tiers.worker.launch import wake_worker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.index.index import Index

    from .agent import Agent

_PLACING_SECONDS = 2
# Transcripts in other folders are found at least this often.
_SWEEP_SECONDS = 3600


def on_stop(project: Project, transcripts: list[str], is_over: bool) -> None:
    for source in transcripts:
        if "\n" not in source:
            inbox.post(project, "ended" if is_over else "transcript", source)
    if inbox.waiting(project):
        wake_worker(project)


def catch_up(project: Project, host: str, is_index_behind: bool) -> None:
    """Wake the worker if anything has happened since it last ran."""
    if is_index_behind or inbox.waiting(project) or _is_sweep_due(project, host):
        try:
            inbox.post(project, "sweep")
            wake_worker(project)
        except OSError:
            pass


def await_places(agent: Agent) -> None:
    """Give the worker a moment to find the code of decisions, before the agent can edit it."""
    # A worker that has left its inbox unread is busy, and would not come in time.
    is_free = not inbox.waiting(agent.project)
    before = agent.using_index(_placed)
    catch_up(agent.project, agent.host, is_index_behind=True)
    deadline = time.monotonic() + _PLACING_SECONDS
    # An empty inbox means that the worker is done, or that it could not be told.
    while is_free and inbox.waiting(agent.project) and time.monotonic() < deadline:
        if agent.using_index(_placed) != before:
            return
        time.sleep(0.03)


def _placed(index: Index) -> object:
    return index.get("placed"), index.get("placed:git")


def _is_sweep_due(project: Project, host: str) -> bool:
    swept = modified(project.state_file("swept"))
    if abs(time.time() - swept) > _SWEEP_SECONDS:
        return True
    watched = (project.state_file("staging"), os.path.join(project.git_dir or "", "index"))
    if any(modified(path) >= swept for path in watched):
        return True
    hook = hosts.hook(host)
    return bool(hook and hook.has_written_since(project, swept))
