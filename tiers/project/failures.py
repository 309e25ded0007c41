"""Keeping a record of what went wrong where nobody was watching."""

from __future__ import annotations

import os
import traceback
from contextlib import suppress

from tiers.project.health import report_health
from tiers.project.paths import Project
from tiers.redaction.redact import redact
from tiers.system.errors import TiersError
from tiers.system.files import write_text

_LOG_BYTES = 200_000


def log_failure(project: Project, part: str, error: BaseException) -> str:
    """Note a failure for `doctor`, and a bug's traceback in the log, whose path is returned."""
    is_expected = isinstance(error, TiersError | OSError)
    report_health(
        project, part, redact(str(error) if is_expected else repr(error))[:500] or "failed"
    )
    path = project.state_file("errors.log")
    if not is_expected:
        with suppress(OSError):
            has_room = os.path.exists(path) and os.path.getsize(path) < _LOG_BYTES
            write_text(path, redact("".join(traceback.format_exception(error))), append=has_room)
    return path
