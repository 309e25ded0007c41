"""Copying what is new in a transcript into `state.db`, together with the cursor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Protocol

from tiers.hosts.events import Event, Message, Origin, line_name
from tiers.hosts.reader import Cursor, host_of, reader_of
from tiers.redaction.redact import safe_message
from tiers.session.order import in_order
from tiers.state.cursors import StoredCursor
from tiers.state.database import State
from tiers.state.memories import PURGED
from tiers.state.messages import WITHHELD, Turn
from tiers.state.sessions import Session
from tiers.state.user_history import opened_user_history
from tiers.system.clock import minutes_since, now, time_at, timestamp
from tiers.system.files import modified
from tiers.text.digests import digest
from tiers.text.prints import Prints
from tiers.workspace import Workspace

# No transcript has this stamp, so the rest is read even after a crash.
_PARTLY_READ = -1
_JUST_NOW = 10


class Observer(Protocol):
    """Another reader of the same events, whose results are committed with the cursor."""

    def see(self, event: Event) -> None: ...

    def save(self) -> None: ...


Observe = Callable[[Workspace, str, dict[str, Any]], Observer]
# When each was made, and the words that it took.
_Purges = list[tuple[str, Prints]]


def unread(state: State, transcripts: Iterable[str]) -> list[str]:
    """Return the transcripts that still exist and have changed since they were last read."""
    found = []
    for source in transcripts:
        read_at, stamp = _stamps(state, source)
        if stamp and stamp != read_at:
            found.append(source)
    return found


def is_read(state: State, source: str) -> bool:
    read_at, stamp = _stamps(state, source)
    return read_at == stamp


def _stamps(state: State, source: str) -> tuple[int | None, int]:
    """Return a transcript's stamp when it was last read, and its stamp now."""
    if stored := state.cursors.get(source):
        return stored.stamp, reader_of(source, stored.host).stamp(source)
    return None, reader_of(source).stamp(source)


def ingest(workspace: Workspace, transcripts: Iterable[str], observe: Observe) -> None:
    with opened_user_history() as history:
        purges = [(purge.at, Prints(purge.prints)) for purge in history.purges()]
    for source in transcripts:
        has_more = not is_read(workspace.state, source)
        while has_more:
            has_more = _ingest_batch(workspace, source, observe, purges)


def _ingest_batch(workspace: Workspace, source: str, observe: Observe, purges: _Purges) -> bool:
    """Read on from the cursor, and say whether more is left."""
    state = workspace.state
    host, cursor = _load_cursor(state, source)
    reader = reader_of(source, host)
    stamp = reader.stamp(source)
    observer = observe(workspace, source, cursor.carried)
    # After a rewrite, the transcript is read from its start.
    if cursor.position:
        previous = state.messages.last_time_in(source)
    else:
        previous = ""
    rows, rewinds, last = [], [], None
    for event in _without_purged(reader.read(source, cursor), purges):
        last = event.origin
        if type(event) is Message:
            rows.append((turn_of(event, source), _teaches(workspace, event)))
            if event.replaces:
                rewinds.append((event.replaces, event.origin.uuid or ""))
            if event.context == "private" or not event.text:
                continue
        observer.see(event)
    rows = _timed(rows, previous, source)
    if cursor.has_more:
        stamp = _PARTLY_READ
    with state.transaction():
        state.messages.add(rows)
        if state.meta.get("lost_at") > now():
            # Left so by a clock that was ahead, this would have all new words distrusted.
            state.meta.set("lost_at", now())
        if rewinds:
            keys = {line_name(turn.line): turn.key for turn in state.messages.of_transcript(source)}
            for first, next_key in rewinds:
                state.messages.mark_rewound(source, keys.get(first, first), next_key)
        observer.save()
        if last:
            is_main = not last.agent or any(not turn.agent for turn, _ in rows)
            session = _session(workspace, source, last, cursor.carried.get("branch", ""))
            state.sessions.save(session, is_main, cursor.carried.get("tokens", 0))
        stored = StoredCursor(
            host=host,
            stamp=stamp,
            skipped=cursor.skipped,
            position=cursor.position,
            carried=cursor.carried,
        )
        state.cursors.save(source, stored)
    return cursor.has_more


def _session(workspace: Workspace, source: str, last: Origin, branch: str) -> Session:
    ended = min(timestamp(last.at), now())
    # Some hosts record no branch. A session that has just stopped is on the present one.
    if not branch and minutes_since(ended) < _JUST_NOW:
        branch = workspace.project.branch()
    return Session(transcript=source, id=last.session, branch=branch, ended=ended)


def _timed(rows: list[tuple[Turn, bool]], previous: str, source: str) -> list[tuple[Turn, bool]]:
    if seconds := modified(source):
        written = time_at(seconds)
    else:
        written = now()
    times = in_order([turn.at for turn, _ in rows], previous, written, now())
    return [
        (turn if turn.at == at else replace(turn, at=at), teaches)
        for (turn, teaches), at in zip(rows, times, strict=True)
    ]


def _without_purged(events: Iterable[Event], purges: _Purges) -> Iterator[Event]:
    """Blank what another project purged from the user's store before this one had read it."""
    for event in events:
        if not purges or type(event) is not Message:
            yield event
            continue
        text = event.text
        for purged_at, prints in purges:
            if timestamp(event.origin.at) <= purged_at:
                text = prints.blank(PURGED, text)
        yield replace(event, text=text)


def _load_cursor(state: State, source: str) -> tuple[str, Cursor]:
    """Return the transcript's host, or nothing while that is unknown, and where to read on."""
    if stored := state.cursors.get(source):
        host = stored.host or host_of(source)
        cursor = Cursor(position=stored.position, carried=stored.carried, skipped=stored.skipped)
        if reader_of(source, host).can_resume(source, cursor):
            return host, cursor
    # A transcript that was rewritten is read again; its messages are known by their keys.
    host = host_of(source)
    return host, reader_of(source, host).start(source)


def turn_of(message: Message, transcript: str) -> Turn:
    """Return a message as the copy keeps it, without secrets."""
    origin, text = message.origin, safe_message(message.text)
    return Turn(
        id=0,
        key=origin.uuid or digest(f"{origin.at} {message.role} {text}".encode()),
        uuid=origin.uuid,
        session=origin.session,
        agent=origin.agent,
        transcript=transcript,
        line=origin.line,
        role=message.role,
        at=timestamp(origin.at),
        context=message.context,
        text=text,
    )


def _teaches(workspace: Workspace, message: Message) -> bool:
    is_allowed = workspace.settings.learn_from_sdk or not message.scripted
    return message.role == "user" and is_allowed and message.context not in WITHHELD
