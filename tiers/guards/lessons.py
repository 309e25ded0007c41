"""Arming learned guards on the lessons of tier 3, and disarming those that prove wrong."""

from __future__ import annotations

from dataclasses import replace

from tiers.guards.armed import GUARDING_TIERS
from tiers.guards.learner import LearnedGuard, learned_guards, what_worked
from tiers.guards.replay import passes_of
from tiers.index.catalog import guarded_notes
from tiers.index.index import Index
from tiers.index.refresh import refresh
from tiers.notes.compose import patch_text
from tiers.notes.guard import Guard, words_of
from tiers.notes.note import Note
from tiers.reflexion.error_words import message
from tiers.reflexion.lesson import UNREVIEWED, Lesson
from tiers.reflexion.one_offs import generalised
from tiers.reflexion.record import MINED, create_lesson
from tiers.reflexion.remedy import overrules
from tiers.revision import Revision
from tiers.state.sources import Source
from tiers.text.digests import short_digest
from tiers.text.width import shorten

_NO_FIX = "No fix is known yet. Deal with what the error names, and then run it again."
# Stored lessons may still have the second wording.
_NO_FIXES = (_NO_FIX, "It has not worked in this project, so find another way.")


def update_guards(revision: Revision) -> None:
    """Arm and disarm by the commands that have been logged since the last time."""
    state = revision.state
    after, newest = state.meta.number("guards_through"), state.tool_calls.newest_number()
    guarded = _guarded_ids(revision.workspace.index)
    for note in _learned(revision, guarded):
        revision.attempt(_disarm, revision, note, after)
    for learned in learned_guards(state, after):
        revision.attempt(_arm, revision, learned, guarded)
    for note in _learned(revision, guarded):
        if note.guard.commands and lacking_fix(note) and revision.workspace.is_ours(note):
            revision.attempt(_name_late_fix, revision, note)
    state.meta.set("guards_through", newest)
    state.tool_calls.drop_old()


def lacking_fix(lesson: Note) -> str:
    """Return the words in which a lesson says that it has no fix, if it does."""
    return next((words for words in _NO_FIXES if words in lesson.text), "")


def _learned(revision: Revision, guarded: list[str]) -> list[Note]:
    notes = filter(None, map(revision.get, dict.fromkeys([*guarded, *revision.written])))
    # One that was kept for all projects is disarmed too, once the machine has changed.
    mined = (note for note in notes if note.origin == MINED and note.scope != "shared")
    return [note for note in mined if note.guard and not note.guard.is_strict]


def _guarded_ids(index: Index) -> list[str]:
    # An index that had to be rebuilt is empty.
    refresh(index, *GUARDING_TIERS)
    return [guarded.note.id for guarded in guarded_notes(index)]


def _disarm(revision: Revision, note: Note, after: int) -> None:
    guard = note.guard
    kept = tuple(
        command
        for command in guard.commands
        if not passes_of(revision.state, words_of(command), guard.unless, after)
    )
    if kept == guard.commands:
        return
    for command in set(guard.commands) - set(kept):
        revision.change.record(note.id, "disarmed", command)
        revision.state.meta.set(_armed_once(command), "")
    if not kept and note.details.get("key") and revision.workspace.is_ours(note):
        # It was written only to carry the guard.
        revision.retire(note, "superseded", "retired")
    else:
        left = replace(guard, commands=kept) if kept else Guard()
        revision.set_fields(note, left.front_matter())


def _arm(revision: Revision, learned: LearnedGuard, guarded: list[str]) -> None:
    state, (command,) = revision.state, learned.guard.commands
    if any(command in note.guard.commands for note in _learned(revision, guarded)):
        return
    # A guard that was forgotten, undone or removed by hand is not armed again.
    if state.meta.get(once := _armed_once(command)):
        return
    cited = [m for f in learned.failures for m in state.sources.memories_from_call(f.call.key)]
    lessons = list(map(revision.get, cited))
    fates = {memory.fate for memory in map(state.memories.get, cited) if memory}
    if "rejected" in fates:
        return
    is_single = len({failure.call for failure in learned.failures}) == 1
    if is_single and " " in command and not learned.instead and not any(lessons):
        # A flag that was tried once, and that nothing replaced, was only a probe.
        return
    state.meta.set(once, "1")
    for lesson in filter(None, lessons):
        is_mined = lesson.origin == MINED and lesson.scope == "local"
        if is_mined and (not lesson.guard or lesson.guard.unless == learned.guard.unless):
            revision.set_fields(lesson, lesson.guard.joined(learned.guard).front_matter())
            revision.change.record(lesson.id, "guarded", command)
            return
    revision.change.record(_new_lesson(revision, learned).id, "guarded", command)


def _name_late_fix(revision: Revision, note: Note) -> None:
    """Add what worked to a guard that was armed before the agent had found it."""
    calls = [source.key for source in revision.state.sources.of(note.id)]
    solution = _solution(what_worked(revision.state, words_of(note.guard.commands[0]), calls))
    if solution != _NO_FIX:
        data = patch_text(revision.bytes_of(note), lacking_fix(note), solution)
        revision.regenerate(note, data, "extended")


def _solution(instead: str) -> str:
    worked = generalised(instead.partition("\n")[0])
    if not worked or overrules(worked):
        return _NO_FIX
    return f"This worked instead: `{shorten(worked, 200)}`."


def _armed_once(command: str) -> str:
    return f"guarded:{short_digest(command)}"


def _new_lesson(revision: Revision, learned: LearnedGuard) -> Note:
    (command,), last = learned.guard.commands, learned.failures[-1]
    problem = shorten(generalised(message(last.error.partition("\n")[0])), 160)
    lesson = Lesson(
        issue=f"`{command}` fails: {problem}",
        solution=_solution(learned.instead),
        command=command,
        error=last.error,
    )
    call = last.call
    source = Source(
        key=call.key,
        mention=call.key,
        session=call.session,
        transcript=call.transcript,
        uuid=call.uuid,
        line=call.line,
        tool_use_id=call.key,
        quote=lesson.issue,
        at=call.at,
    )
    about = {"origin": MINED, "status": UNREVIEWED, "key": short_digest(command)}
    return create_lesson(revision, lesson, "local", about | learned.guard.front_matter(), source)
