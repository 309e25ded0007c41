"""Reading a transcript without knowing which host wrote it."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tiers import hosts
from tiers.hosts.events import Event
from tiers.project.paths import Project, find_project
from tiers.system.files import is_within, stamp_of


@dataclass
class Cursor:
    """How far a transcript has been read.

    `position` is any JSON that the host likes. `carried` holds the fields of `turns.Carried`, and
    what other readers of the events keep. `skipped` counts the records that were not understood.
    """

    position: dict[str, Any] = field(default_factory=dict)
    carried: dict[str, Any] = field(default_factory=dict)
    skipped: int = 0
    has_more: bool = False


@dataclass(frozen=True)
class WatchedFolder:
    """A folder that `tiers watch` follows, and a test for the paths in it that matter."""

    folder: str
    matters: Callable[[str], bool]


class Transcripts(ABC):
    """One host's conversations.

    A source is a string that names one conversation. It need not be a file. Its last part holds
    the session's id or ends with that id's first 8 characters, or else the part before is the id.
    """

    # Where the host's shell has the session's id, if it does.
    session_variables: tuple[str, ...] = ()

    @abstractmethod
    def find(self, project: Project) -> Iterable[str]:
        """Return the sources of the project's sessions."""

    @abstractmethod
    def recognises(self, source: str) -> bool:
        """Return whether this host wrote the source."""

    @abstractmethod
    def check(self, source: str) -> None:
        """Raise a TiersError if the source cannot be read."""

    @abstractmethod
    def stamp(self, source: str) -> int:
        """Return a number that changes whenever the source does, or 0 if it is gone."""

    @abstractmethod
    def modified(self, source: str) -> float:
        """Return when the source last changed, in seconds since 1970."""

    @abstractmethod
    def can_resume(self, source: str, cursor: Cursor) -> bool:
        """Return False if the source was rewritten, and must be read from the beginning."""

    @abstractmethod
    def read(self, source: str, cursor: Cursor) -> Iterator[Event]:
        """Yield a batch of events, then move the cursor past them and set its `has_more`."""

    @abstractmethod
    def watch(self, project: Project) -> WatchedFolder: ...

    def start(self, source: str) -> Cursor:
        return Cursor()

    def subagents(self, source: str) -> list[str]:
        """Return the sources of the subagents that a session started."""
        return []

    def is_subagent(self, source: str) -> bool:
        return False

    def current_session(self) -> str:
        """Return the id of the session that is running this command, or nothing."""
        return next(filter(None, map(os.getenv, self.session_variables)), "")


def host_of(source: str) -> str:
    """Return the name of the host that wrote a source, or nothing if none recognises it."""
    return _host_at(source, stamp_of(source))


# A backlog asks several times about each file, and the answer takes opening it.
@lru_cache(maxsize=4096)
def _host_at(source: str, _stamp: int) -> str:
    for name in hosts.NAMES:
        if hosts.transcripts(name).recognises(source):
            return name
    return ""


def reader_of(source: str, host: str = "") -> Transcripts:
    """Return the reader for a source. If no host knows it, the default one says what is wrong."""
    if host not in hosts.NAMES:
        host = host_of(source) or hosts.DEFAULT
    return hosts.transcripts(host)


def check_readable(source: str) -> None:
    reader_of(source).check(source)


def whole_transcript(source: str) -> Iterator[Event]:
    reader = reader_of(source)
    cursor = reader.start(source)
    yield from reader.read(source, cursor)
    while cursor.has_more:
        yield from reader.read(source, cursor)


def current_session() -> str | None:
    """Return the id of the agent's session that is running this command, if one is."""
    sessions = (hosts.transcripts(name).current_session() for name in hosts.NAMES)
    return next(filter(None, sessions), None)


def is_in_project(project: Project, folder: str) -> bool:
    """Return whether a session that began in a folder, as its transcript says, is a project's."""
    if not folder or "\0" in folder:
        return False
    real = os.path.realpath(folder)
    if not any(is_within(real, checkout) for checkout in project.checkouts()):
        return False
    # A repository nested in this one is a project of its own.
    found = find_project(real)
    if project.is_home_repository() and is_within(real, project.root):
        return found.state_folder == project.state_folder
    return found.state_folder == project.state_folder or not found.git_dir
