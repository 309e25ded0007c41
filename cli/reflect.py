"""`tiers reflect`: learn from a session and write its reflection."""

from __future__ import annotations

import os

import click

from tiers.redaction.redact import safe_text
from tiers.session.locate import current_transcript
from tiers.system import limits
from tiers.system.errors import TiersError
from tiers.worker.reflect_command import Reflection, apply_from_agent, brief_for_agent, reflect
from tiers.workspace import Workspace

from .common import brief_option, briefing, dry_run_option, json_option, session_option, workspace
from .output import counted, print_json, print_learned, progress, say
from .piped import piped_text


@click.command("reflect")
@click.argument("focus", nargs=-1)
@click.option(
    "--transcript",
    "transcripts",
    multiple=True,
    metavar="FILE...",
    type=click.Path(),
    help="Read these files, from any project; may repeat.",
)
@session_option
@brief_option
@click.option(
    "--apply",
    "answer",
    metavar="JSON",
    help="Apply the agent's answer to the brief; - reads stdin.",
)
@dry_run_option
@json_option
def command(
    focus: tuple[str, ...],
    transcripts: tuple[str, ...],
    session: str | None,
    brief: bool,
    answer: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Learn from a session, and write a reflection on it.

    Reads the current session, or else the latest. Running it again changes nothing.

    \b
    Examples:
      tiers reflect
      tiers reflect "the payment bug"
      tiers reflect --transcript old/*.jsonl
    """
    # A shell pattern after --transcript arrives as arguments.
    more = [
        word for word in focus if transcripts and (word.endswith(".jsonl") or os.path.isfile(word))
    ]
    named = list(dict.fromkeys(os.path.abspath(path) for path in (*transcripts, *more)))
    topic = safe_text(" ".join(word for word in focus if word not in more))
    if brief:
        with briefing(), workspace() as memory:
            click.echo(
                brief_for_agent(memory, (named or [current_transcript(memory.project, session)])[0])
            )
        return
    with workspace() as memory:
        if dry_run:
            memory.rehearse()
        paths = named or [current_transcript(memory.project, session)]
        if answer is None:
            result = reflect(memory, paths, topic, progress, dry_run)
        else:
            if answer == "-":
                answer = piped_text(limits.ANSWER_CHARS)
            result = apply_from_agent(memory, paths[0], topic, answer, dry_run)
        _print(memory, result, as_json, dry_run)
    if result.learned.failure:
        raise TiersError(result.learned.failure)


def _print(memory: Workspace, result: Reflection, as_json: bool, dry_run: bool) -> None:
    learned, path = result.learned, result.record and result.record.path
    if as_json:
        return print_json(
            {
                "path": path,
                "change": learned.change,
                "steps": learned.steps,
                "skipped": result.skipped,
            }
        )
    print_learned(learned)
    if result.skipped:
        say(f"Skipped {counted(result.skipped, 'unknown or damaged record')}.")
    if dry_run:
        say("Dry run: no memory was changed.")
    elif path and learned.steps:
        say(f"The reflection is {memory.project.shown(path)}")
    elif path:
        say(f"Nothing new. The reflection is {memory.project.shown(path)}")
    return None
