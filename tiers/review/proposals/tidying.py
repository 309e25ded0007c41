"""Proposals that take something away: duplicates, the losing side of a conflict, stale notes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tiers.index.overrides import all_overridden, closest_statement, named_statements, overridden_by
from tiers.language.relation import DECISIVE, Relation, relate
from tiers.notes.note import Note
from tiers.review.pairs import Pair, find_pairs
from tiers.review.proposal import Proposal
from tiers.review.renames import Renames
from tiers.review.staleness import Stale, stale_everywhere
from tiers.review.survey import Survey
from tiers.revision import Revision
from tiers.semantic.displace import Statement, drop_statement
from tiers.semantic.operation import RETRACTION
from tiers.semantic.update import Updater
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
            yield Proposal(
                kind="retire",
                subject=f"{note.id} junk",
                title=f"Retire: {shorten(note.text, 200)}",
                evidence=(why, *survey.said(note)),
                risk="low",
                act=partial(_retire_or_mend, note.id, note.text),
                text=note.text,
                cites=(note.id,),
                is_question=note.scope == "shared",
                retires=note.id,
            )


def stale_notes(survey: Survey) -> Iterator[Proposal]:
    """Propose to mend each statement that names something which has moved, or else retire it."""
    renames = Renames(survey.project)
    by_statement: defaultdict[tuple[str, str], list[Stale]] = defaultdict(list)
    for stale in stale_everywhere(survey.project, survey.knowledge):
        by_statement[stale.note.id, stale.statement].append(stale)
    for found in by_statement.values():
        note, statement = found[0].note, found[0].statement
        moved = {stale.name: renames.new_name(stale.name) for stale in found}
        if all(moved.values()) and not survey.is_read_only(note):
            names = "|".join(map(re.escape, sorted(moved, key=len, reverse=True)))
            mended = re.sub(
                rf"(?<![\w-])(?:{names})(?![\w-])", partial(_new_name, moved), statement
            )
            yield Proposal(
                kind="rename",
                subject=f"{note.id} {found[0].name}",
                title=f"Follow a rename: {shorten(mended, 200)}",
                evidence=tuple(f"`{old}` is now `{new}`." for old, new in moved.items()),
                risk="low",
                act=partial(_retire_or_mend, note.id, statement),
                text=mended,
                cites=(note.id,),
            )
        elif not all(moved.values()) and survey.may_change(note):
            stale = next(stale for stale in found if not moved[stale.name])
            yield Proposal(
                kind="retire",
                subject=f"{note.id} {stale.name}",
                title=f"Retire: {shorten(statement, 200)}",
                evidence=(f"{survey.project.shown(note.path)} {stale.reason}.",),
                risk="medium",
                act=partial(_retire_or_mend, note.id, statement),
                text=statement,
                cites=(note.id,),
                is_question=note.scope == "shared",
                retires=note.id,
            )


def _new_name(moved: dict[str, str], match: re.Match[str]) -> str:
    return moved[match[0]]


def failing_lessons(survey: Survey) -> Iterator[Proposal]:
    """Propose to retire each lesson that is hidden because its fix keeps failing."""
    for note in survey.lessons:
        if survey.is_hidden(note) and survey.may_change(note):
            failing = survey.tallies[note.id].failing
            evidence = (
                f"The error came back after it was shown, {failing} times in a row. It is hidden "
                "until edited.",
            )
            act = partial(_retire_or_mend, note.id, note.text)
            title = f"Retire the lesson that does not work: {note.title}"
            yield Proposal(
                kind="retire",
                subject=f"{note.id} {note.digest}",
                title=title,
                evidence=evidence,
                risk="low",
                act=act,
                text=note.text,
                cites=(note.id,),
                is_question=note.scope == "shared",
                retires=note.id,
            )


def _pair(older: Note, newer: Note) -> Pair:
    """Pair the newer note with the statement of the older one that it bears on most."""
    statement = closest_statement(older, newer.text)
    relation = relate(statement, newer.text)
    if relation not in DECISIVE:
        relation = Relation.UNSURE
    return Pair(
        relation=relation,
        older=older,
        old_statement=statement,
        newer=newer,
        new_statement=newer.text,
    )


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
    subject = f"{older.id} {newer.id} {short_digest(pair.old_statement)}"
    cites = (older.id, newer.id)
    act = partial(_apply_newer, pair)
    yield Proposal(
        kind="conflict",
        subject=subject,
        title=title,
        evidence=tuple(evidence),
        risk="medium" if is_sure else "high",
        act=act,
        cites=cites,
        is_question=not is_sure or older.scope == "shared",
        retires=older.id,
    )


def _merge(survey: Survey, pair: Pair) -> Iterator[Proposal]:
    # The one to keep is the one that reaches furthest, or that a person wrote.
    spare, keeper = sorted(
        (pair.newer, pair.older),
        key=lambda n: (n.scope == "shared", n.is_protected, not n.is_one_statement, not n.origin),
    )
    if spare.is_one_statement and survey.may_change(spare) and keeper.scope != "user":
        evidence = (f"[{keeper.id}] in {survey.project.shown(keeper.path)} says the same.",)
        title = f"Merge the duplicate: {shorten(spare.text, 200)}"
        act = partial(_absorb, keeper.id, spare.id)
        yield Proposal(
            kind="merge",
            subject=f"{keeper.id} {spare.id}",
            title=title,
            evidence=evidence,
            risk="low",
            act=act,
            cites=(keeper.id, spare.id),
            is_question=spare.scope == "shared",
            retires=spare.id,
        )


def _apply_newer(pair: Pair, revision: Revision, _: str) -> None:
    """Drop the older statement, and clear the newer note's links to it."""
    newer, updater = revision.get(pair.newer.id), Updater(revision)
    if newer and newer.status == "candidate":
        updater.promote(newer, "reviewer", {})
    elif newer:
        if newer.origin and not revision.workspace.is_read_only(newer):
            fields: dict[str, object] = {
                "conflicts": [name for name in newer.conflicts if name != pair.older.id] or None
            }
            if pair.relation is Relation.RETRACTS:
                fields["origin"] = RETRACTION
            newer = revision.set_fields(newer, fields)
        updater.put_in_place_of(newer, [Statement(pair.older, pair.old_statement)], "reviewer")


def _absorb(keeper_id: str, spare_id: str, revision: Revision, _: str) -> None:
    keeper, spare = revision.get(keeper_id), revision.get(spare_id)
    if keeper and spare:
        revision.absorb(keeper, spare)


def _retire_or_mend(note_id: str, statement: str, revision: Revision, text: str) -> None:
    note = revision.get(note_id)
    if note and text != statement:
        revision.log(revision.replace_text(note, statement, text), "edited")
    elif note:
        drop_statement(revision, Statement(note, statement), "superseded", "retired")
