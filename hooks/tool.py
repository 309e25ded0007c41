"""After a tool call: the lesson for a failure, or the knowledge for a file."""

from __future__ import annotations

from tiers.hosts.hook_events import AfterTool
from tiers.project.handover import MARK

from .agent import Agent


def on_tool(agent: Agent, event: AfterTool) -> str:
    if event.outcome == "ignored":
        return ""
    if MARK in event.output:
        from .handover import on_handover

        if result := on_handover(agent, event):
            return result
    has_failed = _has_failed(event)
    lessons = _lessons_for(agent, event) if has_failed else ""
    if event.command or (event.is_edit and not has_failed):
        _note_step(agent, event, has_failed)
    files = event.files
    if event.command and not lessons:
        from tiers.text.shown_files import shown_files

        files = shown_files(event.command, event.caller.folder) or files
    if files and not lessons:
        from .knowledge import on_files

        return on_files(agent, files, event.is_read)
    return lessons


def _has_failed(event: AfterTool) -> bool:
    if event.outcome == "passed" and not event.command:
        return False
    from tiers.text.symptoms import has_failed

    is_error, has_exit_code = event.outcome == "failed", event.outcome != "unknown"
    return has_failed(event.command, event.output, is_error=is_error, has_exit_code=has_exit_code)


def _note_step(agent: Agent, event: AfterTool, has_failed: bool) -> None:
    if not (guards := [guard for guard in agent.watch().guards if guard.needs]):
        return
    from tiers.guards.steps import Run, note_edits, note_run

    if event.is_edit:
        note_edits(agent.project, event.files)
    else:
        has_exit_code = event.outcome != "unknown"
        run = Run(event.command, event.output, has_failed=has_failed, has_exit_code=has_exit_code)
        note_run(agent.project, guards, run)


def _lessons_for(agent: Agent, event: AfterTool) -> str:
    """Return the lessons for a failure that are new to this agent."""
    from tiers.project import inbox
    from tiers.reflexion.match import lesson_lines, matching_lessons
    from tiers.text.markup import framed

    best = agent.using_index(lambda index: matching_lessons(index, event.command, event.output))
    seen = agent.seen()
    new = [verdict for verdict in best if verdict.lesson not in seen]
    if not new:
        return ""
    agent.mark_seen(verdict.lesson for verdict in new)
    try:
        for verdict in new:
            inbox.post(agent.project, "outcome", verdict.lesson, "shown", verdict.prepared.version)
    except OSError:
        pass
    return framed([line for verdict in new for line in lesson_lines(verdict.prepared)])
