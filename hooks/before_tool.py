"""Before a tool call: stopping it once if it meets a guard, and noting what the agent then did."""

from __future__ import annotations

import os

from tiers.guards.armed import Armed, Watch, saved_watch
from tiers.hosts.hook_events import BeforeTool, Edit, Reply
from tiers.project import inbox
from tiers.system.files import read_text, write_text

from .agent import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.guards.check import Hit


def on_before_tool(agent: Agent, event: BeforeTool) -> Reply:
    if event.command or event.edits:
        watch = _watch(agent)
        if reason := _guarded(agent, event, watch.guards) or _decided(agent, event, watch.files):
            return Reply(deny=reason)
    # What is one quoted word to a POSIX shell can be several commands to PowerShell.
    if event.command.startswith("tiers ") and not (event.is_powershell or event.leaves_sandbox):
        from .permission import is_preapproved

        return Reply(allow=is_preapproved(event.command))
    return Reply()


def _watch(agent: Agent) -> Watch:
    if watch := saved_watch(agent.project):
        return watch
    from tiers.guards.arming import arm_guards

    return agent.using_index(arm_guards)


def _guarded(agent: Agent, event: BeforeTool, guards: list[Armed]) -> str:
    """Return why the guards stop a call, if they do."""
    if any(guard.agents for guard in guards):
        from tiers.semantic.render import is_for

        guards = [guard for guard in guards if is_for(guard.agents, agent.agent_type)]
    if not guards:
        return ""
    from tiers.guards.check import hits_for_command, hits_for_edits, reason

    line = event.command
    if line and event.is_powershell:
        from tiers.text.powershell import as_posix

        line = as_posix(line)
    hits = hits_for_command(guards, line)
    hits += hits_for_edits(guards, event.edits, agent.project, event.caller.folder)
    stopping = _stopping(agent, hits) if hits else []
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


def _stopping(agent: Agent, hits: list[Hit]) -> list[Hit]:
    """Return the hits that stop this call: the strict ones, and those new to this agent."""
    path = f"{agent.agent_file}.stopped"
    known = read_text(path).split()
    stopping = [hit for hit in hits if hit.guard.is_strict or hit.guard.id not in known]
    try:
        if stopping:
            ids = dict.fromkeys(hit.guard.id for hit in stopping)
            write_text(path, "".join(f"{name}\n" for name in ids), append=True)
            for name in ids:
                _post(agent, name, "stopped")
        else:
            _note_override(agent, [hit for hit in hits if not hit.is_reminder], known)
    except OSError:
        # With nothing written down, a second try would be stopped too, and so would every other.
        return [hit for hit in stopping if hit.guard.is_strict]
    return stopping


def _note_override(agent: Agent, hits: list[Hit], known: list[str]) -> None:
    for name in {hit.guard.id for hit in hits}:
        if f"{name}!" not in known:
            write_text(f"{agent.agent_file}.stopped", f"{name}!\n", append=True)
            _post(agent, name, "overridden")


def _post(agent: Agent, guard: str, kind: str) -> None:
    inbox.post(agent.project, "outcome", guard, kind, "")
