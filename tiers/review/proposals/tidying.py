"""Proposals that take something away: duplicates, the losing side of a conflict, stale notes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tiers.code.history import Renames
from tiers.index.overrides import all_overridden, closest_statement, named_statements, overridden_by
from tiers.language.relation import DECISIVE, Relation, relate
from tiers.notes.note import Note
from tiers.review.effects import Mend, Merge, Retire, Supersede
from tiers.review.pairs import Pair, find_pairs
from tiers.review.proposal import Proposal
from tiers.review.staleness import Stale, stale_everywhere
from tiers.review.survey import Survey
from tiers.semantic.operation import RETRACTION
from tiers.text.digests import short_digest
from tiers.text.width import shorten

_RELATIONS = {
    "repeats": Relation.SAME,
    "replaces": Relation.REPLACES,
    "retracts": Relation.RETRACTS,
}


def overrides(survey: Survey) -> Iterator[Proposal]:
    """Propose to retire each statement that the user has changed or taken back, or may have."""
    for newer in survey.overriding:
        for older in filter(None, map(survey.by_id.get, newer.overrides)):
            for statement in named_statements(newer, older):
                pair = Pair(Relation.REPLACES, older, statement, newer, newer.text)
                yield from _retire_older(survey, pair, is_sure=newer.status == "active")


def conflicts(survey: Survey) -> Iterator[Proposal]:
    """Propose to merge notes that repeat each other, and to settle those that contradict."""
    flagged = [
        _pair(older, newer)
        for newer in survey.knowledge
        for older in filter(None, map(survey.by_id.get, newer.conflicts))
    ]
    flagged += _judged_by_model(survey)
    found = find_pairs(survey.knowledge)
    overridden = all_overridden(survey.overriding, survey.by_id.get)
    for pair in flagged + [pair for pair in found if pair.relation is not Relation.UNSURE]:
        if pair.old_statement in overridden.get(pair.older.id, ()):
            continue
        if pair.relation is Relation.SAME:
            yield from _merge(survey, pair)
        else:
            # Of two notes from one day, nothing says which is the later word.
            is_sure = (
                pair.relation is not Relation.UNSURE and pair.older.updated < pair.newer.updated
            )
            yield from _retire_older(survey, pair, is_sure and bool(pair.newer.origin))


def not_lasting(survey: Survey) -> Iterator[Proposal]:
    """Propose to retire what the word rules loaded and a model found to be no lasting rule."""
    for note in survey.knowledge:
        if survey.is_not_lasting(note) and not survey.is_read_only(note):
            why = "Word rules loaded this; a model finds that it was not meant to last."
            yield _retirement(note, note.text, "junk", why, survey.said(note))


def stale_notes(survey: Survey) -> Iterator[Proposal]:
    """Propose to mend each statement that names something which has moved, or else retire it."""
    renames = Renames(survey.project)
    by_statement: defaultdict[tuple[str, str], list[Stale]] = defaultdict(list)
    for stale in stale_everywhere(survey.project, survey.knowledge):
        by_statement[stale.note.id, stale.statement].append(stale)
    for found in by_statement.values():
        note, statement = found[0].note, found[0].statement
        # A decision follows its code by itself, so one that is stale has none left.
        moved = {s.name: "" if note.is_decision else renames.new_name(s.name) for s in found}
        if all(moved.values()) and not survey.is_read_only(note):
            mended = _with_new_names(statement, moved)
            yield Proposal(
                kind="rename",
                subject=f"{note.id} {found[0].name}",
                title=f"Follow a rename: {shorten(mended, 200)}",
                evidence=tuple(f"`{old}` is now `{new}`." for old, new in moved.items()),
                effect=Mend(note, statement),
                text=mended,
            )
        elif not all(moved.values()) and survey.may_change(note):
            stale = next(stale for stale in found if not moved[stale.name])
            why = f"{survey.project.shown(note.path)} {stale.reason}."
            yield replace(_retirement(note, statement, stale.name, why), risk="medium")


def _with_new_names(statement: str, moved: dict[str, str]) -> str:
    names = "|".join(map(re.escape, sorted(moved, key=len, reverse=True)))
    return re.sub(rf"(?<![\w-])(?:{names})(?![\w-])", lambda match: moved[match[0]], statement)


def failing_lessons(survey: Survey) -> Iterator[Proposal]:
    """Propose to retire each lesson that is hidden because its fix keeps failing."""
    for note in survey.lessons:
        if survey.is_hidden(note) and survey.may_change(note):
            failing = survey.tallies[note.id].failing
            why = (
                f"The error came back after it was shown, {failing} times in a row. It is hidden "
                "until edited."
            )
            title = f"Retire the lesson that does not work: {note.title}"
            yield replace(_retirement(note, note.text, note.digest, why), title=title)


def _retirement(note: Note, statement: str, cause: str, *evidence: str) -> Proposal:
    """Offer to retire a statement. A rejection holds only while the `cause` stays the same."""
    return Proposal(
        kind="retire",
        subject=f"{note.id} {cause}",
        title=f"Retire: {shorten(statement, 200)}",
        evidence=evidence,
        effect=Retire(note, statement),
        text=statement,
    )


def _pair(older: Note, newer: Note) -> Pair:
    """Pair the newer note with the statement of the older one that it bears on most."""
    statement = closest_statement(older, newer.text)
    relation = relate(statement, newer.text)
    if relation not in DECISIVE:
        relation = Relation.UNSURE
    return Pair(relation, older, statement, newer, newer.text)


def _judged_by_model(survey: Survey) -> Iterator[Pair]:
    """The pairs that a model found, and that Tiers may not settle by itself."""
    for newer in survey.knowledge:
        annotation = survey.annotation(newer)
        older = survey.by_id.get(annotation.other)
        if older and older.id not in newer.overrides and annotation.relation in _RELATIONS:
            yield replace(_pair(older, newer), relation=_RELATIONS[annotation.relation])


def _retire_older(survey: Survey, pair: Pair, is_sure: bool) -> Iterator[Proposal]:
    older, newer = pair.older, pair.newer
    if not survey.may_change(older):
        return
    old, new = shorten(pair.old_statement, 200), shorten(pair.new_statement, 200)
    title = f"Retire “{shorten(old, 80)}” in favour of “{shorten(new, 80)}”"
    evidence = [
        f"[{older.id}] {older.updated}, {older.scope}: {old}",
        f"[{newer.id}] {newer.updated}, {newer.scope}: {new}",
    ]
    if newer.origin == RETRACTION:
        title = f"Retire: {old}"
        who = "you said" if survey.sources[newer.id] or newer.status == "active" else "a model said"
        evidence[1] = f"On {newer.created} {who}: “{new}”"
    if newer.status == "candidate":
        evidence.append(
            f"It still loads for now: {newer.details.get('held', 'nobody confirmed this')}."
        )
    elif overridden_by(newer, older):
        evidence.append(
            f"It no longer loads for you, but is still in {survey.project.shown(older.path)}."
        )
    elif pair.relation is Relation.UNSURE:
        title = f"Unless both hold: {title}"
        evidence.append("Both load. They may only be worded alike; if so, reject this.")
    yield Proposal(
        kind="conflict",
        subject=f"{older.id} {newer.id} {short_digest(pair.old_statement)}",
        title=title,
        evidence=evidence,
        effect=Supersede(older, pair.old_statement, newer, pair.relation is Relation.RETRACTS),
        risk="medium" if is_sure else "high",
        is_question=not is_sure or older.scope == "shared",
    )


def _merge(survey: Survey, pair: Pair) -> Iterator[Proposal]:
    # The one to keep is the one that reaches furthest, or that a person wrote.
    spare, keeper = sorted(
        (pair.newer, pair.older),
        key=lambda n: (n.scope == "shared", n.is_protected, not n.is_one_statement, not n.origin),
    )
    if spare.is_one_statement and survey.may_change(spare) and keeper.scope != "user":
        yield Proposal(
            kind="merge",
            subject=f"{keeper.id} {spare.id}",
            title=f"Merge the duplicate: {shorten(spare.text, 200)}",
            evidence=(f"[{keeper.id}] in {survey.project.shown(keeper.path)} says the same.",),
            effect=Merge(spare, keeper),
        )
