"""Decisions that a model finds in sessions and commits: what it is shown, and what is kept."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

import msgspec

from tiers.code.definitions import own_name
from tiers.language.own_words import sentences_around
from tiers.language.wording import comparable
from tiers.learning.replies import safe_texts
from tiers.learning.trust import LONGEST_DECISION, source_in
from tiers.learning.verify import Repository
from tiers.redaction.redact import safe_text
from tiers.revision import Revision
from tiers.semantic.neighbours import shortlist
from tiers.semantic.operation import FROM_COMMIT, Operation, decision_fields
from tiers.semantic.update import Updater
from tiers.state.messages import PLAN, Turn
from tiers.state.sources import Source
from tiers.text.terms import terms
from tiers.text.width import count_tokens, shorten
from tiers.transient.work import Work
from tiers.workspace import Workspace

_MOST_TIES, _MOST_TRIGGERS = 5, 6
# The share of a decision's words that its session must have.
_BORNE_OUT = 0.5


class GivenDecision(msgspec.Struct):
    quote: str = ""
    symbols: list[str] = []
    paths: list[str] = []
    triggers: list[str] = []
    replaces: str = ""


class SaidDecision(GivenDecision):
    message: int = 0
    text: str = ""


def known_decisions(workspace: Workspace, subjects: list[str], room: int) -> str:
    """Return the decisions that are nearest to some subjects, as far as they fit in some tokens."""
    notes = [note for note in workspace.notes("semantic") if note.is_decision]
    lines = {}
    for note in notes:
        ties = ", ".join(note.symbols or note.paths)
        lines[note.id] = f"[{note.id}] ({ties}) {shorten(note.text, LONGEST_DECISION + 100)}"
    found = (shortlist(workspace, subject, ("semantic",)) for subject in subjects if lines)
    nearest = ([note.id for note in own if note.id in lines][:3] for own in found)
    fitting = []
    for name in dict.fromkeys(name for rank in zip_longest(*nearest) for name in rank if name):
        if (size := count_tokens(lines[name]) + 1) <= room:
            fitting.append(lines[name])
            room -= size
    return "\n".join(fitting) or "(none)"


def keep_said(revision: Revision, repository: Repository, work: Work, given: SaidDecision) -> None:
    """Keep a decision if it quotes the user or an approved plan, and the session bears it out."""
    quote, text = safe_text(given.quote), " ".join(safe_text(given.text).split())
    cited_first = sorted(work.requests, key=lambda turn: turn.id != given.message)
    turn = next((turn for turn in cited_first if _settles(turn, quote)), None)
    older = revision.get(given.replaces.strip("[] "))
    evidence = " ".join([*(turn.text for turn in work.turns), older.text if older else ""])
    words = set(terms(text))
    if turn and words and len(words & set(terms(evidence))) >= _BORNE_OUT * len(words):
        paths = [path for path in given.paths if path in work.files or repository.has(path)]
        source = source_in(turn, shorten(quote, 400))
        fields = decision_fields(_names(given.symbols), work.session.branch)
        _keep(revision, shorten(text, LONGEST_DECISION), source, given, paths, fields)


def keep_quoted(
    revision: Revision, source: Source, quote: str, paths: list[str], given: GivenDecision
) -> None:
    """Keep a commit's reason. It is someone else's text, so it never replaces the user's."""
    older = revision.get(given.replaces.strip("[] "))
    if older and (older.origin != FROM_COMMIT or older.scope != "local"):
        given = msgspec.structs.replace(given, replaces="")
    text = f"Commit {str(source.commit)[:7]} says: “{shorten(quote, LONGEST_DECISION)}”"
    fields = decision_fields(_names(given.symbols), "") | {"origin": FROM_COMMIT, "quote": ""}
    _keep(revision, text, source, given, paths, fields)


def _settles(turn: Turn, quote: str) -> bool:
    if not comparable(quote) or comparable(quote) not in comparable(turn.text):
        return False
    return turn.context == PLAN or bool(sentences_around(turn.text, quote))


def _names(symbols: Iterable[str]) -> list[str]:
    names = (name.strip("`").partition("(")[0] for name in safe_texts(list(symbols), 100))
    return [name for name in names if own_name(name) and " " not in name][:_MOST_TIES]


def _keep(
    revision: Revision,
    text: str,
    source: Source,
    given: GivenDecision,
    paths: list[str],
    fields: dict[str, object],
) -> None:
    fields["paths"] = safe_texts(paths, 200)[:_MOST_TIES]
    fields["triggers"] = safe_texts(given.triggers, 120)[:_MOST_TRIGGERS]
    operation = Operation(text, "model", (source,), fields=fields)
    if (older := revision.get(given.replaces.strip("[] "))) and older.is_decision:
        operation = replace(operation, op="UPDATE", target=older.id)
    # What is read again after the history was lost may have been rejected, so it is not kept.
    if source.at > revision.state.meta.get("lost_at"):
        Updater(revision).apply(operation)
