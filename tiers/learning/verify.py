"""Checking a model's operations against the conversation and the memories."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tiers.index.catalog import note_by_id
from tiers.learning.brief import Brief
from tiers.learning.operations import Citation, Operation
from tiers.learning.replies import (
    BadReply,
    ExtractionReply,
    GivenOperation,
    annotation_of,
    read_reply,
    safe_texts,
)
from tiers.learning.repository import Repository
from tiers.text.clean import clean
from tiers.text.quotes import comparable
from tiers.text.safe import safe_text
from tiers.text.width import shorten
from tiers.workspace import Workspace

LONGEST_TEXT = 600


@dataclass(frozen=True)
class Verified:
    operations: list[Operation]
    summary: str


def verify(workspace: Workspace, answer: Any, brief: Brief | None) -> Verified:
    """Return a reply's operations, or raise. With no brief, it may cite any turn in the copy."""
    reply, verifier = read_reply(answer, ExtractionReply), _Verifier(workspace, brief)
    operations = []
    for number, given in enumerate(reply.operations, 1):
        try:
            operations.append(verifier.operation(given))
        except ValueError as error:
            raise BadReply(f"Operation {number} {error}; nothing was written.") from None
    return Verified(operations, shorten(safe_text(reply.summary), 2000))


class _Verifier:
    def __init__(self, workspace: Workspace, brief: Brief | None) -> None:
        self._workspace = workspace
        self._brief = brief
        self._repository = Repository(workspace)

    def operation(self, given: GivenOperation) -> Operation:
        citation = self._citation(given.message, given.quote)
        if given.op in ("ADD", "UPDATE") and not 0 < len(given.text.strip()) <= LONGEST_TEXT:
            raise ValueError(f"needs a text of at most {LONGEST_TEXT} characters")
        repeats = []
        # A repeat only adds to a count, so one that cannot be verified is simply not counted.
        for repeat in given.repeats:
            with suppress(ValueError):
                repeats.append(self._citation(repeat.message, repeat.quote))
        return Operation(
            op=given.op,
            kind=given.kind,
            text=" ".join(safe_text(given.text or citation.quote).split()),
            turn=citation.turn,
            quote=citation.quote,
            target=self._target(given),
            related=safe_texts(given.related, 40)[:12],
            by_model=True,
            repeats=tuple(repeats),
            annotation=self._repository.checked(annotation_of(given)),
        )

    def _citation(self, number: int, quote: str) -> Citation:
        if self._brief:
            is_shown = number in self._brief.shown
        else:
            is_shown = 0 < number < 2**62
        if not is_shown or not (turn := self._workspace.state.messages.by_id(number)):
            raise ValueError(f"cites message {shorten(str(number), 20)}, which is not in the brief")
        quote = clean(quote)
        if not comparable(quote) or comparable(quote) not in comparable(turn.text):
            raise ValueError(f"has a quote that is not in message {turn.id}, word for word")
        return Citation(turn, safe_text(quote))

    def _target(self, given: GivenOperation) -> str:
        target = safe_text(given.target).strip("[] ")
        if given.op == "ADD" or (given.op == "NOOP" and not target):
            return ""
        if note := note_by_id(self._workspace.index, target):
            is_memory = note.is_fact
        else:
            is_memory = self._workspace.state.memories.get(target) is not None
        if not is_memory:
            raise ValueError(f"targets `{shorten(target, 20)}`, which is not a memory's id")
        return target
