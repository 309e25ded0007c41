"""Where each memory came from, and how often it was said."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass, fields

from tiers.state.sql import AMONG, Queries, listed
from tiers.system.clock import now

_COMMIT = "commit:"


@dataclass(frozen=True)
class Source:
    """`key` names the message or call. Sources that share a `mention` count once."""

    key: str
    mention: str
    session: str | None = None
    transcript: str | None = None
    uuid: str | None = None
    line: int | None = None
    tool_use_id: str | None = None
    quote: str = ""
    at: str = ""

    @property
    def commit(self) -> str | None:
        return self.key.removeprefix(_COMMIT) if self.key.startswith(_COMMIT) else None


@dataclass(frozen=True)
class Remark:
    """The quote from message `key` that became a memory, whose words are `text`.

    If it `is_retraction`, the quote ended the memory.
    """

    memory: str
    key: str
    quote: str
    text: str
    change: int
    is_retraction: bool


_COLUMNS = ", ".join(column.name for column in fields(Source))


# The words that retract a memory are added as its last source.
_ENDED_IT = (
    "fate IS 'retracted' AND sources.change IS NOT memories.change "
    "AND sources.rowid = (SELECT max(rowid) FROM sources WHERE memory = id)"
)
_IS_REWOUND = "(SELECT context FROM messages WHERE messages.key = sources.key) IS 'rewound'"


class Sources(Queries):
    def add(self, memory: str, source: Source, change: int) -> None:
        self._insert("INSERT OR IGNORE", "sources", memory=memory, change=change, **vars(source))

    def of(self, memory: str) -> list[Source]:
        query = f"SELECT {_COLUMNS} FROM sources WHERE memory = ? ORDER BY at, rowid"
        return [Source(**row) for row in self._db.execute(query, (memory,))]

    def by_memory(self) -> defaultdict[str, list[Source]]:
        found = defaultdict(list)
        for row in self._db.execute(f"SELECT memory, {_COLUMNS} FROM sources ORDER BY at, rowid"):
            values = dict(row)
            found[values.pop("memory")].append(Source(**values))
        return found

    def has_mention(self, memory: str, source: Source) -> bool:
        query = "SELECT 1 FROM sources WHERE memory = ? AND (key = ? OR mention = ?)"
        return bool(self._value(query, memory, source.key, source.mention))

    def remarks_in(self, keys: list[str]) -> list[Remark]:
        """Return what has been made of some messages, unless it was pruned."""
        rows = self._db.execute(
            f"SELECT memory, key, quote, text, sources.change, {_ENDED_IT} AS is_retraction "
            "FROM sources JOIN memories ON id = memory "
            f"WHERE key IN {AMONG} AND fate IS NOT 'pruned'",
            (listed(keys),),
        )
        return [Remark(**row) for row in rows]

    def memories_from_call(self, call: str) -> list[str]:
        return self._column("SELECT memory FROM sources WHERE tool_use_id = ?", call)

    def were_rewound(self, memory: str) -> list[bool]:
        """Return for each of a memory's sources, oldest first, whether it has been rewound."""
        query = f"SELECT {_IS_REWOUND} FROM sources WHERE memory = ? ORDER BY rowid"
        return list(map(bool, self._column(query, memory)))

    def drop_rewound(self, memory: str) -> None:
        self._db.execute(f"DELETE FROM sources WHERE memory = ? AND {_IS_REWOUND}", (memory,))


def count_mentions(sources: list[Source]) -> int:
    return len({source.mention for source in sources if not source.commit})


def count_sessions(sources: list[Source]) -> int:
    """In how many sessions something was said, leaving out commands."""
    return len({source.session or source.transcript for source in sources if source.line})


def command_source(quote: str, session: str | None = None) -> Source:
    key = os.urandom(8).hex()
    return Source(key, key, session, quote=quote[:400], at=now())


def commit_source(commit: str, quote: str, at: str) -> Source:
    return Source(_COMMIT + commit, commit, quote=quote[:400], at=at)
