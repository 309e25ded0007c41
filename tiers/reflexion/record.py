"""Writing lessons: those that someone records, and those that were mined."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

from tiers.hosts.reader import current_session
from tiers.notes.kinds import Scope
from tiers.notes.note import Note
from tiers.project.paths import Project
from tiers.redaction.redact import redact
from tiers.reflexion.align import is_same_error
from tiers.reflexion.error_words import message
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
SEVERITIES = ("low", "medium", "high")


def record(workspace: Workspace, lesson: Lesson, scope: Scope, fields: Fields) -> Note:
    """Save a lesson. It takes the place of a mined one for the same error."""
    if not lesson.issue.strip() or not lesson.solution.strip():
        raise TiersError("A lesson needs an issue and a solution; give both.")
    if lesson.pattern and (problem := pattern_problem(lesson.pattern)):
        raise TiersError(f"The lesson was not saved: {problem}; simplify it.")
    lesson = replace(lesson, error=excerpt(lesson.error))
    source = command_source(redact(lesson.error or lesson.issue), current_session())
    with revising(workspace, "reflexion") as revision:
        known = _lessons_for(revision, lesson)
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
    """Turn the fixes that mining found into lessons."""
    state = revision.state
    waiting = [(Fix.stored(fix.data), fix.transcript) for fix in state.fixes.unlearned()]
    if not waiting:
        return
    rejected = _rejected_errors(revision)
    # The index does not yet have the lessons that this change has written.
    fresh: list[tuple[Lesson, Note]] = []
    older = [(lesson_of(note), note) for note in revision.workspace.notes("reflexion")]

    def learn(fix: Fix, transcript: str) -> None:
        lesson = _portable_lesson(revision.project, drafted(fix))
        place = (fix.session, transcript, fix.uuid, fix.line, fix.call)
        source = Source(fix.call, fix.call, *place, quote=lesson.issue, at=fix.at)
        known = (
            [note for other, note in fresh[-200:] if is_same_error(other.error, lesson.error)]
            or _lessons_for(revision, lesson)
            or [note for other, note in fresh + older if _differs_only_in_paths(other, lesson)]
        )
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


def drafted(fix: Fix) -> Lesson:
    command = shorten(generalised(fix.command.partition("\n")[0]), 200)
    names = programs(command)
    issue = shorten(_problem(fix.error), 160)
    if len(names) == 1:
        issue = f"`{names[0]}` fails: {issue}"
    return Lesson(
        issue=generalised(fix.issue or issue),
        solution=fix.solution,
        cause=generalised(fix.cause),
        command=command,
        error=fix.error,
    )


def has_lesson(workspace: Workspace, fix: Fix) -> bool:
    found = verdicts(workspace.index, ErrorOutput("", key_line(fix.error)))
    return any(verdict.matches for verdict in found)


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
    return generalised(re.sub(r"(?: imported)? from '?/\S+$", "", message(key_line(error))))


def _differs_only_in_paths(known: Lesson, new: Lesson) -> bool:
    """Return whether two lessons are one, but for the paths that their commands named."""
    if known.solution != new.solution.strip():
        return False
    return is_same_error(_error_without_paths(known), _error_without_paths(new))


def _error_without_paths(lesson: Lesson) -> str:
    error = _problem(lesson.error)
    for word in lesson.command.split():
        if "/" in word or "." in word[1:]:
            error = error.replace(word, "path")
    return error


def _portable_lesson(project: Project, lesson: Lesson) -> Lesson:
    checkouts = project.checkouts()
    parts = {name: portable(text, checkouts) for name, text in vars(lesson).items()}
    return Lesson(**parts | {"pattern": lesson.pattern})


def _lessons_for(revision: Revision, lesson: Lesson) -> list[Note]:
    index = revision.workspace.index
    failure = ErrorOutput("", key_line(lesson.error) or lesson.issue)
    found = verdicts(index, failure)
    notes = (revision.get(verdict.lesson) for verdict in found if verdict.matches)
    return [note for note in notes if note]


def _rejected_errors(revision: Revision) -> list[str]:
    errors = revision.state.fixes.errors()
    return [
        errors[memory.id]
        for memory in revision.workspace.possibly_removed()
        if memory.id in errors and (memory.fate or not revision.get(memory.id))
    ]
