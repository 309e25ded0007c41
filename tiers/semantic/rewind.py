"""Taking back what was learned from prompts that the person has since rewound."""

from __future__ import annotations

from tiers.revision import Revision
from tiers.semantic.policy import Permission, decide
from tiers.state.memories import PURGED, Memory


def take_back_rewound(revision: Revision) -> None:
    """Retire notes that rest only on rewound prompts, and restore what those prompts removed."""
    for memory in revision.state.memories.citing_rewound():
        revision.attempt(_take_back, revision, memory)


def _take_back(revision: Revision, memory: Memory) -> None:
    if memory.fate == "retracted":
        if revision.state.sources.were_rewound(memory.id)[-1]:
            _restore(revision, memory)
        return
    if not _rests_on_rewound(revision, memory):
        revision.state.sources.drop_rewound(memory.id)
        return
    note = revision.get(memory.id)
    # A name goes to the user's folder, and is as much this prompt's as a local note is.
    if not note or decide(revision.workspace, note, "rules", scope="user") is not Permission.CHANGE:
        return
    if not revision.was_undone(note, "rewound"):
        revision.retire(note, "rewound", "rewound")
        _restore_superseded(revision, note.id)


def _rests_on_rewound(revision: Revision, memory: Memory) -> bool:
    # With no change of its own, the note was made elsewhere and its first source is not known.
    if memory.change is None:
        return False
    return set(revision.state.sources.were_rewound(memory.id)) == {True}


def _restore_superseded(revision: Revision, successor: str) -> None:
    for memory in revision.state.memories.succeeded_by(successor):
        if memory.fate == "superseded":
            _restore(revision, memory)


def _restore(revision: Revision, memory: Memory) -> None:
    state = revision.state
    if _rests_on_rewound(revision, memory):
        state.memories.set_fate(memory.id, "rewound")
        _restore_superseded(revision, memory.id)
    elif memory.text != PURGED:
        revision.bring_back(memory)
        state.sources.drop_rewound(memory.id)
