from __future__ import annotations

import click

from tiers.store.note import shorten
from tiers.upkeep.story import Story, cited, story_of

from .common import complete_id, json_option, workspace
from .output import dim, fitted, print_json, styled

_MOST_SOURCES = 10


@click.command("why")
@click.argument("memory_id", metavar="ID", shell_complete=complete_id)
@json_option
def command(memory_id: str, as_json: bool) -> None:
    """Say where a memory came from, and every change since."""
    with workspace() as memory:
        story = story_of(memory, memory_id)
    if as_json:
        return print_json(_described(story))
    note = story.note
    click.echo(
        styled(note.title if note and "\n" in note.text else shorten(story.text, 400), bold=True)
    )
    place = (
        memory.project.shown(note.path)
        if note
        else story.fate + f", by {story.successor}" * bool(story.successor)
    )
    click.echo(dim(f"{story.id} · {place} · strength {story.strength:.2f}"))
    _print_origin(story)
    for name, text in story.earlier:
        click.echo(f"\nIt took the place of {dim(name)} {fitted(text, 30)}")
    if story.changes:
        click.echo("\nChanges")
    for change in story.changes:
        verbs = ", ".join(dict.fromkeys(step.verb for step in change.steps))
        click.echo(
            f"  {dim(_time(change.at))}  {verbs} by {change.actor} {dim(f'(change {change.id})')}"
        )
    if note and note.tier == "reflexion":
        tally = story.tally
        click.echo(f"\nShown {tally.shown}, helped {tally.helped}, failed {tally.failed}.")
        if story.is_hidden:
            click.echo("It is not working, so it is hidden until you edit it.")
    return click.echo(f"\nIt {story.stale}.") if story.stale else None


def _print_origin(story: Story) -> None:
    for source in story.sources[:_MOST_SOURCES]:
        where = f"{source.transcript}, line {source.line}" if source.line else "by command"
        click.echo(f"\n{_time(source.at)}  “{styled(source.quote)}”\n  {dim(where)}")
    if len(story.sources) > _MOST_SOURCES:
        click.echo(f"\nand {len(story.sources) - _MOST_SOURCES} more times")
    if story.note and not story.sources:
        who = "Written by Tiers in another clone" if story.note.origin else "Written by hand"
        click.echo(
            f"\n{who}, {story.note.created}"
            + (f": “{story.note.quote}”" if story.note.quote else ".")
        )


def _described(story: Story) -> dict[str, object]:
    tally = {name: getattr(story.tally, name) for name in ("shown", "helped", "failed")}
    return {
        **{
            name: getattr(story, name)
            for name in ("id", "text", "fate", "successor", "strength", "stale", "changes")
        },
        "replaced": [{"id": name, "text": text} for name, text in story.earlier],
        "sources": list(map(cited, story.sources)),
        "tally": {**tally, "hidden": story.is_hidden},
    }


def _time(at: str) -> str:
    return at[:16].replace("T", " ") + " UTC"
