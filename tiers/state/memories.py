"""What is known of each memory, live or retired, besides its file."""

from __future__ import annotations

from dataclasses import dataclass

from tiers.notes.kinds import Fate, Scope, Tier
from tiers.notes.note import Note
from tiers.state.sql import Queries
from tiers.system.clock import now

PURGED = "[purged]"
_COLUMNS = "id, tier, scope, text, strength, learned, said, fate, successor, change"


@dataclass(frozen=True)
class Memory:
    """`text` is as Tiers last wrote it, and `change` the one that made it, if Tiers did.

    `learned` is when Tiers first saw it, `said` when the user last said it, and `number` its place
    in the order of learning.
    """

    id: str
    tier: Tier
    scope: Scope
    text: str
    strength: float
    learned: str
    said: str | None
    fate: Fate | None
    successor: str | None
    change: int | None
    number: int


class Memories(Queries):
    def get(self, memory: str) -> Memory | None:
        return next(iter(self._select("id = ?", memory)), None)

    def all(self) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._select("1")}

    def of_tier(self, tier: Tier) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._select("tier = ?", tier)}

    def of_scope(self, scope: Scope) -> list[Memory]:
        return self._select("scope = ?", scope)

    def of_users_being_changed(self) -> list[Memory]:
        """Return the user's memories that an unfinished change concerns."""
        return self._select(
            "scope = 'user' AND id IN (SELECT memory FROM change_steps WHERE change IN "
            "(SELECT id FROM changes WHERE state = 'pending'))"
        )

    def ids_starting(self, prefix: str) -> list[str]:
        return self._column("SELECT id FROM memories WHERE substr(id, 1, length(?1)) = ?1", prefix)

    def newest_number(self) -> int:
        return int(self._value("SELECT max(rowid) FROM memories") or 0)

    def ids_up_to(self, number: int) -> set[str]:
        return set(self._column("SELECT id FROM memories WHERE rowid <= ?", number))

    def possibly_removed(self) -> list[Memory]:
        """Return what the user forgot or undid, and all that they could have deleted by hand."""
        clause = "text != ? AND (fate = 'rejected' OR (fate IS NULL AND scope != 'shared'))"
        return self._select(clause, PURGED)

    def shared_ids(self) -> set[str]:
        return set(self._column("SELECT id FROM memories WHERE scope = 'shared' AND fate IS NULL"))

    def candidates_with_sources(self, least: int) -> list[str]:
        query = (
            "SELECT memory FROM sources JOIN memories ON id = memory WHERE tier = 'transient' "
            "AND fate IS NULL GROUP BY memory HAVING count(*) >= ?"
        )
        return self._column(query, least)

    def citing_rewound(self) -> list[Memory]:
        """Return the live and the retracted memories that cite a rewound message."""
        return self._select(
            "(fate IS NULL OR fate = 'retracted') AND id IN "
            "(SELECT memory FROM sources JOIN messages USING (key) WHERE context = 'rewound')"
        )

    def succeeded_by(self, memory: str) -> list[Memory]:
        return self._select("successor = ?", memory)

    def ancestors(self, memory: str) -> list[Memory]:
        """Return all that a memory took the place of, directly or not."""
        return self._select(
            "id IN (WITH RECURSIVE line (id) AS (SELECT id FROM memories WHERE successor = ?1 "
            "UNION SELECT m.id FROM memories AS m JOIN line ON m.successor = line.id) "
            "SELECT id FROM line)",
            memory,
        )

    def strengths(self) -> dict[str, float]:
        rows = self._db.execute("SELECT id, strength FROM memories WHERE fate IS NULL")
        return {row["id"]: row["strength"] for row in rows}

    def add(self, note: Note, said: str | None, change: int) -> None:
        self._insert("REPLACE", "memories", **_new_row(note), said=said, change=change)

    def adopt(self, note: Note) -> None:
        """Begin a record of a note that a person or a teammate wrote."""
        self._insert("INSERT OR IGNORE", "memories", **_new_row(note))

    def copy_in(self, memory: Memory) -> None:
        """Begin a record of a memory that another project made."""
        row = {name: getattr(memory, name) for name in _COLUMNS.split(", ")}
        self._insert("INSERT OR IGNORE", "memories", **row)

    def set_text(self, note: Note) -> None:
        self._update(note.id, text=note.text)

    def set_place(self, note: Note) -> None:
        self._update(note.id, tier=note.tier, scope=note.scope)

    def set_fate(self, memory: str, fate: Fate) -> None:
        self._update(memory, fate=fate)

    def retire(self, note: Note, fate: Fate, successor: str | None) -> None:
        self._update(note.id, fate=fate, successor=successor, text=note.text)

    def restore(self, was: Memory) -> None:
        """Give a memory that was written again the age and strength that it had."""
        self._update(
            was.id, strength=was.strength, learned=was.learned, said=was.said, change=was.change
        )

    def strengthen(self, memory: str, step: float, said: str = "") -> None:
        self._db.execute(
            "UPDATE memories SET strength = min(1, strength + ?), "
            "said = max(iif(said <= ?, said, ''), ?) WHERE id = ?",
            (step, now(), said, memory),
        )

    def weaken_all(self, factor: float, except_change: int) -> None:
        self._db.execute(
            "UPDATE memories SET strength = strength * ? WHERE fate IS NULL AND change IS NOT ?",
            (factor, except_change),
        )

    def stale_reasons(self, worktree: str) -> dict[str, str]:
        """Return why memories seem out of date in one checkout."""
        query = "SELECT memory, reason FROM stale WHERE worktree = ?"
        return {row["memory"]: row["reason"] for row in self._db.execute(query, (worktree,))}

    def replace_stale_reasons(self, worktree: str, reasons: dict[str, str]) -> None:
        self._db.execute("DELETE FROM stale WHERE worktree = ?", (worktree,))
        self._db.executemany(
            "INSERT INTO stale (worktree, memory, reason) VALUES (?, ?, ?)",
            [(worktree, *pair) for pair in reasons.items()],
        )

    def stale_worktrees(self) -> set[str]:
        return {row["worktree"] for row in self._db.execute("SELECT worktree FROM stale")}

    def _update(self, memory: str, **values: object) -> None:
        settings = ", ".join(f"{name} = :{name}" for name in values)
        self._db.execute(f"UPDATE memories SET {settings} WHERE id = :id", values | {"id": memory})

    def _select(self, clause: str, *arguments: object) -> list[Memory]:
        query = f"SELECT {_COLUMNS}, rowid AS number FROM memories WHERE {clause} ORDER BY rowid"
        return [Memory(**row) for row in self._db.execute(query, arguments)]


def _new_row(note: Note) -> dict[str, object]:
    own = {"id": note.id, "tier": note.tier, "scope": note.scope, "text": note.text}
    return {**own, "strength": 1, "learned": now()}
