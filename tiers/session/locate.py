"""Finding a project's transcripts."""

from __future__ import annotations

import os
from collections.abc import Iterable

from tiers import hosts
from tiers.hosts.reader import Transcripts, current_session, reader_of
from tiers.project.handover import SESSION_VARIABLE
from tiers.project.paths import Project
from tiers.state.database import State
from tiers.system.errors import TiersError


def installed_hosts(state: State) -> list[str]:
    """Return the hosts for which `init` registered hooks."""
    return [name for name in hosts.NAMES if state.meta.get(f"host:{name}")]


def project_transcripts(project: Project, state: State) -> list[str]:
    """Return the transcripts to learn from, with their subagents', oldest first."""
    # The plugin serves the default host with no record of that in the state.
    names = dict.fromkeys([hosts.DEFAULT, *installed_hosts(state)])
    found = []
    for reader, source in _sessions(project, names):
        found += [source, *reader.subagents(source)]
    return found


def with_subagents(transcript: str) -> list[str]:
    return [transcript, *reader_of(transcript).subagents(transcript)]


def current_transcript(project: Project, session: str | None = None) -> str:
    """Return the transcript of a session, of the one that runs this command, or else the latest."""
    found = _sessions(project, hosts.NAMES)
    sources = [source for reader, source in found if not reader.is_subagent(source)]
    wanted = session or running_session()
    for source in sources:
        if wanted and _is_of_session(source, wanted):
            return source
    if session:
        raise TiersError(
            f"This project has no transcript of session {session}; name one with --transcript."
        )
    if not sources:
        raise TiersError("This project has no transcript yet; name one with --transcript.")
    return sources[-1]


def _is_of_session(source: str, session: str) -> bool:
    folder, name = os.path.split(source)
    if session in name or session == os.path.basename(folder):
        return True
    return os.path.splitext(name)[0].endswith(f"-{session[:8]}")


def running_session() -> str:
    """Return the id of the agent's session that this command runs for, if any."""
    return os.getenv(SESSION_VARIABLE) or current_session() or ""


def _sessions(project: Project, names: Iterable[str]) -> list[tuple[Transcripts, str]]:
    """Return the sessions of some hosts, each with its reader, oldest first."""
    readers = map(hosts.transcripts, names)
    found = [(reader, source) for reader in readers for source in reader.find(project)]
    return sorted(found, key=lambda pair: pair[0].modified(pair[1]))
