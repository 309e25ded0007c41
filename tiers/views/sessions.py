"""The recent sessions, one line each."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.index.catalog import note_by_id
from tiers.transient.reflection import reflection_id
from tiers.transient.work import Work
from tiers.workspace import Workspace


@dataclass(frozen=True)
class ListedSession:
    """`reflection` is the id of its record, if it has one, and `status` what that says of it."""

    id: str
    title: str
    branch: str
    ended: str
    status: str
    reflection: str | None
    transcript: str


def recent_sessions(workspace: Workspace, since: str, limit: int | None) -> list[ListedSession]:
    workspace.refresh("transient")
    listed = []
    for session in workspace.state.sessions.latest(since)[:limit]:
        work = Work(workspace, session)
        note = note_by_id(workspace.index, reflection_id(work))
        listed.append(
            ListedSession(
                id=session.id,
                title=note.title if note else work.title,
                branch=session.branch,
                ended=session.ended,
                status=note.details.get("status", "") if note else "",
                reflection=note.id if note else None,
                transcript=session.transcript,
            )
        )
    return listed
