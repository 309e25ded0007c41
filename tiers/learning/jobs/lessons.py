"""A model's lessons: one for each cause, from the failures of many sessions."""

from __future__ import annotations

import re
from dataclasses import asdict
from functools import cached_property, partial, reduce

import msgspec

from tiers.guards.replay import has_only_failed
from tiers.learning.loop import Batch, Effect, Job
from tiers.learning.replies import safe_texts
from tiers.notes.guard import Guard
from tiers.notes.note import Note
from tiers.project.paths import Project
from tiers.redaction.redact import safe_text
from tiers.reflexion.align import is_same_error
from tiers.reflexion.causes import Recurrence, recurrences, what_followed
from tiers.reflexion.lesson import BY_MODEL, UNREVIEWED, Lesson, lesson_of
from tiers.reflexion.mine import Fix
from tiers.reflexion.patterns import matching_lines, pattern_problem
from tiers.reflexion.record import MINED, create_lesson, drafted, lessons_for, rejected_errors
from tiers.revision import Revision
from tiers.state.fixes import StoredFix
from tiers.state.messages import MOST_FAILURES
from tiers.system.clock import minutes_since
from tiers.text.symptoms import WRONG_TOOL, has_phrase
from tiers.text.width import count_tokens, fit_tokens, shorten

_LATEST = 600
# After this long, nothing more will follow a failure.
_SETTLED_MINUTES = 30
# The least share of a pattern's matches that must be failures of its own lesson.
_PRECISION = 0.8


class WrittenLesson(msgspec.Struct):
    errors: list[int]
    replaces: list[str] = []
    issue: str = ""
    cause: str = ""
    solution: str = ""
    prevention: str = ""
    pattern: str = ""
    guard: list[str] = []
    unless: list[str] = []


class LessonsReply(msgspec.Struct):
    lessons: list[WrittenLesson] = []
    drop: list[str] = []


class WriteLessons(Job[Recurrence, LessonsReply]):
    """A failure that the model does not reach gets a lesson only if its fix is plain."""

    items_name = "fixes"
    instructions = "prompts/lessons.md"
    reply_type = LessonsReply
    reply_tokens_each = 50

    def waiting(self) -> list[Recurrence]:
        """Return the errors that recur or were overcome, and have no lesson but a word rule's."""
        self._add_missing_failures()
        rejected = rejected_errors(self.workspace)
        found = [
            group
            for group in recurrences(self.workspace.state.fixes.latest(_LATEST))
            if any(map(self._is_ready, group.unjudged))
            if group.sessions > 1 or self._drafts_of(group) or any(map(_was_overcome, group.fixes))
            if not any(is_same_error(error, group.error) for error in rejected)
            if self._drafts_of(group) or not lessons_for(self.workspace, group.error)
        ]
        return sorted(found, key=lambda group: (group.unjudged[0].failures, -group.sessions))

    def is_due(self, groups: list[Recurrence]) -> bool:
        is_enough = len(groups) >= self.workspace.settings.batch_turns
        return is_enough or any(fix.is_lesson for group in groups for fix in group.unjudged)

    def batch(self, groups: list[Recurrence], room: int) -> Batch[LessonsReply]:
        lines = (_line(note) for note in self._lessons if not _is_draft(note))
        known = fit_tokens("\n".join(lines), room // 4) or "(none)"
        entries = [f"## Lessons already written\n\n{known}\n\n## Errors"]
        room -= count_tokens(entries[0])
        for number, group in enumerate(groups, 1):
            heading = f"[{number}] failures: {len(group.fixes)}, sessions: {group.sessions}"
            drafts = (f"Draft: {_line(note)}" for note in self._drafts_of(group))
            entry = "\n".join([heading, group.account(self.workspace.project.checkouts()), *drafts])
            room -= count_tokens(entry) + 1
            if number > 1 and room < 0:
                break
            entries.append(entry)
        shown = groups[: len(entries) - 1]
        return Batch("\n\n".join(entries), len(shown), partial(self._effect_of, shown))

    def set_aside(self, group: Recurrence, revision: Revision) -> None:
        for fix in group.unjudged:
            revision.state.fixes.count_failure(fix.call)

    @property
    def _lessons(self) -> list[Note]:
        return self.workspace.notes("reflexion")

    @cached_property
    def _drafts(self) -> dict[str, Note]:
        """The lessons that word rules wrote and nobody has touched, by each call that they cite."""
        sources = self.workspace.state.sources
        own = (n for n in self._lessons if _is_draft(n) and self.workspace.is_ours(n))
        return {key: n for n in own for key in [s.key for s in sources.of(n.id)] or [n.id]}

    def _drafts_of(self, group: Recurrence) -> list[Note]:
        notes = filter(None, (self._drafts.get(fix.call) for fix in group.fixes))
        return list({note.id: note for note in notes}.values())

    def _add_missing_failures(self) -> None:
        """Stand in for a draft's failure where only the draft itself tells of it."""
        fixes = self.workspace.state.fixes
        stored = {fix.data["call"] for fix in fixes.of_calls(list(self._drafts))}
        for call in self._drafts.keys() - stored:
            note, lesson = self._drafts[call], lesson_of(self._drafts[call])
            at = f"{note.created}T00:00:00Z"
            fix = Fix(call=call, command=lesson.command, error=lesson.error, at=at, is_lesson=True)
            fixes.save(call, StoredFix("", asdict(fix)), is_plain=False)
            fixes.mark_learned(call)

    def _is_ready(self, fix: Fix) -> bool:
        is_over = _was_overcome(fix) or fix.is_lesson or minutes_since(fix.at) > _SETTLED_MINUTES
        return is_over and fix.failures < MOST_FAILURES

    def _effect_of(self, shown: list[Recurrence], reply: LessonsReply) -> Effect:
        def apply(revision: Revision) -> None:
            for written in reply.lessons:
                if cited := [shown[n - 1] for n in written.errors if 0 < n <= len(shown)]:
                    revision.attempt(self._write, revision, written, cited, shown)
            dropped = {name.strip("[] ") for name in reply.drop}
            tallies = revision.state.outcomes.tallies()
            for draft in (note for group in shown for note in self._drafts_of(group)):
                note = revision.get(draft.id)
                if note and note.id in dropped and not (note.guard or tallies[note.id].helped):
                    revision.retire(note, "superseded", "retired")
            revision.state.fixes.mark_judged([fix.call for group in shown for fix in group.fixes])

        return apply

    def _write(
        self,
        revision: Revision,
        written: WrittenLesson,
        cited: list[Recurrence],
        shown: list[Recurrence],
    ) -> None:
        named = [name.strip("[] ") for name in written.replaces]
        named += [note.id for group in cited for note in self._drafts_of(group)]
        earlier = [
            n for n in map(revision.get, dict.fromkeys(named)) if n and n.tier == "reflexion"
        ]
        sources = [source for group in cited for source in group.sources]
        fixes = [fix for group in cited for fix in group.fixes]
        lesson = _checked(written, cited, shown, earlier, revision.project)
        if lesson and all(_is_replaceable(revision, note) for note in earlier):
            guard = _replayed_guard(revision, written, fixes, earlier)
            fields = {"origin": MINED, "status": BY_MODEL, **guard.front_matter()}
            keeper = create_lesson(revision, lesson, "local", fields, sources[-1])
            if guard and not any(note.guard == guard for note in earlier):
                revision.change.record(keeper.id, "guarded", str(guard))
        elif earlier:
            keeper = min(
                earlier, key=lambda note: (_is_replaceable(revision, note), _is_draft(note))
            )
        else:
            return
        for note in earlier:
            if note.id != keeper.id and _is_replaceable(revision, note):
                revision.absorb(keeper, note)
        for source in sources:
            revision.state.sources.add(keeper.id, source, revision.change.id)


def _checked(
    written: WrittenLesson,
    cited: list[Recurrence],
    shown: list[Recurrence],
    earlier: list[Note],
    project: Project,
) -> Lesson | None:
    """Return the lesson, unless it has no fix or one that nothing in the sessions bears out."""
    issue, cause, solution, prevention = (
        shorten(safe_text(text), 500)
        for text in (written.issue, written.cause, written.solution, written.prevention)
    )
    done = [what_followed(fix) for group in cited for fix in group.fixes]
    errors = " ".join(group.error for group in cited)
    known = " ".join([*done, *(note.text for note in earlier)])
    if not issue or not solution or _is_unfounded(f"{solution} {prevention}", known, errors):
        return None
    return Lesson(
        issue=shorten(issue, 160),
        cause=cause,
        solution=solution,
        prevention=prevention,
        command=drafted(cited[0].fixes[-1], project).command,
        error=cited[0].error,
        pattern=_replayed_pattern(safe_text(written.pattern), cited, shown),
    )


def _is_unfounded(advice: str, done: str, errors: str) -> bool:
    """Whether advice gives an address or runs a program that only a tool's output spoke of."""
    commands = re.findall(r"`([a-z][\w-]*) [^`]*`", advice)
    is_copied = any(
        re.search(rf"\b{name} ", errors) and not re.search(rf"\b{name}\b", done)
        for name in commands
    )
    return is_copied or any(url not in done for url in re.findall(r"https?://[\w.-]+", advice))


def _replayed_pattern(pattern: str, cited: list[Recurrence], shown: list[Recurrence]) -> str:
    """Return a pattern if it finds the lesson's own failures, and next to no others."""
    if not pattern or pattern_problem(pattern):
        return ""
    found = [g for g in shown if matching_lines({0: pattern}, g.error.split("\n"))]
    own = sum(len(group.fixes) for group in found if group in cited)
    return pattern if own >= max(1, _PRECISION * sum(len(g.fixes) for g in found)) else ""


def _replayed_guard(
    revision: Revision, written: WrittenLesson, fixes: list[Fix], earlier: list[Note]
) -> Guard:
    """Return the commands of a guard that have never worked here, with the earlier guards."""
    unless, failed = safe_texts(written.unless, 100), [fix.command for fix in fixes]
    commands = [
        command
        for command in safe_texts(written.guard, 200)
        if not Guard(commands=(command,)).problem()
        if has_only_failed(revision.state, command, unless, failed)
    ]
    guard = Guard(commands=tuple(commands), unless=unless) if commands else Guard()
    # Each has passed its own replay, and more words in `unless` only spare more.
    return reduce(Guard.joined, (note.guard for note in earlier), guard)


def _was_overcome(fix: Fix) -> bool:
    is_replaced = fix.commands and has_phrase(fix.error, WRONG_TOOL)
    return bool(fix.passed or fix.advice or is_replaced)


def _is_draft(note: Note) -> bool:
    is_mined = note.origin == MINED and note.scope == "local"
    return is_mined and note.details.get("status") == UNREVIEWED


def _is_replaceable(revision: Revision, note: Note) -> bool:
    is_mined = note.origin == MINED and note.scope == "local"
    is_untouched = revision.workspace.is_ours(note) and not (note.pinned or note.guard.is_strict)
    return is_mined and is_untouched and "status" in note.details


def _line(note: Note) -> str:
    lesson = lesson_of(note)
    line = f"[{note.id}] {shorten(lesson.issue, 160)} → {shorten(lesson.solution, 240)}"
    return f"{line} (pattern: {lesson.pattern})" if lesson.pattern else line
