"""The semantic work that is done ahead of time, so that hooks can stay lexical."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tiers.index.index import Index
from tiers.state.sql import transaction
from tiers.text.terms import terms

if TYPE_CHECKING:
    from tiers.index.embed import Embedder

_WORDS = 200
_LEAST_COSINE = 0.2
# A bound on one run of the worker.
_PER_RUN = 3000


def expand_knowledge(index: Index, embedder: Embedder) -> None:
    """Index each section under the words nearest to it in meaning."""
    rows = index.db.execute(
        "SELECT row, text, terms, related FROM sections WHERE tier = 'semantic' AND expanded != ? "
        "LIMIT ?",
        (embedder.identity, _PER_RUN),
    ).fetchall()
    embedder.vectors([text for _, text, _, _ in rows])
    updates = []
    for row, text, own, related in rows:
        if text.isascii():
            words = embedder.nearest_words(text, _WORDS, _LEAST_COSINE)
        else:
            words = []
        added = {*related.split(), *terms(" ".join(words))} - set(own.split())
        updates.append((" ".join(sorted(added)), row, text))
    with transaction(index.db):
        for related, row, text in updates:
            # A hook may have indexed an edit meanwhile.
            change = "UPDATE sections SET related = ?, expanded = ? WHERE row = ? AND text = ?"
            if index.db.execute(change, (related, embedder.identity, row, text)).rowcount:
                index.db.execute(
                    "UPDATE knowledge_terms SET related = ? WHERE rowid = ?", (related, row)
                )
