"""What hooks and the worker did where nobody was watching, for `status` and `doctor`.

Each fact is a small file, whose time or size is the value. Unlike a log, that needs no lock,
parsing or trimming, however many hooks run at once. On the hook path.
"""

from __future__ import annotations

import os
import time

from tiers.project.paths import Project
from tiers.system.errors import TiersError
from tiers.system.files import modified, read_text, remove, try_to_write

USAGE_FOLDER = "usage"
BRIEFED, RECALLED = "briefed", "recalled"
_DAY = 86400
_LOG_BYTES = 200_000


class Health:
    """When a part last worked and failed, or 0. A hook's part is its event, such as `Stop`."""

    def __init__(self, project: Project, part: str) -> None:
        self.part = part
        self.is_hook = part[0].isupper()
        self.worked = modified(project.state_file("health", f"{part}.ok"))
        self.failed = modified(project.state_file("health", f"{part}.error"))
        self.error = read_text(project.state_file("health", f"{part}.error"))

    @property
    def is_failing(self) -> bool:
        return self.failed >= self.worked and time.time() - self.failed < 7 * _DAY


def health_of_all(project: Project) -> list[Health]:
    folder = project.state_file("health")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    parts = {name.rpartition(".")[0] for name in names} - {""}
    return [Health(project, part) for part in sorted(parts)]


def current_error(project: Project, part: str) -> str:
    """Why a part last failed, unless it has worked since."""
    health = Health(project, part)
    return health.error if health.failed >= health.worked else ""


def report_health(project: Project, part: str, error: str = "") -> None:
    try_to_write(project.state_file("health", f"{part}.{'error' if error else 'ok'}"), error)


def forget_error(project: Project, part: str) -> None:
    remove(project.state_file("health", f"{part}.error"))


def log_failure(project: Project, part: str, error: BaseException) -> str:
    """Report a failure, and put a bug's traceback in the log, whose path is returned."""
    import traceback

    from tiers.redaction.redact import redact

    is_expected = isinstance(error, TiersError | OSError)
    report_health(
        project, part, redact(str(error) if is_expected else repr(error))[:500] or "failed"
    )
    path = project.state_file("errors.log")
    if not is_expected:
        has_room = os.path.exists(path) and os.path.getsize(path) < _LOG_BYTES
        try_to_write(path, redact("".join(traceback.format_exception(error))), append=has_room)
    return path


def report_fired(project: Project, host: str) -> None:
    """Record that a host just ran a hook, so that one which never does can be noticed."""
    try_to_write(project.state_file("fired", host), "")


def last_fired(project: Project, host: str) -> float:
    """With no host, return when any first did."""
    return modified(project.state_file("fired", host))


def count_use(project: Project, kind: str, times: int = 1) -> None:
    try_to_write(_day_file(project, kind, _today()), "." * times, append=True)


def uses_since(project: Project, kind: str, seconds: float) -> int:
    """Return the count from the day of a time until now."""
    days = range(int(seconds // _DAY), _today() + 1)
    return sum(len(read_text(_day_file(project, kind, day))) for day in days)


def start_of_last(days: int) -> int:
    """Return when the last few days began, today included. Days are those of UTC."""
    return (_today() - days + 1) * _DAY


def _today() -> int:
    return int(time.time() // _DAY)


def _day_file(project: Project, kind: str, day: int) -> str:
    return project.state_file(USAGE_FOLDER, f"{kind}-{day}")
