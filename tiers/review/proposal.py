"""A change that waits for a person's approval, and the order in which they meet such changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tiers.review.effects import EditFile, Effect, Improve
from tiers.text.digests import short_digest
from tiers.transient.themes import KNOWLEDGE

AT_ONCE = 10
# Each kind's heading and weight. What misleads agents now matters more than what could help them.
_KINDS = {
    "conflict": ("Notes that may disagree", 9),
    "rename": ("Out of date", 8),
    "retire": ("Out of date", 7),
    "improve": ("What keeps coming up", 5),
    "guard": ("Rules to enforce", 4),
    "prevent": ("Errors to prevent", 5),
    "share": ("Rules and lessons that only you have", 3),
    "decisions": ("Decisions that only you have", 5),
    "guide": ("Instruction files", 4),
    "merge": ("Duplicates", 3),
    "load": ("Remarks that do not load yet", 1),
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """Something that `optimize` offers to do: its `effect`, with a `text` that may be reworded.

    A rejection is remembered by `kind` and `subject`, so they must be the same at each run.
    A question is a proposal that Tiers cannot recommend either way, so `--yes` leaves it.
    A guess rests on word rules alone and is mostly wrong, so it is shown only on request.
    `weight` is how much more this matters than others of its kind, from 0 to about 5.
    `cites` are the ids of what it rests on in tier 4, which pruning must spare.
    """

    kind: str
    subject: str
    title: str
    evidence: Sequence[str]
    effect: Effect
    text: str = ""
    risk: str = "low"
    is_question: bool = False
    is_guess: bool = False
    weight: float = 0
    cites: Sequence[str] = ()

    @property
    def key(self) -> str:
        return f"{self.kind} {self.subject}"

    @property
    def id(self) -> str:
        return short_digest(self.key)[:6]

    @property
    def heading(self) -> str:
        return _KINDS[self.kind][0]

    @property
    def note(self) -> str:
        """The id of a note of the user's own, which they may also keep, limit or delete."""
        return self.subject if self.kind in ("share", "load") else ""

    @property
    def outside_store(self) -> bool:
        if isinstance(self.effect, Improve):
            return self.effect.theme.target != KNOWLEDGE
        return isinstance(self.effect, EditFile)

    @property
    def is_safe(self) -> bool:
        """Whether it may be accepted along with all the others, unread."""
        return not (self.is_question or self.outside_store)


def ranked(found: Sequence[Proposal]) -> list[Proposal]:
    """Return the weightiest first. Within each `AT_ONCE`, those of one heading are together."""
    by_weight = sorted(found, key=lambda p: -(_KINDS[p.kind][1] + p.weight))
    order: list[Proposal] = []
    for start in range(0, len(found), AT_ONCE):
        part = by_weight[start : start + AT_ONCE]
        for name in dict.fromkeys(proposal.heading for proposal in part):
            order += [proposal for proposal in part if proposal.heading == name]
    return order


def summary(found: Sequence[Proposal]) -> str:
    counts = Counter(proposal.heading for proposal in found)
    return "; ".join(f"{name.lower()}: {count}" for name, count in counts.items())
