"""The redacted copy of the conversation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tiers.state.sql import AMONG, Meta, Queries, listed

# How far a person's message has been learned from.
UNLEARNED, BY_RULES, DONE = 0, 1, 2
# The contexts of messages that are in the copy, but are never learned from or shown to a model.
WITHHELD = ("automated", "private", "rewound")
# The context of a plan that the user approved. A model wrote it, so its role is `assistant`.
PLAN = "plan"
# The times that a model is tried on a message, or a note, before it is passed over.
MOST_FAILURES = 3
_PAGE = 2000
_COLUMNS = "key, uuid, session, agent, transcript, line, role, at, context, text"
_UNREAD_BY_MODEL = f"learned < {DONE} AND text != ''"


@dataclass(frozen=True)
class Turn:
    """A message. `id` is 0 for one that is not from the copy."""

    id: int
    key: str
    uuid: str | None
    session: str
    agent: str
    transcript: str
    line: int
    role: str
    at: str
    context: str
    text: str


@dataclass(frozen=True)
class Outline:
    """What ranking needs to know of a message, without its text."""

    id: int
    transcript: str
    at: str
    length: int


class Messages(Queries):
    def add(self, turns: Iterable[tuple[Turn, bool]]) -> None:
        """Copy in turns, each with whether it is to be learned from. Known ones are left alone."""
        marks = ", ".join(f":{name}" for name in _COLUMNS.split(", "))
        self._db.executemany(
            f"INSERT OR IGNORE INTO messages ({_COLUMNS}, learned, is_choice) "
            f"VALUES ({marks}, :learned, :context = '{PLAN}')",
            (vars(turn) | {"learned": UNLEARNED if teaches else DONE} for turn, teaches in turns),
        )

    def mark_rewound(self, transcript: str, first_key: str, next_key: str) -> None:
        """Withhold the messages from one up to, but not including, another."""
        self._db.execute(
            f"UPDATE messages SET context = 'rewound', learned = {DONE} WHERE transcript = ? "
            "AND id >= (SELECT id FROM messages WHERE key = ?) "
            "AND id < (SELECT id FROM messages WHERE key = ?)",
            (transcript, first_key, next_key),
        )

    def by_id(self, turn_id: int) -> Turn | None:
        return next(iter(self._turns("id = ?", turn_id)), None)

    def by_key(self, key: str) -> Turn | None:
        return next(iter(self._turns("key = ?", key)), None)

    def by_key_prefix(self, prefix: str, limit: int) -> list[Turn]:
        return self._turns("key >= ?1 AND key < ?1 || '~' AND text != '' LIMIT ?2", prefix, limit)

    def before(self, turn: Turn, count: int) -> list[Turn]:
        clause = "transcript = ? AND id < ? AND text != '' ORDER BY id DESC LIMIT ?"
        return self._turns(clause, turn.transcript, turn.id, count)[::-1]

    def after(self, turn: Turn, count: int) -> list[Turn]:
        clause = "transcript = ? AND id > ? AND text != '' ORDER BY id LIMIT ?"
        return self._turns(clause, turn.transcript, turn.id, count)

    def context_for(self, turn: Turn, count: int) -> list[Turn]:
        """Return the messages before a turn that a model may be shown."""
        clause = (
            "transcript = ? AND id < ? AND text != '' AND failures = 0 ORDER BY id DESC LIMIT ?"
        )
        found = self._turns(clause, turn.transcript, turn.id, count)
        return [earlier for earlier in reversed(found) if earlier.context not in WITHHELD]

    def of_transcript(self, transcript: str) -> list[Turn]:
        return self._turns("transcript = ? AND text != '' ORDER BY id", transcript)

    def latest_requests(self, least: int, count: int) -> list[Turn]:
        """Return the last prompts of some length that were typed out, and are not a command."""
        clause = (
            f"role = 'user' AND context NOT IN {AMONG} AND length(text) BETWEEN ? AND 20000 "
            "AND substr(text, 1, 1) NOT IN ('/', '$') ORDER BY id DESC LIMIT ?"
        )
        return self._turns(clause, listed(WITHHELD), least, count)

    def latest_by(self, role: str, transcript: str, count: int) -> list[Turn]:
        """Return one side's last messages, newest first."""
        clause = "transcript = ? AND role = ? ORDER BY id DESC LIMIT ?"
        return self._turns(clause, transcript, role, count)

    def newest_id(self) -> int:
        return int(self._value("SELECT max(id) FROM messages") or 0)

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM messages WHERE text != ''"))

    def unlearned(self) -> Iterator[Turn]:
        clause, last = f"learned = {UNLEARNED} AND id > ? ORDER BY id LIMIT {_PAGE}", 0
        while page := self._turns(clause, last):
            yield from page
            last = page[-1].id

    def for_model(self, failures: int) -> list[Turn]:
        """Return the turns that no model has read, by session, the oldest session first."""
        sessions: dict[str, list[Turn]] = {}
        for turn in self._turns(f"{_UNREAD_BY_MODEL} AND failures = ? ORDER BY id", failures):
            sessions.setdefault(turn.transcript, []).append(turn)
        return [
            turn for turns in sorted(sessions.values(), key=lambda t: t[0].at) for turn in turns
        ]

    def for_model_in(self, transcript: str) -> list[Turn]:
        return self._turns(f"transcript = ? AND {_UNREAD_BY_MODEL} ORDER BY id", transcript)

    def count_for_model(self) -> int:
        query = f"SELECT count(*) FROM messages WHERE {_UNREAD_BY_MODEL} AND failures < ?"
        return int(self._value(query, MOST_FAILURES))

    def count_passed_over(self) -> int:
        query = f"SELECT count(*) FROM messages WHERE {_UNREAD_BY_MODEL} AND failures >= ?"
        return int(self._value(query, MOST_FAILURES))

    def mark_learned(self, keys: Iterable[str], level: int) -> None:
        """Record how far turns were learned from. Those that are new add to the count of turns."""
        waiting, meta = f"SELECT count(*) FROM messages WHERE learned = {UNLEARNED}", Meta(self._db)
        before = self._value(waiting)
        rows = ((level, key) for key in keys)
        self._db.executemany("UPDATE messages SET learned = ? WHERE key = ?", rows)
        if learned := before - self._value(waiting):
            meta.set("turns", meta.number("turns") + learned)

    def count_failure(self, turn: Turn) -> int:
        """Record that a model failed on a turn by itself, and return how often it has."""
        self._db.execute("UPDATE messages SET failures = failures + 1 WHERE id = ?", (turn.id,))
        return int(self._value("SELECT failures FROM messages WHERE id = ?", turn.id))

    def mark_choices(self, ids: Iterable[int], is_waiting: bool) -> None:
        """Mark messages that may settle something about the code, until they are read for that."""
        rows = ((is_waiting, turn_id) for turn_id in ids)
        self._db.executemany("UPDATE messages SET is_choice = ? WHERE id = ?", rows)

    def choices(self) -> list[Turn]:
        clause = f"is_choice AND text != '' AND agent = '' AND context NOT IN {AMONG} ORDER BY id"
        return self._turns(clause, listed(WITHHELD))

    def failed_keys(self) -> list[str]:
        return self._column(f"SELECT key FROM messages WHERE learned < {DONE} AND failures > 0")

    def clear_failures(self) -> None:
        self._db.execute(f"UPDATE messages SET failures = 0 WHERE learned < {DONE}")

    def blank_before(self, cutoff: str) -> None:
        """Erase the text of old messages. Keys stay, so that a re-read is still known."""
        blanked = self._db.execute(
            f"UPDATE messages SET text = '', learned = {DONE} "
            f"WHERE at < ? AND learned != {UNLEARNED} AND text != ''",
            (cutoff,),
        )
        if blanked.rowcount:
            Meta(self._db).renew("identity")

    def last_time_in(self, transcript: str) -> str:
        query = "SELECT at FROM messages WHERE transcript = ? ORDER BY id DESC LIMIT 1"
        return str(self._value(query, transcript) or "")

    def texts_between(self, after_id: int, last_id: int) -> dict[int, str]:
        query = "SELECT id, text FROM messages WHERE id > ? AND id <= ? AND text != ''"
        return {row["id"]: row["text"] for row in self._db.execute(query, (after_id, last_id))}

    def ids_within(self, since: str, until: str, agent: str) -> set[int]:
        """Return the messages of some days. `agent` is empty, main, subagent, a type or an id."""
        query = (
            "SELECT id FROM messages WHERE substr(at, 1, 10) BETWEEN ?1 AND ?2 AND ("
            "?3 IN ('', agent, iif(agent = '', 'main', 'subagent')) OR transcript IN ("
            "SELECT transcript FROM cursors "
            "WHERE lower(json_extract(carried, '$.agent_type')) = lower(?3)))"
        )
        return set(self._column(query, since, until, agent))

    def outline(self, turn_id: int) -> Outline | None:
        return next(iter(self._outlines("id = ?", turn_id)), None)

    def outlines_after(self, of: Outline, count: int) -> list[Outline]:
        clause = "transcript = ? AND id > ? ORDER BY id LIMIT ?"
        return self._outlines(clause, of.transcript, of.id, count)

    def outlines_before(self, of: Outline, count: int) -> list[Outline]:
        """Return the messages before one, nearest first."""
        clause = "transcript = ? AND id < ? ORDER BY id DESC LIMIT ?"
        return self._outlines(clause, of.transcript, of.id, count)

    def _outlines(self, clause: str, *arguments: object) -> list[Outline]:
        query = f"SELECT id, transcript, at, length(text) AS length FROM messages WHERE {clause}"
        return [Outline(**row) for row in self._db.execute(query, arguments)]

    def _turns(self, clause: str, *arguments: object) -> list[Turn]:
        query = f"SELECT id, {_COLUMNS} FROM messages WHERE {clause}"
        return [Turn(**row) for row in self._db.execute(query, arguments)]
