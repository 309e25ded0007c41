from __future__ import annotations

import os
import sys

import click

from tiers.notes.note import Note
from tiers.redaction.redact import safe_text
from tiers.reflexion.lesson import UNREVIEWED, Lesson, lesson_of
from tiers.reflexion.match import ErrorOutput, LessonVerdict, best_lessons, verdicts
from tiers.reflexion.record import SEVERITIES, record
from tiers.session.locate import current_transcript
from tiers.views.search import look_up
from tiers.worker.lessons import brief_of_fixes, lesson_from_session
from tiers.workspace import Workspace

from .common import brief_option, briefing, json_option, scope_of, session_option, workspace
from .output import dim, print_json, say, styled
from .piped import piped_output


class Reflexion(click.Group):
    """Sends anything but a subcommand's name to the hidden default."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_routed = ctx.resilient_parsing or args[:1] in (["add"], ["match"], ["-h"], ["--help"])
        return super().parse_args(ctx, args if is_routed else ["default", *args])


@click.group("reflexion", cls=Reflexion, subcommand_metavar="[WORDS]... | COMMAND [ARGS]...")
def command() -> None:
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


@command.command("default", hidden=True)
@click.argument("words", nargs=-1)
@click.option("--transcript", type=click.Path())
@session_option
@brief_option
@json_option
def _draft_or_find(
    words: tuple[str, ...], transcript: str | None, session: str | None, brief: bool, as_json: bool
) -> None:
    if brief:
        with briefing(), workspace() as memory:
            click.echo(brief_of_fixes(memory, _transcript(memory, transcript, session)))
        return
    with workspace() as memory:
        if words:
            notes = look_up(memory, " ".join(words))
        else:
            notes = [lesson_from_session(memory, _transcript(memory, transcript, session))]
    if as_json:
        print_json(
            {"lessons": [_described(note) for note in notes]} if words else _described(notes[0])
        )
    elif not notes:
        say("No lesson matches.")
    else:
        click.echo("\n\n".join(map(_card, notes)))


@command.command("add")
@click.option("--issue", required=True, help="What goes wrong.")
@click.option("--cause", default="", help="Why, if it is known.")
@click.option("--solution", required=True, help="What to change.")
@click.option("--prevention", default="", help="How not to meet it again.")
@click.option("--command", "failing", default="", help="The command that failed.")
@click.option(
    "--error", default="", help="Its output, which later errors are matched to; - reads stdin."
)
@click.option("--pattern", default="", help="A regular expression that marks the error.")
@click.option("--severity", type=click.Choice(SEVERITIES), default="medium")
@click.option("--tag", "tags", multiple=True, help="May repeat.")
@click.option("--shared", is_flag=True, help="Put it where git shares it.")
@click.option("--user", is_flag=True, help="Keep it for all your projects.")
@json_option
def add(
    issue: str,
    cause: str,
    solution: str,
    prevention: str,
    failing: str,
    error: str,
    pattern: str,
    severity: str,
    tags: tuple[str, ...],
    shared: bool,
    user: bool,
    as_json: bool,
) -> None:
    """Record a lesson."""
    lesson = Lesson(
        issue, solution, cause, prevention, failing, _piped() if error == "-" else error, pattern
    )
    with workspace() as memory:
        note = record(memory, lesson, scope_of(shared, user), {"severity": severity, "tags": tags})
    if as_json:
        print_json({"id": note.id, "path": note.path})
    else:
        click.echo(f"{styled('recorded', fg='green')}  {dim(note.id)}  {note.title}")


@command.command("match")
@click.option("--command", "failing", default="", help="The command that printed it.")
@json_option
def match(failing: str, as_json: bool) -> None:
    """Match an error on stdin, and explain the verdict. Exits 1 if no lesson applies."""
    failure = ErrorOutput(failing, safe_text(_piped()[-100_000:]))
    with workspace() as memory:
        found = verdicts(memory.index, failure)
        best = best_lessons(found)
        notes = [memory.find(verdict.lesson) for verdict in best]
    others = [verdict for verdict in found if not verdict.applies][:3]
    if as_json:
        matches = [
            _described(note) | _verdict(verdict) for note, verdict in zip(notes, best, strict=True)
        ]
        print_json({"lessons": matches, "passed_over": list(map(_verdict, others))})
    else:
        for note, verdict in zip(notes, best, strict=True):
            click.echo(f"{_card(note)}\n{dim(f'Matched “{verdict.line}”: {verdict.reason}.')}")
        if not best:
            if failure.salient:
                about = f" to “{failure.salient[0]}”"
            else:
                about = ": there is no error text"
            say(f"No lesson applies{about}.")
            for verdict in others:
                say(f"Not {verdict.lesson}: {verdict.reason}.")
    if not best:
        raise click.exceptions.Exit(1)


def _transcript(memory: Workspace, named: str | None, session: str | None) -> str:
    if named:
        return os.path.abspath(named)
    return current_transcript(memory.project, session)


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
    if note.details.get("status") == UNREVIEWED:
        marks += ", unreviewed"
    parts = {"Cause": lesson.cause, "Solution": lesson.solution, "Prevention": lesson.prevention}
    lines = [f"  {label + ':':12}{text}" for label, text in parts.items() if text]
    return "\n".join([f"{styled(lesson.issue, bold=True)} {dim(f'({marks})')}", *lines])
