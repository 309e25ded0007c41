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
    "prevention",
    "mined",
    "recorded",
    "reflect",
    "validate",
    "unknown",
]
