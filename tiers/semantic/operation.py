"""One change to knowledge, as a person, an agent, a model or the word rules ask for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal

from tiers.notes.kinds import Op, Origin, Scope
from tiers.state.annotations import Annotation
from tiers.state.sources import Source

STATED: Final = "stated"
HABIT: Final = "habit"
MENTIONED: Final = "mentioned"
INFERRED: Final = "inferred"
RETRACTION: Final = "retraction"
FROM_COMMIT: Final = "commit"

# A `person` gave a command, and a `reviewer` accepted this very change in `optimize`.
Author = Literal["reviewer", "person", "agent", "model", "rules"]
PEOPLE: Final = ("reviewer", "person")


@dataclass(frozen=True)
class Operation:
    """Something to be remembered or taken back. `origin` is the trust that it has.

    `sources` are the times that it was said, the best first. `is_requested` is for "remember: …"
    in a conversation. `held` is why it may only be a candidate, if the user should hear of that.
    An UPDATE with no `target` applies only if Tiers finds a memory that it corrects.
    """

    text: str
    author: Author
    sources: tuple[Source, ...]
    op: Op = "ADD"
    target: str = ""
    origin: Origin = STATED
    scope: Scope = "local"
    fields: Mapping[str, object] = field(default_factory=dict)
    annotation: Annotation = field(default_factory=Annotation)
    is_requested: bool = False
    held: str = ""

    @property
    def source(self) -> Source:
        return self.sources[0]

    @property
    def is_by_person(self) -> bool:
        return self.author in PEOPLE

    @property
    def is_decision(self) -> bool:
        return "kind" in self.fields

    @property
    def last_said(self) -> str:
        return max(source.at for source in self.sources)


def decision_fields(symbols: Sequence[str], branch: str) -> dict[str, object]:
    """Return the front matter that makes a note a decision. `optimize` groups them by branch."""
    return {"kind": "decision", "symbols": tuple(symbols), "branch": branch}
