"""`tiers reflexion`: record, look up and match error lessons."""

from __future__ import annotations

import sys

import click

from tiers.notes.note import Note
from tiers.redaction.redact import safe_text
from tiers.reflexion.lesson import Lesson, lesson_of, review_status
from tiers.reflexion.match import ErrorOutput, LessonVerdict, best_lessons, verdicts
from tiers.reflexion.record import SEVERITIES, record
from tiers.views.search import look_up
from tiers.worker.lessons import brief_of_fixes, lesson_from_session

from .common import (
    brief_of,
    brief_option,
    flag,
    json_option,
    repeatable,
    scope_of,
    session_option,
    transcript_of,
    workspace,
)
from .output import Output, dim, step_line, styled
from .piped import piped_output


class Reflexion(click.Group):
    """Sends anything but a subcommand's name to the hidden default."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_routed = ctx.resilient_parsing or args[:1] in (["add"], ["match"], ["-h"], ["--help"])
        return super().parse_args(ctx, args if is_routed else ["default", *args])


@click.group("reflexion", cls=Reflexion, subcommand_metavar="[WORDS]... | COMMAND [ARGS]...")
def reflexion_command() -> None:
    """Record or look up an error lesson.

    With no arguments, records the session's last fixed failure (--transcript FILE picks the
    session). With words, looks up lessons. Both take --json.

    \b
    Examples:
      tiers reflexion
      tiers reflexion "no module named yaml"
      make 2>&1 | tiers reflexion match
      tiers reflexion add --issue "Tests hang" --solution "Start redis first"
    """


@reflexion_command.command("default", hidden=True)
@click.argument("words", nargs=-1)
@click.option("--transcript", type=click.Path())
@session_option
@brief_option
@json_option
def _draft_or_find(
    words: tuple[str, ...], transcript: str | None, session: str | None, brief: bool
) -> Output:
    if brief:
        return brief_of(lambda m: brief_of_fixes(m, transcript_of(m, transcript, session)))
    with workspace() as memory:
        if not words:
            note = lesson_from_session(memory, transcript_of(memory, transcript, session))
            return Output(_described(note), [_card(note)])
        notes = look_up(memory, " ".join(words))
    if not notes:
        return Output({"lessons": []}, remarks=["No lesson matches."])
    return Output({"lessons": list(map(_described, notes))}, ["\n\n".join(map(_card, notes))])


@reflexion_command.command("add")
@click.option("--issue", required=True, help="What goes wrong.")
@click.option("--cause", default="", help="Why, if it is known.")
@click.option("--solution", required=True, help="What to change.")
@click.option("--prevention", default="", help="How not to meet it again.")
@click.option("--command", default="", help="The command that failed.")
@click.option(
    "--error", default="", help="Its output, which later errors are matched to; - reads stdin."
)
@click.option("--pattern", default="", help="A regular expression that marks the error.")
@click.option("--severity", type=click.Choice(SEVERITIES), default="medium")
@repeatable("--tag", "tags", help="May repeat.")
@flag("--shared", help="Put it where git shares it.")
@flag("--user", help="Keep it for all your projects.")
@json_option
def add(severity: str, tags: tuple[str, ...], shared: bool, user: bool, **parts: str) -> Output:
    """Record a lesson."""
    if parts["error"] == "-":
        parts["error"] = _piped()
    fields = {"severity": severity, "tags": tags}
    with workspace() as memory:
        note = record(memory, Lesson(**parts), scope_of(shared, user), fields)
    return Output({"id": note.id, "path": note.path}, [step_line("recorded", note.id, note.title)])


@reflexion_command.command("match")
@click.option("--command", "failing", default="", help="The command that printed it.")
@json_option
def match(failing: str) -> Output:
    """Match an error on stdin, and explain the verdict. Exits 1 if no lesson applies."""
    failure = ErrorOutput(failing, safe_text(_piped()[-100_000:]))
    with workspace() as memory:
        found = verdicts(memory.index, failure)
        best = best_lessons(found)
        notes = [memory.find(verdict.lesson) for verdict in best]
    others = [verdict for verdict in found if not verdict.applies][:3]
    data = {
        "lessons": [_described(note) | _verdict(v) for note, v in zip(notes, best, strict=True)],
        "passed_over": list(map(_verdict, others)),
    }
    if not best:
        about = f" to “{failure.salient[0]}”" if failure.salient else ": there is no error text"
        reasons = [f"Not {verdict.lesson}: {verdict.reason}." for verdict in others]
        return Output(data, remarks=[f"No lesson applies{about}.", *reasons], code=1)
    lines = []
    for note, verdict in zip(notes, best, strict=True):
        lines += [_card(note), dim(f"Matched “{verdict.line}”: {verdict.reason}.")]
    return Output(data, lines)


def _piped() -> str:
    if sys.stdin and sys.stdin.isatty():
        raise click.UsageError("Pipe the error in: make 2>&1 | tiers reflexion match")
    return piped_output()


def _described(note: Note) -> dict[str, object]:
    return {"id": note.id, "path": note.path, **vars(lesson_of(note))}


def _verdict(verdict: LessonVerdict) -> dict[str, object]:
    return {"id": verdict.lesson, "line": verdict.line, "reason": verdict.reason}


def _card(note: Note) -> str:
    lesson = lesson_of(note)
    marks = f"{note.id}, {note.scope}"
    if status := review_status(note):
        marks += f", {status}"
    parts = {"Cause": lesson.cause, "Solution": lesson.solution, "Prevention": lesson.prevention}
    lines = [f"  {label + ':':12}{text}" for label, text in parts.items() if text]
    return "\n".join([f"{styled(lesson.issue, bold=True)} {dim(f'({marks})')}", *lines])
