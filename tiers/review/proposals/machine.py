"""Proposals to keep a lesson about this machine for all of the user's projects."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from tiers.notes.guard import Guard
from tiers.notes.note import Note
from tiers.notes.read import Unreadable, read_note
from tiers.notes.scan import scan
from tiers.project.paths import Project
from tiers.reflexion.lesson import lesson_of
from tiers.reflexion.machine import holds_anywhere, machine_fault
from tiers.review.effects import Move
from tiers.review.proposal import Proposal
from tiers.review.survey import Survey
from tiers.state.user_history import known_projects


def lessons_for_all_projects(survey: Survey) -> Iterator[Proposal]:
    """Offer each local lesson about the machine that another project has also had to learn."""
    own = _not_yet_kept(survey)
    if not own:
        return
    others = [
        (project, machine_fault(lesson_of(note)), note)
        for project in known_projects(survey.project)
        if project.state_folder != survey.project.state_folder
        for note in _local_lessons(project)
    ]
    for fault, note in own.items():
        twins = {project.root: twin for project, other, twin in others if other == fault}
        if not twins:
            continue
        guard = note.guard or next((twin.guard for twin in twins.values() if twin.guard), Guard())
        evidence = [
            f"It is about this machine ({fault}), and was also learned in {', '.join(twins)}.",
            lesson_of(note).solution,
        ]
        if guard:
            evidence.append(f"Its guard would stop, in every project: {guard}.")
        yield Proposal(
            kind="machine",
            subject=note.id,
            title=f"Keep for all your projects: {note.title}",
            evidence=evidence,
            risk="medium",
            effect=Move(note, "user", guard),
            text=note.text,
            is_question=True,
            weight=min(len(twins), 4),
        )


def without_rivals(found: list[Proposal]) -> list[Proposal]:
    """Drop offers to give the team a lesson while it is on offer as one about this machine."""
    offered = {proposal.subject for proposal in found if proposal.kind == "machine"}
    return [p for p in found if p.kind not in ("share", "prevent") or p.subject not in offered]


def _not_yet_kept(survey: Survey) -> dict[str, Note]:
    """Return a local lesson for each fault of the machine that the user's store has none for."""
    faults = [(machine_fault(lesson_of(note)), note) for note in survey.lessons]
    kept = {fault for fault, note in faults if note.scope == "user"}
    found: dict[str, Note] = {}
    for fault, note in faults:
        is_open = fault and fault not in kept and note.scope == "local"
        if is_open and holds_anywhere(lesson_of(note)) and not survey.is_hidden(note):
            found.setdefault(fault, note)
    return found


def _local_lessons(project: Project) -> Iterator[Note]:
    """Read the files alone, so that a review waits for no other project and changes none."""
    with suppress(OSError):
        for listing in scan(project, "reflexion"):
            for name in listing.names:
                with suppress(Unreadable):
                    note = read_note(project, os.path.join(listing.folder, name))
                    if note and note.scope == "local":
                        yield note
