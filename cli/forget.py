"""`tiers forget`: remove memories, or purge their text."""

from __future__ import annotations

import click

from tiers.exchange.targets import keeping_current
from tiers.semantic.remember import forget

from .common import complete_id, dry_run_option, flag, json_option, project, repeatable, workspace
from .output import Output, counted, say, step_line


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="ID...", shell_complete=complete_id)
@flag(
    "--purge",
    help=(
        "Also erase its text from the journal, the conversation copy and the indexes. This cannot "
        "be undone."
    ),
)
@repeatable(
    "--text", "texts", help="With --purge, erase this text too, wherever it is; may repeat."
)
@flag(
    "--secrets", help="With --purge, mask every stored secret, wherever it is. The memories stay."
)
@click.option(
    "--quote",
    metavar="WORDS",
    help="For agents: the exact words with which the user took it back. Refused unless they did.",
)
@dry_run_option
@json_option
def forget_command(
    ids: tuple[str, ...],
    purge: bool,
    texts: tuple[str, ...],
    secrets: bool,
    quote: str | None,
    dry_run: bool,
) -> Output:
    """Remove memories. They are not learned again.

    \b
    Examples:
      tiers forget 3fa2
      tiers forget --purge --text "Project Nightjar"
      tiers forget --purge --secrets
    """
    if secrets:
        if not purge or ids or texts or quote is not None:
            raise click.UsageError("Give --secrets with --purge, and no id, --text or --quote.")
        return _scrub(dry_run)
    if (texts and not purge) or not (ids or texts):
        raise click.UsageError("Give a memory's id, or --purge with --text.")
    if quote is not None:
        if purge or dry_run or len(ids) != 1:
            raise click.UsageError("With --quote, give one id and no other option but --json.")
        return _forget_quoted(ids[0], quote)
    if purge:
        return _purge(ids, texts, dry_run)
    with workspace() as memory:
        notes = forget(memory, list(ids), dry_run)
    return Output(
        data={"forgotten": [note.id for note in notes]},
        lines=[step_line("forgot", note.id, note.title) for note in notes],
        remarks=[
            f"{note.id} was shared, so committing this takes it from your team too."
            for note in notes
            if note.scope == "shared" and not dry_run
        ],
        next_step="`tiers undo` brings it back.",
    )


def _purge(ids: tuple[str, ...], texts: tuple[str, ...], dry_run: bool) -> Output:
    from tiers.review.purge import purge

    with keeping_current(project(), say):
        gone = purge(project(), ids, texts, dry_run)
    notice = (
        f"{'Would purge' if dry_run else 'Purged'} the text and {counted(len(gone), 'memory')}. "
        "Git history and the host's own transcripts are not Tiers' to change."
    )
    return Output({"forgotten": gone}, notices=[notice])


def _scrub(dry_run: bool) -> Output:
    from tiers.review.leaks import ROTATE, scrub_secrets

    here = project()
    leaks, left = scrub_secrets(here, dry_run)
    notices = ["No stored secret was found."]
    if leaks.places:
        notices = [
            f"{'Would mask' if dry_run else 'Masked'} secrets in {leaks}.",
            f"Git history and the host's own transcripts still have them. {ROTATE}",
        ]
    result = Output({"forgotten": [], "secrets": dict(leaks.places)}, notices=notices)
    if left:
        names = ", ".join(here.shown(note.path) for note in left)
        result.failure = f"Serena's settings make these read-only, so edit them yourself: {names}"
    return result


def _forget_quoted(name: str, quote: str) -> Output:
    from tiers.learning.remember_quote import forget_quoted

    with workspace() as memory:
        note, outcome = forget_quoted(memory, name, quote)
    data = {"forgotten": outcome.replaced, "overridden": outcome.overrides}
    if not outcome.overrides:
        return Output(data, [step_line("retracted", note.id, note.title)])
    remark = "It no longer loads for the user. Its file stays until they run `tiers optimize`."
    return Output(data, [step_line("overrode", note.id, outcome.note.was[0])], [remark])
