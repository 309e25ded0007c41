"""The closed sets of words that describe a memory. Each value is stored, so none may change."""

from typing import Literal

Tier = Literal["semantic", "reflexion", "transient"]
Scope = Literal["shared", "local", "user"]
Status = Literal["active", "candidate", "record"]
Op = Literal["ADD", "UPDATE", "DELETE", "NOOP"]
# How a memory ended.
Fate = Literal["rejected", "superseded", "retracted", "merged", "pruned", "rewound"]
# How Tiers came by a note. It is empty for one written by hand.
Origin = Literal[
    "",
    "stated",
    "habit",
    "mentioned",
    "inferred",
    "retraction",
    "imported",
    "commit",
    "prevention",
    "mined",
    "recorded",
    "reflect",
    "validate",
    "theme",
    "unknown",
]
# What a step of a change did to a memory.
Verb = Literal[
    "learned",
    "noted",
    "recorded",
    "imported",
    "added",
    "reflected",
    "validated",
    "proposed",
    "applied",
    "restored",
    "reinforced",
    "promoted",
    "confirmed",
    "consolidated",
    "extended",
    "reworded",
    "edited",
    "scrubbed",
    "shared",
    "kept local",
    "kept for all projects",
    "moved",
    "pinned",
    "unpinned",
    "limited",
    "widened",
    "guarded",
    "disarmed",
    "superseded",
    "retracted",
    "took back",
    "overridden",
    "doubted",
    "settled",
    "declined",
    "removed",
    "merged",
    "retired",
    "rewound",
    "pruned",
    "forgot",
    "deleted",
    "purged",
]
