"""The memories that a statement is compared with, and how it stands to each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from rapidfuzz import fuzz, process

from tiers.index.catalog import live_ids, overriding_notes, section_note
from tiers.index.overrides import overridden_by
from tiers.index.ranking import ranked_sections
from tiers.language.meaning import claim_of
from tiers.language.relation import Relation, overlap, relate, says_the_same
from tiers.notes.kinds import Tier
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.semantic.operation import RETRACTION
from tiers.workspace import Workspace


@dataclass(frozen=True)
class Match:
    """`statement` is the part of the note that the relation is to."""

    note: Note
    statement: str
    relation: Relation


def shortlist(workspace: Workspace, text: str, tiers: tuple[Tier, ...]) -> list[Note]:
    index, limit = workspace.index, workspace.settings.neighbours
    rows = [row for tier in tiers for row, _ in ranked_sections(index, tier, text, 2 * limit)]
    if embedder := workspace.embedder:
        rows += [row for row, _ in embedder.nearest_sections(index, text, tiers, limit)]
    notes = {note.id: note for note in (section_note(index, row) for row in dict.fromkeys(rows))}
    return [note for note in notes.values() if note.status != "record"]


def _match_notes(workspace: Workspace, text: str, notes: list[Note], cosine: float) -> list[Match]:
    """How a text stands to its most similar statements among notes, the most decisive first."""
    pool = [(note, statement) for note in notes for statement in note.statements]
    claim = claim_of(text)

    def distance(pair: tuple[Note, str]) -> float:
        other = claim_of(pair[1])
        return -len(claim.words & other.words) - overlap(claim, other)

    pool = sorted(pool, key=distance)[: workspace.settings.neighbours]
    embedder = workspace.embedder
    if embedder:
        cosines = embedder.cosines(text, [s for _, s in pool])
    else:
        cosines = [0.0] * len(pool)
    matches = [
        Match(note, statement, relate(statement, text, similarity >= cosine))
        for (note, statement), similarity in zip(pool, cosines, strict=True)
    ]
    related = (match for match in matches if match.relation is not Relation.DISTINCT)
    return sorted(related, key=lambda match: (match.relation.value, match.note.status != "active"))


def forgotten_texts(workspace: Workspace, written: Container[str]) -> dict[str, str]:
    """By id: what was forgotten or undone, and local notes that were deleted by hand."""
    live = live_ids(workspace.index)
    return {
        memory.id: memory.text
        for memory in workspace.possibly_removed()
        # Lessons and records are not statements. A record's text starts with its heading.
        if memory.tier != "reflexion" and not memory.text.startswith("# ")
        if memory.fate or not (memory.id in live or memory.id in written)
    }


class Neighbours:
    """Compares against the index and what a revision has written since."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self._fresh: defaultdict[str, list[str]] = defaultdict(list)
        self._known: set[str] = set()

    def of(self, text: str, cosine: float | None = None) -> list[Match]:
        revision = self.revision
        listed = shortlist(revision.workspace, text, ("semantic", "transient"))
        ids = dict.fromkeys([*self._written_like(text), *(note.id for note in listed)])
        notes = [note for note in map(revision.get, ids) if note and note.origin != RETRACTION]
        threshold = revision.settings.same_cosine if cosine is None else cosine
        return _match_notes(revision.workspace, text, notes, threshold)

    def overriding(self, note: Note, statement: str) -> list[Note]:
        """Return the notes that keep a statement from loading."""
        return [newer for newer in self._naming(note) if statement in overridden_by(newer, note)]

    def doubt_about(self, note: Note) -> Note | None:
        """Return the retraction of a note that waits for a person, if there is one."""
        waiting = (newer for newer in self._naming(note) if newer.status == "candidate")
        return next((newer for newer in waiting if newer.origin == RETRACTION), None)

    def _naming(self, note: Note) -> list[Note]:
        notes = (self._overriding | self.revision.written).values()
        return [n for n in notes if note.id in n.overrides and n.id not in self.revision.retired]

    @cached_property
    def _overriding(self) -> dict[str, Note]:
        return {note.id: note for note in overriding_notes(self.revision.workspace.index)}

    def forgotten_like(self, text: str) -> str | None:
        """The id of a forgotten memory that says the same."""
        close = process.extract(
            text, self.forgotten, scorer=fuzz.token_set_ratio, processor=str.lower
        )
        return next((name for old, _, name in close if says_the_same(old, text)), None)

    @cached_property
    def forgotten(self) -> dict[str, str]:
        return forgotten_texts(self.revision.workspace, self.revision.written)

    def hold_user_store(self) -> None:
        if self.revision.hold_user_store():
            vars(self).pop("forgotten", None)

    def _written_like(self, text: str) -> list[str]:
        written = self.revision.written
        for note_id in written.keys() - self._known:
            self._known.add(note_id)
            if written[note_id].is_fact:
                for term in claim_of(written[note_id].text).words:
                    self._fresh[term].append(note_id)
        # Only the latest notes under a common term are counted, to keep a long run linear.
        recent = (islice(reversed(self._fresh.get(term, ())), 50) for term in claim_of(text).words)
        counts = Counter(note_id for ids in recent for note_id in ids)
        return [note_id for note_id, _ in counts.most_common(self.revision.settings.neighbours)]
