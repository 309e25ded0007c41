"""Whether hooks reach the agents that work in this checkout, for `status` and `doctor`."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, replace
from typing import Literal

from tiers import hosts
from tiers.hosts.config import Diagnosis
from tiers.project.activity import health_of_all, last_fired
from tiers.project.paths import Project
from tiers.session.locate import installed_hosts
from tiers.system.clock import local_minute
from tiers.system.errors import TiersError
from tiers.system.files import modified
from tiers.workspace import Workspace

_WEEK = 7 * 86400
# A transcript grows without any hook while an agent thinks, or uses tools that have none.
_LONGEST_GAP = 1800
# The session that ran `init` may write a little more.
_AFTER_INIT = 60


@dataclass(frozen=True)
class Wiring:
    """How one host's hooks stand. `host` is empty for what holds of them all."""

    host: str
    status: Literal["ok", "note", "problem"]
    detail: str
    remedy: str = ""


def wiring_of(workspace: Workspace) -> list[Wiring]:
    """Try each host's registered command, and compare its sessions with its hooks' last run."""
    project = workspace.project
    if os.path.exists(project.state_file("uninstalled")):
        return [Wiring("", "problem", "Tiers was uninstalled here.", "Run `tiers init`.")]
    names = installed_hosts(workspace.state)
    if not names:
        return [_unregistered(project)]
    found = {name: hosts.setup(name).diagnose(project.root) for name in names}
    is_served = any(diagnosis.status != "problem" for diagnosis in found.values())
    return [_explained(project, name, found[name], is_served) for name in names]


def failed_runs(project: Project) -> list[Wiring]:
    """Return the latest failure of a hook that has not worked since, if there is one."""
    if os.path.exists(project.state_file("uninstalled")):
        return []
    failing = [health for health in health_of_all(project) if health.is_hook and health.is_failing]
    if not failing:
        return []
    latest = max(failing, key=lambda health: health.failed)
    detail = f"{latest.part} last failed: {latest.error}"
    return [Wiring("", "problem", detail, "Run `tiers doctor`.")]


def _unregistered(project: Project) -> Wiring:
    if silence := _silence(project, hosts.DEFAULT):
        return replace(silence, remedy="Run `tiers init`, or turn the plugin on.")
    if last_fired(project, hosts.DEFAULT):
        return Wiring(hosts.DEFAULT, "ok", "They run, though `init` did not register them.")
    remedy = "Run `tiers init`, unless the plugin provides them."
    return Wiring("", "note", "None were registered by `init`.", remedy)


def _explained(project: Project, name: str, found: Diagnosis, is_served: bool) -> Wiring:
    # A worktree is often made for one agent, and then needs no other's hooks.
    if found.is_absent and project.worktree and is_served:
        return Wiring(name, "note", "Not registered in this worktree.", found.remedy)
    if found.status != "problem" and (silence := _silence(project, name)):
        return replace(silence, remedy=found.remedy or silence.remedy)
    detail = found.detail.removeprefix(project.root + os.sep)
    return Wiring(name, found.status, detail, found.remedy)


def _silence(project: Project, name: str) -> Wiring | None:
    """Report a recent session that ran no hook. It may have been meant, so it is only a note."""
    reader = hosts.transcripts(name)
    try:
        latest = max(map(reader.modified, reader.find(project)), default=0)
    except (OSError, TiersError):
        return None
    now = time.time()
    if not max(_accounted_for(project, name), now - _WEEK) < latest <= now:
        return None
    remedy = hosts.setup(name).next_step or "Start a new session, without TIERS_DISABLE."
    return Wiring(name, "note", f"None ran in the session of {local_minute(latest)}.", remedy)


def _accounted_for(project: Project, name: str) -> float:
    """Return the time until which a host's sessions say nothing against its hooks."""
    # An older release did not record whose hook ran, so any run from that time will do.
    fired = (
        last_fired(project, name)
        or last_fired(project, "")
        or max((health.worked for health in health_of_all(project) if health.is_hook), default=0)
    )
    return max(fired + _LONGEST_GAP, modified(project.state_file("store")) + _AFTER_INIT)
