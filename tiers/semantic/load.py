"""What a spawn is given. On the hook path."""

from __future__ import annotations

from tiers import hosts
from tiers.index.index import Index
from tiers.index.refresh import refresh
from tiers.state.connection import DatabaseError, is_busy
from tiers.system.files import is_current, stamps


def load(index: Index, host: str, agent: str) -> tuple[str, list[str]]:
    """The text for an agent type, and the keys of the sections that the agent then has."""
    refresh(index, "semantic")
    name, generation = f"spawn:{host}:{agent}:{hosts.environment(host)}", index.get("generation")
    kept = index.get(name)
    if kept and kept[0] == generation and is_current(kept[1]):
        return kept[2], kept[3]
    if not index.get("settings"):
        return "", []
    from tiers.semantic.budget import choose_notes

    text, keys, consulted = choose_notes(index, host, agent)
    try:
        index.put(name, (generation, stamps(consulted), text, keys))
    except DatabaseError as error:
        if not is_busy(error):
            raise
    return text, keys
