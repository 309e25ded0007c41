"""`tiers reflect`: a run of the worker on request, with a thinker or with the host agent.

The record that it leaves is written by `transient/reflection.py`.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tiers.hosts.reader import check_readable
from tiers.index.indexer import SETTLING_SECONDS
from tiers.learning.apply import Extraction
from tiers.learning.brief import knowledge_brief
from tiers.learning.replies import ExtractionReply, read_reply, safe_texts
from tiers.learning.thinkers.model import parse_json
from tiers.learning.verify import Repository, verify
from tiers.notes.note import Note
from tiers.project import inbox
from tiers.project.paths import LONG_WAIT, WORKER_LOCK
from tiers.reflexion.mine import Miner
from tiers.revision import Revision
from tiers.session.ingest import ingest, unread
from tiers.session.locate import with_subagents
from tiers.system.locks import Lock
from tiers.system.templates import render
from tiers.transient.reflection import WRITTEN_LISTS, Sections, write_reflection
from tiers.transient.unfinished import UNFINISHED
from tiers.transient.work import Work
from tiers.worker.backlog import helped
from tiers.worker.launch import wake_worker
from tiers.worker.learn import Learned, Run, record_sessions
from tiers.worker.run import Progress
from tiers.workspace import Workspace

# Longer output of a skill's inline command is spilled to a file.
_BRIEF_TOKENS = 6000


@dataclass(frozen=True)
class Reflection:
    learned: Learned
    record: Note | None
    skipped: int


def reflect(
    workspace: Workspace,
    transcripts: list[str],
    focus: str,
    progress: Progress = iter,
    dry_run: bool = False,
) -> Reflection:
    with reading(workspace, transcripts, progress):
        # A rehearsal spends nothing on a model.
        run = Run(workspace, "reflect", dry_run)
        found = run.think(is_urgent=True, offline=dry_run)
        return _conclude(workspace, transcripts, focus, found, {}, run)


def brief_for_agent(workspace: Workspace, transcript: str) -> str:
    """The brief for the turns of a session that no model has seen yet."""
    if workspace.state.is_read_only:
        workspace.rehearse()
    with reading(workspace, [transcript]):
        waiting = workspace.state.messages.for_model_in(transcript)
        brief = None
        if waiting:
            summary = workspace.state.summaries.get(transcript)
            folders = Repository(workspace).listing()
            brief = knowledge_brief(workspace, waiting, _BRIEF_TOKENS, summary, folders)
        workspace.state.meta.set(
            f"briefed:{transcript}",
            json.dumps([turn.key for turn in brief.new] if brief else []),
        )
    if not brief:
        nothing = "There are no new messages to learn from, so send an empty list of operations."
        return f"{nothing}\n\n{render('prompts/own_reflection.md')}"
    parts = [render("prompts/extract.md"), render("prompts/own_reflection.md"), brief.text]
    if more := len(waiting) - len(brief.new):
        again = "After applying, run `tiers reflect --brief` for them."
        parts.append(f"{more} later messages did not fit. {again}")
    return "\n".join(parts)


def apply_from_agent(
    workspace: Workspace, transcript: str, focus: str, answer: str, dry_run: bool
) -> Reflection:
    state = workspace.state
    with reading(workspace, [transcript]):
        workspace.refresh()
        given = parse_json(answer)
        reply = read_reply(given, ExtractionReply)
        operations, written = verify(workspace, reply, None), _written_sections(given)
        briefed = json.loads(state.meta.get(f"briefed:{transcript}") or "[]")
        found = Extraction(True, operations, briefed, tidying=reply.tidying)
        if reply.summary:
            state.summaries.save(transcript, reply.summary)
            written["summary"] = [reply.summary]
        return _conclude(
            workspace, [transcript], focus, found, written, Run(workspace, "reflect", dry_run)
        )


@contextmanager
def reading(
    workspace: Workspace, transcripts: list[str], progress: Progress = iter
) -> Iterator[None]:
    """Read transcripts in the worker's place, and hand back what hooks post meanwhile."""
    project = workspace.project
    for path in transcripts:
        check_readable(path)
    if workspace.is_rehearsal and workspace.state.is_read_only:
        ingest(workspace, unread(workspace.state, _with_subagents(transcripts)), Miner)
        yield
        return
    try:
        with Lock(project.state_file(WORKER_LOCK), LONG_WAIT):
            waiting = unread(workspace.state, _with_subagents(transcripts))
            with helped(workspace, waiting):
                ingest(workspace, progress(waiting), Miner)
                yield
    finally:
        if inbox.waiting(project) and not workspace.state.is_read_only:
            wake_worker(project)


def _written_sections(answer: dict[str, Any]) -> dict[str, list[str]]:
    """Return the parts of a reflection that the agent wrote."""
    given = {name: answer[name] for name in ("title", *WRITTEN_LISTS) if answer.get(name)}
    written = {}
    for name, items in read_reply(given, dict[str, str | list[str]]).items():
        written[name] = list(safe_texts([items] if isinstance(items, str) else items, 2000))
    if answer.get("finished") is not None:
        written["status"] = ["finished" if read_reply(answer["finished"], bool) else UNFINISHED]
    elif written.get("next_steps"):
        written["status"] = [UNFINISHED]
    return written


def _conclude(
    workspace: Workspace,
    transcripts: list[str],
    focus: str,
    found: Extraction,
    written: Sections,
    run: Run,
) -> Reflection:
    """The last transcript gets a record, even of mere talk. The others are as any session."""
    records: list[Note | None] = [None]

    def write_record(revision: Revision) -> None:
        if session := workspace.state.sessions.get(transcripts[-1]):
            records[0] = write_reflection(revision, Work(workspace, session), written, focus)

    learned = run.finish(found, write_record)
    if not workspace.is_rehearsal:
        record_sessions(workspace)
    # The next hook would otherwise have to read what was just written.
    time.sleep(SETTLING_SECONDS)
    workspace.refresh()
    return Reflection(learned, records[0], workspace.state.cursors.skipped(transcripts))


def _with_subagents(transcripts: list[str]) -> list[str]:
    return list(dict.fromkeys(path for main in transcripts for path in with_subagents(main)))
