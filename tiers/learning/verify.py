"""Checking a model's reply against the conversation, the memories and the repository."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from tiers.guards.replay import is_too_broad, unseen_need
from tiers.index.catalog import note_by_id
from tiers.language.wording import comparable
from tiers.learning.brief import Brief
from tiers.learning.replies import (
    BadReply,
    ExtractionReply,
    GivenOperation,
    Kind,
    annotation_of,
    safe_texts,
)
from tiers.learning.trust import LONGEST_TEXT, source_in
from tiers.notes.globs import covers
from tiers.notes.guard import Guard
from tiers.notes.kinds import Origin
from tiers.redaction.redact import safe_text
from tiers.semantic.operation import HABIT, INFERRED, MENTIONED, STATED, Operation
from tiers.state.annotations import Annotation
from tiers.state.sources import Source
from tiers.system.processes import git
from tiers.text.clean import clean
from tiers.text.width import count_tokens, shorten
from tiers.workspace import Workspace

# The trust that each kind asks for, and why it does not load at once.
_KINDS: dict[Kind, tuple[Origin, str]] = {
    "rule": (STATED, ""),
    "personal": (STATED, ""),
    "habit": (HABIT, "it was said for one task, and loads once it comes up in more sessions"),
    "fact": (MENTIONED, "it was only mentioned in passing"),
    "inferred": (INFERRED, "a model inferred it; the user did not say it"),
}
_MOST_LISTED = 40


def verify(workspace: Workspace, reply: ExtractionReply, brief: Brief | None) -> list[Operation]:
    """Return a reply's operations, or raise. With no brief, it may cite any turn in the copy."""
    verifier = _Verifier(workspace, brief)
    operations = []
    for number, given in enumerate(reply.operations, 1):
        try:
            operations.append(verifier.operation(given))
        except ValueError as error:
            raise BadReply(f"Operation {number} {error}; nothing was written.") from None
    return operations


class _Verifier:
    def __init__(self, workspace: Workspace, brief: Brief | None) -> None:
        self._workspace = workspace
        self._brief = brief
        self._repository = Repository(workspace)

    def operation(self, given: GivenOperation) -> Operation:
        source = self._source(given.message, given.quote)
        if given.op in ("ADD", "UPDATE") and not 0 < len(given.text.strip()) <= LONGEST_TEXT:
            raise ValueError(f"needs a text of at most {LONGEST_TEXT} characters")
        repeats = []
        # A repeat only adds to a count, so one that cannot be verified is simply not counted.
        for repeat in given.repeats:
            with suppress(ValueError):
                repeats.append(self._source(repeat.message, repeat.quote))
        origin, held = _KINDS[given.kind]
        return Operation(
            text=" ".join(safe_text(given.text or source.quote).split()),
            author="model",
            sources=(source, *repeats),
            op=given.op,
            target=self._target(given),
            origin=origin,
            scope="user" if given.kind == "personal" else "local",
            fields={"related": safe_texts(given.related, 40)[:12]},
            annotation=self._repository.checked(annotation_of(given)),
            held=held,
        )

    def _source(self, number: int, quote: str) -> Source:
        if self._brief:
            is_shown = number in self._brief.shown
        else:
            is_shown = 0 < number < 2**62
        if not is_shown or not (turn := self._workspace.state.messages.by_id(number)):
            raise ValueError(f"cites message {shorten(str(number), 20)}, which is not in the brief")
        quote = clean(quote)
        if not comparable(quote) or comparable(quote) not in comparable(turn.text):
            raise ValueError(f"has a quote that is not in message {turn.id}, word for word")
        return source_in(turn, safe_text(quote))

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


class Repository:
    """What the repository holds and has run, to check a model's paths and guards against."""

    def __init__(self, workspace: Workspace) -> None:
        self._project = workspace.project
        self._state = workspace.state

    def listing(self) -> str:
        """The largest folders of the first two levels."""
        sizes = Counter("/".join(name.split("/")[:-1][:2]) for name in self._files)
        return " ".join(sorted(f"{name}/" for name, _ in sizes.most_common(_MOST_LISTED) if name))

    def files_within(self, tokens: int) -> str:
        """Every file by its folder if that fits in some tokens, and else the largest folders."""
        names = sorted(name.rpartition("/") for name in self._files[:tokens])
        folders = groupby(names, lambda parts: parts[0])
        listed = "\n".join(f"{at or '.'}/: {' '.join(p[2] for p in own)}" for at, own in folders)
        return listed if count_tokens(listed) <= tokens else self.listing()

    def has(self, glob: str) -> bool:
        return any(covers(glob, name) for name in self._files)

    def checked(self, annotation: Annotation) -> Annotation:
        """Return an annotation without paths that match no file, or a guard that fails replay."""
        guard = annotation.guard
        if guard and (is_too_broad(self._state, guard) or unseen_need(self._state, guard)):
            annotation = replace(annotation, guard=Guard())
        return annotation if all(map(self.has, annotation.paths)) else replace(annotation, paths=())

    @cached_property
    def _files(self) -> list[str]:
        listed = git(self._project.root, "ls-files", "-z") or ""
        store = f"{self._project.store_name}/"
        return [name for name in listed.split("\0") if name and not name.startswith(store)]
