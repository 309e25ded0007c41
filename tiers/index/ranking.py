"""Ranking sections for a search, without the cost of importing all that reads a note."""

from __future__ import annotations

import json
from typing import Any

from tiers.index.index import Index, terms_table
from tiers.notes.kinds import Tier
from tiers.system import limits
from tiers.text.terms import fts_query, terms


def ranked_sections(index: Index, tier: Tier, query: str, limit: int) -> list[tuple[int, float]]:
    """Rows of `sections` by BM25, best first. A related term counts for less."""
    wanted = list(dict.fromkeys(terms(query)))[: limits.QUERY_TERMS]
    if not wanted:
        return []
    table = terms_table(tier)
    return index.db.execute(
        f"SELECT row, -bm25({table}, 1, 0.3, 0.5) AS score FROM {table} JOIN sections "
        f"ON row = {table}.rowid WHERE {table} MATCH ? AND tier = ? ORDER BY score DESC LIMIT ?",
        (fts_query(wanted), tier, limit),
    ).fetchall()


def section_at(index: Index, row: int) -> tuple[dict[str, Any], str]:
    """Return the fields of a section's `Note`, and what of the section is not overridden."""
    query = (
        "SELECT data, coalesce(given, text) FROM sections JOIN notes ON notes.row = note "
        "WHERE sections.row = ?"
    )
    data, text = index.db.execute(query, (row,)).fetchone()
    return json.loads(data), text
