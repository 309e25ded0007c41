"""`tiers forget`: remove memories, or purge their text."""

from __future__ import annotations

import click

from tiers.exchange.upkeep import keeping_current
from tiers.semantic.remember import forget
from tiers.system.errors import TiersError

from .common import complete_id, dry_run_option, json_option, project, workspace
from .output import counted, dim, fitted, print_json, say


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="ID...", shell_complete=complete_id)
@click.option(
    "--purge",
    is_flag=True,
    help=(
        "Also erase its text from the journal, the conversation copy and the indexes. This cannot "
        "be undone."
    ),
)
@click.option(
    "--text",
    "texts",
    multiple=True,
    help="With --purge, erase this text too, wherever it is; may repeat.",
)
@click.option(
    "--secrets",
    is_flag=True,
    help="With --purge, mask every stored secret, wherever it is. The memories stay.",
)
@click.option(
    "--quote",
    metavar="WORDS",
    help="For agents: the exact words with which the user took it back. Refused unless they did.",
)
@dry_run_option
@json_option
def command(
    ids: tuple[str, ...],
    purge: bool,
    texts: tuple[str, ...],
    secrets: bool,
    quote: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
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
        return _scrub(dry_run, as_json)
    if (texts and not purge) or not (ids or texts):
        raise click.UsageError("Give a memory's id, or --purge with --text.")
    if quote is not None:
        if purge or dry_run or len(ids) != 1:
            raise click.UsageError("With --quote, give one id and no other option but --json.")
        return _forget_quoted(ids[0], quote, as_json)
    if purge:
        return _purge(ids, texts, dry_run, as_json)
    with workspace() as memory:
        notes = forget(memory, list(ids), dry_run)
    if as_json:
        return print_json({"forgotten": [note.id for note in notes]})
    for note in notes:
        click.echo(f"forgot  {dim(note.id)}  {fitted(note.title, 18)}")
    if dry_run:
        return say("Dry run: nothing was changed.")
    return say("`tiers undo` brings it back.")


def _purge(ids: tuple[str, ...], texts: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    from tiers.review.purge import purge

    with keeping_current(project(), say):
        gone = purge(project(), ids, texts, dry_run)
    verb = "Would purge" if dry_run else "Purged"
    say(
        f"{verb} the text and {counted(len(gone), 'memory')}. "
        "Git history and the host's own transcripts are not Tiers' to change."
    )
    if as_json:
        print_json({"forgotten": gone})


def _scrub(dry_run: bool, as_json: bool) -> None:
    from tiers.review.leaks import ROTATE, scrub_secrets

    here = project()
    leaks, left = scrub_secrets(here, dry_run)
    if leaks.places:
        say(f"{'Would mask' if dry_run else 'Masked'} secrets in {leaks}.")
        say(f"Git history and the host's own transcripts still have them. {ROTATE}")
    else:
        say("No stored secret was found.")
    if as_json:
        print_json({"forgotten": [], "secrets": dict(leaks.places)})
    if left:
        names = ", ".join(here.shown(note.path) for note in left)
        raise TiersError(f"Serena's settings make these read-only, so edit them yourself: {names}")


def _forget_quoted(name: str, quote: str, as_json: bool) -> None:
    from tiers.learning.remember_quote import forget_quoted

    with workspace() as memory:
        note, outcome = forget_quoted(memory, name, quote)
    if as_json:
        print_json({"forgotten": outcome.replaced, "overridden": outcome.overrides})
    elif outcome.overrides:
        click.echo(f"overrode  {dim(note.id)}  {fitted(outcome.note.was[0], 20)}")
        say("It no longer loads for the user. Its file stays until they run `tiers optimize`.")
    else:
        click.echo(f"retracted  {dim(note.id)}  {fitted(note.title, 21)}")
