"""Writing lessons: those that someone records, and those that were mined."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from tiers.hosts.reader import current_session
from tiers.index.catalog import live_ids, note_by_id
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.project.paths import Project
from tiers.redaction.redact import redact
from tiers.reflexion.align import is_path, is_same_error
from tiers.reflexion.error_words import message, tokens
from tiers.reflexion.excerpt import excerpt
from tiers.reflexion.key_lines import key_line
from tiers.reflexion.lesson import UNREVIEWED, Lesson, lesson_of
from tiers.reflexion.match import ErrorOutput, verdicts
from tiers.reflexion.mine import Fix
from tiers.reflexion.one_offs import generalised, portable
from tiers.reflexion.patterns import pattern_problem
from tiers.revision import Fields, Revision, revising
from tiers.state.database import State
from tiers.state.sources import Source, command_source
from tiers.system.errors import TiersError
from tiers.system.templates import render
from tiers.text.programs import programs
from tiers.text.width import shorten
from tiers.workspace import Workspace

MINED, RECORDED = "mined", "recorded"
SEVERITIES = ("low", "medium", "high", "critical")


def record(workspace: Workspace, lesson: Lesson, scope: Scope, fields: Fields) -> Note:
    """Save a lesson. It takes the place of a mined one for the same error."""
    if not lesson.issue.strip() or not lesson.solution.strip():
        raise TiersError("A lesson needs an issue and a solution; give both.")
    if lesson.pattern and (problem := pattern_problem(lesson.pattern)):
        raise TiersError(f"The lesson was not saved: {problem}; simplify it.")
    lesson = replace(lesson, error=excerpt(lesson.error))
    source = command_source(redact(lesson.error or lesson.issue), current_session())
    with revising(workspace, "reflexion") as revision:
        known = lessons_for(workspace, key_line(lesson.error) or lesson.issue)
        for note in known:
            is_repeat = lesson_of(note).solution == redact(lesson.solution).strip()
            if is_repeat and note.scope in (scope, "shared"):
                revision.reinforce(note, source)
                return note
        saved = create_lesson(revision, lesson, scope, {"origin": RECORDED, **fields}, source)
        for note in known:
            if note.origin == MINED and note.scope == "local" and revision.workspace.is_ours(note):
                revision.absorb(saved, note)
        return saved


def learn_fixes(revision: Revision) -> None:
    """Turn the plain fixes that mining found into lessons."""
    state = revision.state
    waiting = [(Fix.stored(fix.data), fix.transcript) for fix in state.fixes.unlearned()]
    if not waiting:
        return
    rejected = rejected_errors(revision.workspace)
    # The index does not yet have the lessons that this change has written.
    fresh: list[tuple[Lesson, Note]] = []
    older = [(lesson_of(note), note) for note in revision.workspace.notes("reflexion")]

    def learn(fix: Fix, transcript: str) -> None:
        lesson, source = drafted(fix, revision.project), fix.source(transcript)
        known = [note for other, note in fresh[-200:] if is_same_error(other.error, lesson.error)]
        known = known or lessons_for(revision.workspace, lesson.error)
        known = known or [n for other, n in fresh + older if _differs_only_in_paths(other, lesson)]
        is_rejected = any(is_same_error(error, lesson.error) for error in rejected)
        if known := [note for note in known if note.id not in revision.retired]:
            revision.reinforce(known[0], source)
        elif fix.at > state.meta.get("lost_at") and not is_rejected:
            about = {"status": UNREVIEWED, "agent": fix.agent_type, "task": fix.task}
            note = create_lesson(revision, lesson, "local", {"origin": MINED, **about}, source)
            fresh.append((lesson, note))
        state.fixes.mark_learned(fix.call)

    for fix, transcript in sorted(waiting, key=lambda pair: pair[0].at):
        revision.attempt(learn, fix, transcript)


def drafted(fix: Fix, project: Project) -> Lesson:
    """Return a failure's lesson, without what belonged to one task or one machine."""
    checkouts = project.checkouts()
    first_line, error = fix.command.partition("\n")[0], portable(fix.error, checkouts)
    command = shorten(generalised(portable(first_line, checkouts)), 200)
    issue = shorten(_problem(error), 160)
    if len(names := programs(command)) == 1:
        issue = f"`{names[0]}` fails: {issue}"
    solution = generalised(portable(fix.solution, checkouts))
    return Lesson(issue=issue, solution=solution, command=command, error=error)


def fixes_in(state: State, transcripts: list[str]) -> list[Fix]:
    return [Fix.stored(fix.data) for fix in state.fixes.in_transcripts(transcripts)]


def create_lesson(
    revision: Revision, lesson: Lesson, scope: Scope, fields: Fields, source: Source
) -> Note:
    lesson = _portable_lesson(revision.project, lesson)
    parts = {
        name: getattr(lesson, name).strip() for name in ("issue", "cause", "solution", "prevention")
    }
    header = {
        "date": date.fromisoformat(source.at[:10]),
        "agent": "main",
        "severity": "medium",
        "tags": [name.split()[0] for name in programs(lesson.command)[:1]],
        **{key: value for key, value in fields.items() if value},
        "command": lesson.command,
        "error": lesson.error,
        "pattern": lesson.pattern,
    }
    text = render("records/lesson.md", **parts).replace("\n\n\n\n", "\n\n")
    folder = revision.project.folder("reflexion", scope)
    note = revision.create(folder, lesson.issue, header, text, "recorded", source)
    revision.state.fixes.save_error(note.id, note.details.get("error", ""))
    return note


def _problem(error: str) -> str:
    return generalised(re.sub(r"(?: imported)? from '?\.?/\S+$", "", message(key_line(error))))


def _differs_only_in_paths(known: Lesson, new: Lesson) -> bool:
    def words(lesson: Lesson) -> list[str]:
        return [word for word in tokens(key_line(lesson.error)) if not is_path(word)]

    return known.solution == new.solution and words(known) == words(new)


def _portable_lesson(project: Project, lesson: Lesson) -> Lesson:
    checkouts = project.checkouts()
    parts = {name: portable(text, checkouts) for name, text in vars(lesson).items()}
    return Lesson(**parts | {"pattern": lesson.pattern})


def lessons_for(workspace: Workspace, error: str) -> list[Note]:
    found = verdicts(workspace.index, ErrorOutput("", error))
    notes = (note_by_id(workspace.index, verdict.lesson) for verdict in found if verdict.matches)
    return [note for note in notes if note]


def rejected_errors(workspace: Workspace) -> list[str]:
    """Return the errors of the lessons that the user removed."""
    errors, live = workspace.state.fixes.errors(), live_ids(workspace.index)
    return [
        errors[memory.id]
        for memory in workspace.possibly_removed()
        if memory.id in errors and (memory.fate or memory.id not in live)
    ]
