"""What the guards have done, and what a command would meet."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.guards.arming import arm_guards, guards_in_force
from tiers.guards.check import hits_for_command, reason, with_steps_checked
from tiers.notes.guard import Guard
from tiers.semantic.operation import STATED
from tiers.state.sources import Source
from tiers.workspace import Workspace


@dataclass(frozen=True)
class GuardRecord:
    id: str
    title: str
    guard: str
    strict: bool
    stopped: int
    heeded: int
    overridden: int


@dataclass(frozen=True)
class Repeated:
    """A rule, and the number of later sessions in which the user had to say it again."""

    id: str
    title: str
    times: int


@dataclass(frozen=True)
class Meeting:
    """The guards that a command meets, and what an agent would be told."""

    guards: list[GuardRecord]
    reason: str


def guard_records(workspace: Workspace) -> list[GuardRecord]:
    """Return every guard in force, those that stopped most first."""
    workspace.refresh()
    guards: dict[str, Guard] = {}
    titles = {}
    for found in guards_in_force(workspace.index):
        note = found.note
        guards[note.id] = guards.get(note.id, Guard()).joined(found.guard)
        titles[note.id] = note.text if note.is_fact else note.title
    tallies = workspace.tallies()
    records = [
        GuardRecord(
            id=name,
            title=titles[name],
            guard=str(guard),
            strict=guard.is_strict,
            stopped=tallies[name].stopped,
            heeded=tallies[name].heeded,
            overridden=tallies[name].overridden,
        )
        for name, guard in guards.items()
    ]
    return sorted(records, key=lambda record: -record.stopped)


def met_by(workspace: Workspace, command: str) -> Meeting:
    hits = hits_for_command(arm_guards(workspace.index).guards, command)
    hits = [hit for hit in with_steps_checked(hits, workspace.project) if not hit.is_done]
    ids = {hit.guard.id for hit in hits}
    records = [record for record in guard_records(workspace) if record.id in ids]
    return Meeting(records, reason(hits) if hits else "")


def repeated_rules(workspace: Workspace) -> list[Repeated]:
    """Return the rules that the user said again after Tiers had begun to load them."""
    sources, memories = workspace.state.sources.by_memory(), workspace.state.memories.all()
    found = []
    for note in workspace.notes("semantic"):
        memory = memories.get(note.id)
        if memory and (times := _sessions_after(sources[note.id], memory.learned, note.origin)):
            found.append(Repeated(note.id, note.text, times))
    return sorted(found, key=lambda rule: -rule.times)


def _sessions_after(sources: list[Source], learned: str, origin: str | None) -> int:
    # A habit or a candidate began to load only with some later mention.
    if origin not in (STATED, None, ""):
        return 0
    earlier = {source.session for source in sources if source.at <= learned}
    return len({s.session for s in sources if s.at > learned and s.transcript} - earlier)
