"""One memory as an agent is given it. On the hook path."""

from __future__ import annotations

from tiers.text.markup import escape_tags

# Before a key among those that an agent has: the host gives it when a matching file is read.
WITH_A_READ = "read:"


def entry(note_id: str, text: str, marks: list[str]) -> str:
    """Later lines are indented, so that no note can pass for another or for Tiers' own words."""
    label = "".join(f" ({escape_tags(mark)})" for mark in marks if mark)
    return f"- [{note_id}]{label} " + escape_tags(text).replace("\n\n", "\n").replace("\n", "\n  ")


def caveats(stale: str) -> list[str]:
    """Return what an agent should know besides a note's text."""
    return [f"may be stale: {stale}"] if stale else []


def is_for(agents: str, agent: str) -> bool:
    """Whether a note's `agents`, one a line, include an agent type. The main agent is `main`."""
    named = agents.split("\n")
    return not agents or agent in named or "all" in named or "*" in named
