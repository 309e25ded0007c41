"""Proposals for files outside the store: CLAUDE.md, skills and agents."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tiers.hosts.instruction_files import files_for_new_rule, instruction_globs
from tiers.language.meaning import claim_of
from tiers.language.relation import DECISIVE, Relation, relate
from tiers.notes.compose import append_text, patch_text
from tiers.project.links import may_read
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.revision import Revision
from tiers.semantic.instructions import guide_lines
from tiers.semantic.operation import STATED
from tiers.state.sources import count_mentions
from tiers.system.files import read_text
from tiers.text.digests import digest
from tiers.text.width import shorten

_GUIDES = instruction_globs("main", "rules", "agents", "skills")


def outdated_guidance(survey: Survey) -> Iterator[Proposal]:
    """Propose to update each line of an instruction file that the user has since contradicted."""
    stated = [
        (note, claim_of(note.text).words)
        for note in survey.knowledge
        if note.origin == STATED and note.scope != "user"
    ]
    if not stated:
        return
    for path, statement in guide_lines(survey.project, _GUIDES):
        words = claim_of(statement).words
        for note in (note for note, own in stated if len(own & words) * 2 >= len(words)):
            relation = relate(statement, note.text)
            if relation in DECISIVE:
                name = survey.project.shown(path)
                title = f"Update {name}, which says “{shorten(statement, 120)}”"
                text = ""
                if relation is Relation.REPLACES:
                    text = note.text
                act = partial(_replace, path, statement)
                evidence = (f"[{note.id}] {note.text}", *survey.said(note))
                yield Proposal(
                    kind="guide",
                    subject=f"{name} {note.id}",
                    title=title,
                    evidence=evidence,
                    risk="medium",
                    act=act,
                    text=text,
                    cites=(note.id,),
                    outside_store=True,
                )


def repeated_rules(survey: Survey) -> Iterator[Proposal]:
    """Propose to add an often repeated rule to an instruction file, for those without Tiers."""
    root = Path(survey.project.root)
    for note in survey.knowledge:
        is_repeated = count_mentions(survey.sources[note.id]) >= survey.settings.promote_mentions
        if not is_repeated or note.origin != STATED or note.scope == "user" or note.paths:
            continue
        guides = files_for_new_rule(note.agents)
        name = next((name for name in guides if (root / name).is_file()), None)
        if (
            name
            and may_read(survey.project, str(root / name))
            and not survey.instructions.covers(note.text)
        ):
            if note.text in read_text(str(root / name)):
                continue
            act = partial(_append, str(root / name))
            title = f"Add to {name}: {shorten(note.text, 200)}"
            yield Proposal(
                kind="guide",
                subject=f"{name} {note.id}",
                title=title,
                evidence=survey.said(note),
                risk="low",
                act=act,
                text=note.text,
                cites=(note.id,),
                outside_store=True,
            )


def _replace(path: str, statement: str, revision: Revision, text: str) -> None:
    data = revision.change.read(path) or b""
    _write(revision, path, data, patch_text(data, statement, text))


def _append(path: str, revision: Revision, text: str) -> None:
    data = revision.change.read(path) or b""
    _write(revision, path, data, append_text(data, f"- {text}"))


def _write(revision: Revision, path: str, before: bytes, after: bytes) -> None:
    revision.change.write(path, after, digest(before))
    revision.change.record("", "edited", revision.project.shown(path))
