"""Whether everything works, and what to do about what does not."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tiers.hosts.reader import reader_of
from tiers.learning.thinkers import claude, codex
from tiers.learning.thinkers.model import ThinkerFailed
from tiers.project import inbox
from tiers.project.activity import health_of_all
from tiers.project.paths import WORKER_LOCK
from tiers.review.leaks import ROTATE, SCRUB, find_leaks
from tiers.session.ingest import unread
from tiers.session.locate import project_transcripts
from tiers.setup.wiring import wiring_of
from tiers.state.healing import set_aside_damaged
from tiers.system.clock import local_minute
from tiers.system.disks import shared_storage
from tiers.system.files import modified
from tiers.system.locks import is_held
from tiers.system.processes import git
from tiers.workspace import Workspace

_DAY = 86400
_NEAR_DELETION_DAYS, _DELETION_DAYS = 23, 30
_REMEDIES = {
    "thinker": "Mend the cause, then run `tiers upkeep`; no turn was lost.",
    "embeddings": "Mend the cause; until then everything works lexically.",
    "history": "Nothing to do; undo and ranking start afresh.",
    "transcripts": "Make the file readable, then run `tiers upkeep`.",
    "learning": "Mend the cause, then run `tiers upkeep`; the rest was learned.",
    "worker": "Run `tiers upkeep` to see it fail in the foreground.",
}


@dataclass(frozen=True)
class Finding:
    """The result of one check: `ok`, `note` or `problem`. Only a problem makes `doctor` exit 1."""

    subject: str
    status: str
    detail: str
    remedy: str = ""


def examine(workspace: Workspace) -> list[Finding]:
    checks = (_history, _wiring, _health, _worker, _store, _transcripts, _model)
    return [*(finding for check in checks for finding in check(workspace)), _secrets(workspace)]


def _secrets(workspace: Workspace) -> Finding:
    leaks = find_leaks(workspace)
    if not leaks.places:
        return Finding("secrets", "ok", "None was found in what Tiers keeps.")
    return Finding("secrets", "problem", f"Stored in {leaks}.", f"Run `{SCRUB}`. {ROTATE}")


def _wiring(workspace: Workspace) -> Iterator[Finding]:
    for found in wiring_of(workspace):
        yield Finding(f"{found.host} hooks".strip(), found.status, found.detail, found.remedy)
    if not shutil.which("tiers"):
        yield Finding(
            "command",
            "problem",
            "`tiers` is not on PATH, so slash commands fail.",
            "Install it with pipx or uv, or add its folder to PATH.",
        )


def _health(workspace: Workspace) -> Iterator[Finding]:
    parts = health_of_all(workspace.project)
    if not any(health.is_hook for health in parts):
        yield Finding("hooks", "note", "None has run yet.", "Start a new session in this project.")
    log = workspace.project.state_file("errors.log")
    for health in parts:
        part, detail = health.part, ""
        if health.worked:
            detail += f"Last worked {local_minute(health.worked)}. "
        if health.failed:
            detail += f"Last error {local_minute(health.failed)}: {health.error}"
        if health.is_failing:
            remedy = _REMEDIES.get(part, f"Mend the cause; a bug's traceback is in {log}.")
            yield Finding(part, "note" if part == "history" else "problem", detail.strip(), remedy)
        else:
            yield Finding(part, "ok", detail.strip())


def _worker(workspace: Workspace) -> Iterator[Finding]:
    project = workspace.project
    times = [modified(project.state_file("inbox", name)) for name in inbox.waiting(project)]
    if is_held(project.state_file(WORKER_LOCK)):
        yield Finding("worker", "ok", "Running now.")
    elif times and time.time() - min(times) > 3600:
        yield Finding(
            "worker",
            "problem",
            f"Work has waited since {local_minute(min(times))}.",
            "Run `tiers upkeep`.",
        )


def _store(workspace: Workspace) -> Iterator[Finding]:
    project = workspace.project
    store = os.path.realpath(project.store)
    shared, local = (os.path.join(store, "knowledge", name) for name in ("a.md", "local/a.md"))
    # With -v, git also prints a rule that begins with `!`, and so lets the file in.
    if git(project.root, "check-ignore", shared):
        rule = git(project.root, "check-ignore", "-v", shared) or "?"
        yield Finding(
            "store",
            "problem",
            f"Git ignores it ({rule.split()[0]}), so nothing can be shared.",
            "Remove that rule.",
        )
    elif git(project.root, "check-ignore", local) == "":
        yield Finding(
            "store", "problem", "Git does not ignore its local folders.", "Run `tiers init`."
        )
    if warnings := workspace.warnings():
        path, cause = warnings[0]
        more = ""
        if len(warnings) > 1:
            more = f" (and {len(warnings) - 1} more)"
        yield Finding(
            "store",
            "problem",
            f"{project.shown(path)}: {cause}{more}.",
            "Run `tiers lint` to see each.",
        )
    else:
        yield Finding("store", "ok", f"Every file in {project.store_name} reads cleanly.")


def _transcripts(workspace: Workspace) -> Iterator[Finding]:
    state = workspace.state
    found = project_transcripts(workspace.project, state)
    waiting = unread(state, found)
    cutoff = time.time() - _NEAR_DELETION_DAYS * _DAY
    old = [source for source in waiting if reader_of(source).modified(source) < cutoff]
    if old:
        detail = f"{len(old)} unread, and near the host's deletion at {_DELETION_DAYS} days."
        yield Finding("transcripts", "problem", detail, "Run `tiers upkeep` now.")
    else:
        skipped = state.cursors.skipped()
        yield Finding(
            "transcripts",
            "ok",
            f"{len(found)} found, {len(waiting)} with unread lines; {skipped} unknown records "
            "skipped.",
        )


def _model(workspace: Workspace) -> Iterator[Finding]:
    settings = workspace.settings
    today, month = workspace.state.calls.totals(1), workspace.state.calls.totals(30)
    if settings.thinker == "rules" and not month.calls:
        yield Finding("model", "ok", "None is called: the thinker is `rules`.")
        return
    detail = (
        f"{settings.thinker}: {today.calls} of {settings.daily_calls} calls today; in 30 days, "
        f"{month}."
    )
    try:
        if settings.thinker == "claude":
            detail += f" Paid for by {claude.account(settings).payer}."
        elif settings.thinker == "codex":
            detail += f" Paid for by {codex.payer(settings)}."
    except ThinkerFailed as error:
        yield Finding("model", "problem", str(error))
    if today.calls >= settings.daily_calls:
        yield Finding("model", "note", detail, "Turns wait for tomorrow, or raise daily_calls.")
    else:
        yield Finding("model", "ok", detail)


def _history(workspace: Workspace) -> Iterator[Finding]:
    workspace.state.close()
    del workspace.state
    for name in set_aside_damaged(workspace.project):
        detail = f"{name} was damaged and is now set aside; no memory was lost."
        yield Finding("history", "problem", detail, "Run `tiers upkeep`.")
    if kind := shared_storage(workspace.project.state_folder):
        yield Finding(
            "history",
            "note",
            f"It is kept on {kind}, where SQLite's write-ahead log can fail or be damaged.",
            "Keep the clone on a local disk, or use it from one machine. No note is at risk.",
        )
