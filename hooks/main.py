"""The one entry point for every event. Whatever happens, it exits 0 and prints JSON or nothing."""

from __future__ import annotations

import os
import sys

from tiers import hosts
from tiers.hosts.hook_events import (
    ECHO_KEY,
    AfterTool,
    BeforeTool,
    Caller,
    HookEvent,
    Prompt,
    Reply,
    Spawn,
    Stop,
    overflows,
)
from tiers.project.activity import report_fired, report_health
from tiers.project.paths import Project, find_project
from tiers.system.limits import HOOK_INPUT_BYTES

from . import wire
from .agent import Agent

_MOST_NOTICES = 5


def main() -> None:
    project, event = None, None
    try:
        # A payload that is cut off at the limit does not parse.
        payload = wire.parse(sys.stdin.buffer.read(HOOK_INPUT_BYTES))
        hook = hosts.hook("".join(sys.argv[1:2]) or hosts.DEFAULT)
        if hook and ECHO_KEY in payload:
            _print(payload[ECHO_KEY])
        elif hook and not os.environ.get("TIERS_DISABLE"):
            event = hook.parse(payload)
        if event:
            project = _project_of(event.caller)
        if hook and event and project and not hook.is_duplicate(project):
            # The hook before a tool has the least time, and another always follows it.
            if not isinstance(event, BeforeTool):
                report_fired(project, hook.host)
            reply = _respond(Agent(project, hook.host, event.caller), event)
            if output := hook.render(event, reply):
                _print(output)
            report_health(project, event.name)
    except BaseException as error:  # noqa: BLE001 - a hook must never disturb its host
        if project and event:
            from tiers.project.activity import log_failure

            log_failure(project, event.name, error)
    finally:
        # Skipping the interpreter's clean-up saves a tenth of the run.
        os._exit(0)


def _print(output: object) -> None:
    sys.stdout.buffer.write(f"{wire.encode(output)}\n".encode())
    sys.stdout.buffer.flush()


def _respond(agent: Agent, event: HookEvent) -> Reply:
    if isinstance(event, BeforeTool):
        from .before_tool import on_before_tool

        return on_before_tool(agent, event)
    if isinstance(event, Stop):
        from .wake import on_stop

        agent.end_turn(is_compacted=event.name == "PreCompact")
        on_stop(agent.project, event.transcripts, is_over=event.name == "SessionEnd")
        return Reply()
    reply = Reply(context=_with_lost_memory(agent, event))
    is_session_start = isinstance(event, Spawn) and not event.is_subagent
    is_behind = agent.is_index_behind or agent.has_unplaced
    if agent.has_unplaced and (is_session_start or isinstance(event, Prompt)):
        from .wake import await_places

        await_places(agent)
    elif is_session_start or is_behind:
        from .wake import catch_up

        catch_up(agent.project, agent.host, is_behind)
    if event.caller.shows_notices and (is_session_start or isinstance(event, Prompt)):
        reply.notice = _notice(agent.project)
    return reply


def _with_lost_memory(agent: Agent, event: HookEvent) -> str:
    """Return an event's context, after the briefing if a compaction has taken that away."""
    trace = event.caller.compaction_trace
    is_dropped = isinstance(event, AfterTool) and event.outcome == "ignored"
    if not trace or is_dropped or isinstance(event, Spawn):
        return _context(agent, event)
    is_compacted, searched = agent.search_transcript(*trace)
    briefing = ""
    if is_compacted:
        from .knowledge import on_spawn

        briefing = on_spawn(agent, is_resumed=False)
    own = _context(agent, event)
    both = f"{briefing}\n{own}".strip()
    if briefing and own and overflows(agent.host, both):
        # Only the briefing can wait. With no record of the search, the next hook gives it.
        agent.mark_seen([], afresh=True)
        return own
    agent.mark_seen(searched)
    return both


def _context(agent: Agent, event: HookEvent) -> str:
    if isinstance(event, AfterTool):
        from .tool import on_tool

        return on_tool(agent, event)
    from .knowledge import on_prompt, on_spawn

    if isinstance(event, Spawn):
        is_known = event.is_resumed is None and os.path.exists(agent.agent_file)
        return on_spawn(agent, event.is_resumed or is_known)
    if isinstance(event, Prompt):
        return on_prompt(agent, event.text)
    return ""


def _notice(project: Project) -> str:
    from tiers.project.inbox import take_notices

    lines = take_notices(project)
    if len(lines) > _MOST_NOTICES:
        lines[_MOST_NOTICES:] = [f"and {len(lines) - _MOST_NOTICES} more: see `tiers log`"]
    return "\n".join(f"Tiers: {line}" for line in lines)


def _project_of(caller: Caller) -> Project | None:
    """Return the project that the agent works for, if Tiers is set up there."""
    project = find_project(caller.folder)
    if caller.launch_folder != caller.folder:
        # An agent that changes folder is still working for the project it was started in.
        started = find_project(caller.launch_folder)
        if started.initialised and started.state_folder != project.state_folder:
            project = started
    if not project.initialised or os.path.exists(project.state_file("uninstalled")):
        return None
    return project
