"""The worker: it learns what there is to learn, and exits."""

from __future__ import annotations

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tiers import hosts
from tiers.guards.arming import arm_guards
from tiers.index.catalog import each_note
from tiers.index.expand import expand_knowledge
from tiers.index.indexer import SETTLING_SECONDS
from tiers.index.knowledge import git_stamp
from tiers.index.places import place_decisions
from tiers.project import inbox
from tiers.project.activity import USAGE_FOLDER, forget_error, log_failure, report_health
from tiers.project.caches import drop_unused_caches
from tiers.project.paths import LONG_WAIT, WORKER_LOCK, Project, require_project
from tiers.reflexion.mine import Miner
from tiers.reflexion.prepare import prepare_lessons
from tiers.review.staleness import find_stale
from tiers.review.unmerged import on_other_branches
from tiers.semantic.load import load
from tiers.session.ingest import ingest, unread
from tiers.session.locate import project_transcripts, with_subagents
from tiers.state.healing import Healed
from tiers.state.journal import mark_rankings_changed
from tiers.state.outcomes import outcomes_in
from tiers.system.clock import now
from tiers.system.files import write_text
from tiers.system.locks import Busy, Lock
from tiers.text.digests import short_digest
from tiers.text.width import shorten
from tiers.worker.backlog import helped
from tiers.worker.learn import Advance, Learned, Run, record_sessions
from tiers.worker.thinker_choice import tell_once
from tiers.workspace import Workspace, opened

_HOOK_FILE_SECONDS = 30 * 86400
_TOLD = {
    "learned": "Learned",
    "promoted": "Learned",
    "retracted": "Retired",
    "overridden": "No longer loading",
    "disarmed": "Agents are no longer stopped before",
    "limited": "Now given only with its code:",
    "recorded": "Recorded the lesson",
    "guarded": "Agents will be stopped before",
}

Progress = Callable[[list[str]], Iterable[str]]


def upkeep(
    project: Project,
    progress: Progress = iter,
    offline: bool = False,
    advance: Advance | None = None,
) -> Learned:
    """Do the worker's job now, after waiting for a running one."""
    work = partial(_round, progress=progress, in_foreground=True, offline=offline, advance=advance)
    learned = _in_turn(project, LONG_WAIT, work)
    work_off_inbox(project)
    return learned


def work_off_inbox(project: Project) -> list[Learned]:
    """Looking again after releasing the lock catches what a hook posted while it was held."""
    done = []
    with suppress(Busy):
        while inbox.waiting(project):
            done.append(_in_turn(project, 0.2, partial(_round, progress=iter, in_foreground=False)))
            _tell(project, done[-1])
    return done


def _in_turn(project: Project, patience: float, work: Callable[[Workspace], Learned]) -> Learned:
    with Lock(project.state_file(WORKER_LOCK), patience):
        # A round goes on from where the last one stopped, so it can always be run again.
        with suppress(Healed), opened(project) as workspace:
            return work(workspace)
        with opened(project) as workspace:
            return work(workspace)


def _round(
    workspace: Workspace,
    progress: Progress,
    in_foreground: bool,
    offline: bool = False,
    advance: Advance | None = None,
) -> Learned:
    project = workspace.project
    mail = inbox.read_all(project)
    # A hook may be waiting for this, and a model can take minutes.
    place_decisions(workspace.index)
    stopped = [(m[0], m[-1]) for m in mail.values() if m[0] in ("transcript", "ended")]
    transcripts = [path for _, main in stopped for path in with_subagents(main)]
    if in_foreground or ["sweep"] in mail.values():
        transcripts = _sweep(workspace) + transcripts
    _read_all(workspace, transcripts, progress)
    for kind, main in stopped:
        if kind == "ended":
            workspace.state.sessions.mark_over(main)
    _record_outcomes(workspace, mail)
    for name in mail:
        inbox.discard(project, name)
    run = Run(workspace, "worker")
    learned = run.finish(run.think(in_foreground, offline, advance))
    record_sessions(workspace)
    _mark_stale(workspace, in_foreground)
    prepare_for_hooks(workspace, in_foreground)
    _forget_old_hook_files(project)
    _forget_removed_worktrees(workspace)
    _tell_of_other_branches(workspace)
    tell_once(workspace)
    report_health(project, "worker")
    return learned


def read_past(workspace: Workspace, progress: Progress) -> None:
    """Copy the project's transcripts into the history, and learn nothing yet."""
    with Lock(workspace.project.state_file(WORKER_LOCK), LONG_WAIT):
        _read_all(workspace, _sweep(workspace), progress)


def _sweep(workspace: Workspace) -> list[str]:
    project = workspace.project
    write_text(project.state_file("swept"), "")
    # A sweep tries everything again, so what still fails is reported again.
    for part in ("transcripts", "learning"):
        forget_error(project, part)
    return project_transcripts(project, workspace.state)


def _read_all(workspace: Workspace, transcripts: list[str], progress: Progress) -> None:
    waiting = unread(workspace.state, dict.fromkeys(transcripts))
    with helped(workspace, waiting):
        for path in progress(waiting):
            try:
                ingest(workspace, [path], Miner)
            except sqlite3.DatabaseError:
                raise
            except Exception as error:  # noqa: BLE001 - one file must not stop the others
                log_failure(workspace.project, "transcripts", error)


def prepare_for_hooks(workspace: Workspace, is_forced: bool = False) -> None:
    """Do now what the next hook or search would otherwise have to."""
    time.sleep(SETTLING_SECONDS)
    workspace.refresh()
    workspace.conversation.refresh()
    if embedder := workspace.embedder:
        expand_knowledge(workspace.index, embedder)
    prepare_lessons(workspace.index)
    place_decisions(workspace.index, is_forced)
    arm_guards(workspace.index)
    load(workspace.index, hosts.DEFAULT, "main")


def _record_outcomes(workspace: Workspace, mail: dict[str, list[str]]) -> None:
    if outcomes := outcomes_in(mail):
        with workspace.state.transaction():
            for outcome in outcomes:
                workspace.state.outcomes.add(outcome)
        mark_rankings_changed(workspace.project)


def _mark_stale(workspace: Workspace, is_forced: bool) -> None:
    project, state = workspace.project, workspace.state
    workspace.refresh("semantic")
    marked = state.memories.stale_reasons(project.worktree)
    # A file deleted or restored without git's knowledge changes no stamp, hence the hour.
    git_index = git_stamp(workspace.index)
    notes = workspace.index.get("files:semantic")
    inputs = short_digest(f"{project.root} {notes} {git_index} {now()[:13]}")
    if inputs == state.meta.get("stale_inputs") and not marked and not is_forced:
        return
    outdated = find_stale(project, each_note(workspace.index, "semantic"))
    found = {stale.note.id: stale.reason for stale in outdated}
    with state.transaction():
        state.memories.replace_stale_reasons(project.worktree, found)
        state.meta.set("stale_inputs", inputs)
    if found != marked:
        mark_rankings_changed(project)


def _forget_old_hook_files(project: Project) -> None:
    folders = (Path(project.state_file(name)) for name in ("agents", USAGE_FOLDER))
    for path in (path for folder in folders for path in folder.glob("*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _HOOK_FILE_SECONDS:
                path.unlink()


def _forget_removed_worktrees(workspace: Workspace) -> None:
    """All of it can be rebuilt, so a worktree on a disk that is only unplugged loses nothing."""
    project, memories = workspace.project, workspace.state.memories
    live = {name for name, root in project.worktrees().items() if os.path.isdir(root)}
    live |= {"", project.worktree}
    drop_unused_caches(project, live)
    for name in memories.stale_worktrees() - live:
        with workspace.state.transaction():
            memories.replace_stale_reasons(name, {})


def _tell_of_other_branches(workspace: Workspace) -> None:
    """Say so once for each note, since people go back and forth between branches."""
    meta, key = workspace.state.meta, "told:other_branches"
    told = meta.get(key).split()
    if new := [name for name in on_other_branches(workspace) if name not in told]:
        meta.set(key, " ".join(told + new))
        inbox.tell_user(
            workspace.project,
            f"Agents on this branch lack what you shared on another ({shorten(', '.join(new), 60)})"
            ", until you merge or rebase.",
        )


def _tell(project: Project, learned: Learned) -> None:
    gone = {step.memory for step in learned.steps if step.verb == "merged"}
    for step in learned.steps:
        if step.verb in _TOLD and step.memory not in gone:
            if step.verb in ("retracted", "overridden", "disarmed", "limited"):
                remedy = f"tiers undo {learned.change}"
            else:
                remedy = f"tiers forget {step.memory}"
            inbox.tell_user(
                project, f"{_TOLD[step.verb]} “{shorten(step.text, 120)}” (undo: {remedy})"
            )


def main() -> None:
    project = require_project(sys.argv[1])
    try:
        work_off_inbox(project)
    except Exception as error:  # noqa: BLE001 - nobody sees this process's output
        log_failure(project, "worker", error)


if __name__ == "__main__":
    main()
