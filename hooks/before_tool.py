"""Before a tool call: stopping it if it meets a guard, or edits code with an unseen decision."""

from __future__ import annotations

import os

from tiers.guards.armed import Armed
from tiers.hosts.hook_events import BeforeTool, Edit, Reply

from .agent import Agent


def on_before_tool(agent: Agent, event: BeforeTool) -> Reply:
    if event.command or event.edits:
        watch = agent.watch()
        if reason := _guarded(agent, event, watch.guards) or _decided(agent, event, watch.files):
            return Reply(deny=reason)
    # What is one quoted word to a POSIX shell can be several commands to PowerShell.
    if event.command.startswith("tiers ") and not (event.is_powershell or event.leaves_sandbox):
        from .permission import is_preapproved

        return Reply(allow=is_preapproved(event.command))
    return Reply()


def _guarded(agent: Agent, event: BeforeTool, guards: list[Armed]) -> str:
    """Return why the guards stop a call, if they do."""
    if any(guard.agents for guard in guards):
        from tiers.semantic.render import is_for

        guards = [guard for guard in guards if is_for(guard.agents, agent.agent_type)]
    if not guards:
        return ""
    from tiers.guards.matching import may_run

    line = event.command
    if line and event.is_powershell:
        from tiers.text.powershell import as_posix

        line = as_posix(line)
    # Most calls plainly meet no guard, and are spared the next import.
    if not event.edits and not any(may_run(line, [*g.commands, *g.before]) for g in guards):
        return ""
    from tiers.guards.check import hits_for_command, hits_for_edits, reason, with_steps_checked

    hits = hits_for_command(guards, line)
    hits += hits_for_edits(guards, event.edits, agent.project, event.caller.folder)
    if not hits:
        return ""
    from tiers.text.digests import short_digest

    from .stops import Stops

    edits = [(edit.path, edit.added, edit.removed) for edit in event.edits]
    call = short_digest(ascii((event.command.strip(), edits)))
    try:
        stopping = Stops(agent).stopping(with_steps_checked(hits, agent.project), call)
    except OSError:
        # With nothing written down, a second try would be stopped too, and so would every other.
        stopping = [hit for hit in hits if hit.guard.is_strict and not hit.is_done]
    return reason(stopping) if stopping else ""


def _decided(agent: Agent, event: BeforeTool, files: str) -> str:
    """Return the notes that an agent should see before its edits land, if there are any."""
    edits: dict[str, list[Edit]] = {}
    for edit in event.edits if files.strip() else ():
        name = agent.project.name_of(os.path.join(event.caller.folder, edit.path))
        if f"\n{name}\n" in files:
            edits.setdefault(name, []).append(edit)
    if not edits:
        return ""
    from .knowledge import before_edits

    return before_edits(agent, edits)
