"""Proposals for files outside the store: CLAUDE.md, skills and agents."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tiers.hosts.instruction_files import files_for_new_rule, instruction_globs
from tiers.language.meaning import claim_of
from tiers.language.relation import DECISIVE, Relation, relate
from tiers.project.links import may_read
from tiers.review.effects import EditFile
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.semantic.instructions import guide_lines
from tiers.semantic.operation import STATED
from tiers.state.sources import count_mentions
from tiers.system.files import read_text
from tiers.text.width import shorten
from tiers.transient.themes import saved_themes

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
                yield Proposal(
                    kind="guide",
                    subject=f"{name} {note.id}",
                    title=f"Update {name}, which says “{shorten(statement, 120)}”",
                    evidence=(f"[{note.id}] {note.text}", survey.said(note)),
                    effect=EditFile(path, statement),
                    text=note.text if relation is Relation.REPLACES else "",
                    risk="medium",
                )


def repeated_rules(survey: Survey) -> Iterator[Proposal]:
    """Propose to add an often repeated rule to an instruction file, for those without Tiers."""
    root = Path(survey.project.root)
    # A theme has found a better place for these.
    placed = {s.quote for theme in saved_themes(survey.workspace) for s in theme.sources}
    for note in survey.knowledge:
        is_repeated = count_mentions(survey.sources[note.id]) >= survey.settings.promote_mentions
        if not is_repeated or note.origin != STATED or note.scope == "user" or note.paths:
            continue
        if shorten(note.text, 400) in placed:
            continue
        guides = files_for_new_rule(note.agents)
        name = next((name for name in guides if (root / name).is_file()), None)
        if not name or not may_read(survey.project, path := str(root / name)):
            continue
        if not survey.instructions.covers(note.text) and note.text not in read_text(path):
            yield Proposal(
                kind="guide",
                subject=f"{name} {note.id}",
                title=f"Add to {name}: {shorten(note.text, 200)}",
                evidence=(survey.said(note),),
                effect=EditFile(path),
                text=note.text,
            )
