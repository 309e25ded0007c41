"""`tiers reflect`: learn from a session and write its reflection."""

from __future__ import annotations

import os

import click

from tiers.redaction.redact import safe_text
from tiers.session.locate import current_transcript
from tiers.system import limits
from tiers.worker.reflect_command import apply_from_agent, brief_for_agent, reflect
from tiers.workspace import Workspace

from .common import (
    brief_of,
    brief_option,
    dry_run_option,
    json_option,
    repeatable,
    session_option,
    workspace,
)
from .output import Output, counted, learned_result, progress
from .piped import piped_text


@click.command("reflect")
@click.argument("focus", nargs=-1)
@repeatable(
    "--transcript",
    "transcripts",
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
def reflect_command(
    focus: tuple[str, ...],
    transcripts: tuple[str, ...],
    session: str | None,
    brief: bool,
    answer: str | None,
    dry_run: bool,
) -> Output:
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

    def paths(memory: Workspace) -> list[str]:
        return named or [current_transcript(memory.project, session)]

    if brief:
        return brief_of(lambda memory: brief_for_agent(memory, paths(memory)[0]))
    with workspace() as memory:
        if dry_run:
            memory.rehearse()
        if answer is None:
            done = reflect(memory, paths(memory), topic, progress, dry_run)
        else:
            answer = piped_text(limits.ANSWER_CHARS) if answer == "-" else answer
            done = apply_from_agent(memory, paths(memory)[0], topic, answer, dry_run)
    learned, path = done.learned, done.record.path if done.record else None
    result = learned_result(learned)
    result.data = {
        "path": path,
        "change": learned.change,
        "steps": learned.steps,
        "skipped": done.skipped,
    }
    if done.skipped:
        result.remarks.append(f"Skipped {counted(done.skipped, 'unknown or damaged record')}.")
    if path and not dry_run:
        opening = "" if learned.steps else "Nothing new. "
        result.remarks.append(f"{opening}The reflection is {memory.project.shown(path)}")
    return result
