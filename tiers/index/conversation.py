"""The index of the conversation copy, which all worktrees share."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from itertools import accumulate, islice

from tiers.project.paths import Project
from tiers.state.connection import open_database
from tiers.state.database import State
from tiers.state.messages import Outline
from tiers.state.sql import PATIENCE, transaction
from tiers.system import limits
from tiers.text.terms import fts_query, joined_terms, terms

_SCHEMA = """
CREATE TABLE progress (copy TEXT, message INTEGER);
CREATE VIRTUAL TABLE turns USING fts5 (terms, content = '', tokenize = 'ascii');
INSERT INTO turns (turns, rank) VALUES ('automerge', 16)
"""
_MONTHS = "january february march april may june july august september october november december"
_POOL = 200
# Matches of the rarer terms past which turns with only commoner ones go unscored.
_SCORED = 3000
# What a turn takes from the turns one and two away. An answer often lacks its question's words.
_FROM_EARLIER = (0.5, 0.25)
_FROM_LATER = (0.3, 0.2)
_FROM_SESSION = 0.5
_ON_DATE = 2.5
_SUBSTANCE, _SUBSTANTIAL = 0.25, 400


class ConversationIndex:
    def __init__(self, project: Project, state: State) -> None:
        self._state = state
        path = os.path.join(project.cache_folder, "conversation.db")
        self._db = open_database(path, (_SCHEMA,), PATIENCE, is_cache=True)

    def close(self) -> None:
        self._db.close()

    def scores(self, query: str, allowed: set[int] | None, limit: int) -> dict[int, float]:
        """BM25 for the best matches, by message id."""
        pool = limit + _POOL
        wanted = list(dict.fromkeys(terms(query)))[: limits.QUERY_TERMS]
        if not wanted:
            return {}
        select = "SELECT rowid, -bm25(turns) AS score FROM turns WHERE turns MATCH ?"
        given = [fts_query(wanted)]
        if allowed is None and (rare := self._rarest(wanted, max(_SCORED, 2 * pool))):
            select += " AND +rowid IN (SELECT rowid FROM turns WHERE turns MATCH ?)"
            given.append(fts_query(rare))
        limit = pool if allowed is None else -1
        rows = self._db.execute(f"{select} ORDER BY score DESC LIMIT {limit}", given)
        return dict(islice((row for row in rows if allowed is None or row[0] in allowed), pool))

    def _rarest(self, wanted: list[str], enough: int) -> list[str]:
        """The rarest terms that between them have enough matches, unless that takes them all.

        Scoring is most of a search's time, and a turn with only common terms ranks low anyway.
        """
        count = "SELECT count(*) FROM turns WHERE turns MATCH ?"
        counts = {
            term: self._db.execute(count, (fts_query([term]),)).fetchone()[0] for term in wanted
        }
        ranked = sorted(wanted, key=counts.__getitem__)
        totals = accumulate(map(counts.__getitem__, ranked[:-1]))
        return next((ranked[:n] for n, total in enumerate(totals, 1) if total >= enough), [])

    def _progress(self) -> tuple[str, int]:
        """Which copy is indexed, and up to which message."""
        return self._db.execute("SELECT * FROM progress").fetchone() or ("", 0)

    def refresh(self) -> None:
        copy = self._state.meta.get("identity")
        newest = self._state.messages.newest_id()
        while self._progress() != (copy, newest):
            with transaction(self._db):
                indexed_copy, last = self._progress()
                if indexed_copy != copy:
                    self._db.execute("INSERT INTO turns (turns) VALUES ('delete-all')")
                    last = 0
                newest = max(newest, last)
                end = min(last + 5000, newest)
                texts = self._state.messages.texts_between(last, end)
                added = ((row, joined_terms(text)) for row, text in texts.items())
                self._db.executemany("INSERT INTO turns (rowid, terms) VALUES (?, ?)", added)
                self._db.execute("DELETE FROM progress")
                self._db.execute("INSERT INTO progress VALUES (?, ?)", (copy, end))


def in_context(state: State, query: str, own: dict[int, float]) -> dict[int, float]:
    """Scores that weigh a turn's neighbours, session and substance, and a date in the query."""
    if not own:
        return {}
    is_question = len(set(terms(query))) > 2
    dates = _date_prefixes(query)
    scores: defaultdict[int, float] = defaultdict(float)
    best_in: defaultdict[str, float] = defaultdict(float)
    outlines: dict[int, Outline] = {}
    for found in filter(None, map(state.messages.outline, own)):
        score, outlines[found.id] = own[found.id], found
        scores[found.id] += score
        best_in[found.transcript] = max(best_in[found.transcript], score)
        nearby = [
            *zip(state.messages.outlines_after(found, 2), _FROM_EARLIER, strict=False),
            *zip(state.messages.outlines_before(found, 2), _FROM_LATER, strict=False),
        ]
        for other, weight in nearby:
            if is_question or other.id in own:
                scores[other.id] += weight * score
                outlines[other.id] = other
    for message, outline in outlines.items():
        scores[message] += _FROM_SESSION * best_in[outline.transcript]
        # BM25 favours short turns, and those are mostly assents and questions.
        scores[message] *= min(outline.length, _SUBSTANTIAL) ** _SUBSTANCE
        if dates and dates.match(outline.at):
            scores[message] *= _ON_DATE
    return scores


def _date_prefixes(query: str) -> re.Pattern[str] | None:
    """A pattern for the timestamps that fall in the month, or else the year, that a query names."""
    if iso := re.search(r"\b\d{4}-\d\d(?:-\d\d)?\b", query):
        return re.compile(iso[0])
    year = re.search(r"\b20\d\d\b", query)
    # In lower case, "may" is the verb.
    words = {word.lower() for word in re.findall(r"\w+", query) if word != "may"}
    months = [f"{number:02}" for number, name in enumerate(_MONTHS.split(), 1) if name in words]
    if not months and not year:
        return None
    return re.compile(f"{year[0] if year else '....'}-(?:{'|'.join(months)})")
