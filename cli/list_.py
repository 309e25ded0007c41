"""`tiers list`: list the memories by tier."""

from __future__ import annotations

import click

from tiers.notes.kinds import Tier
from tiers.notes.note import Note
from tiers.notes.scan import TIERS
from tiers.text.terms import fold
from tiers.views.fit import Fit, fit_of
from tiers.views.why import listing

from .common import json_option, workspace
from .output import dim, fitted, print_json, say, styled

_GROUPS = {
    ("semantic", "active"): "Knowledge, loaded at every spawn",
    ("reflexion", "active"): "Lessons, given when their error happens",
    ("transient", "candidate"): "Candidates, not loaded",
    ("transient", "record"): "Records",
}
_LEFT_OUT = "Knowledge over the budget, given only when a prompt bears on it"
_SET_ASIDE = "Taken back or replaced, not loaded; `tiers optimize` settles these"


@click.command("list")
@click.option("--tier", "tiers", multiple=True, type=click.Choice(TIERS), help="May repeat.")
@click.option("--scope", type=click.Choice(["shared", "local", "user"]))
@click.option("--tag", help="Only those with this tag.")
@json_option
def command(tiers: tuple[Tier, ...], scope: str | None, tag: str | None, as_json: bool) -> None:
    """List what is in memory."""
    with workspace() as memory:
        notes = [
            note for note in memory.notes(*dict.fromkeys(tiers)) if scope in (None, note.scope)
        ]
        notes = [note for note in notes if not tag or fold(tag.lstrip("#")) in map(fold, note.tags)]
        warnings = memory.warnings()
        if as_json:
            causes = [{"path": path, "cause": cause} for path, cause in warnings]
            return print_json({"memories": listing(memory, notes), "warnings": causes})
        fit = fit_of(memory)
    left_out = [note for note in notes if note.id in fit.left_out]
    retractions = [n for n in notes if n.origin == "retraction" and n.status == "active"]
    set_aside = [note for note in notes if note.id in fit.overridden] + retractions
    apart = {note.id for note in (*left_out, *set_aside)}
    for kind, heading in _GROUPS.items():
        group = [n for n in notes if (n.tier, n.status) == kind and n.id not in apart]
        _print_group(heading, group, fit)
        if kind == ("semantic", "active"):
            _print_group(_LEFT_OUT, left_out, fit)
            _print_group(_SET_ASIDE, set_aside, fit)
    for path, cause in warnings:
        say(f"warning: {memory.project.shown(path)}: {cause}")
    if not notes:
        say("Nothing yet. Work as usual, or try `tiers remember TEXT`.")
    return None


def _print_group(heading: str, notes: list[Note], fit: Fit) -> None:
    if notes:
        click.echo(styled(heading, bold=True))
    for note in sorted(notes, key=lambda note: (note.pinned, note.updated), reverse=True):
        line = fitted(_line(note, fit), 20)
        click.echo(f"  {dim(f'{note.id:8}')}  {dim(f'{note.scope:6}')}  {line}")


def _line(note: Note, fit: Fit) -> str:
    marks = ""
    if note.origin == "retraction":
        verb = "takes back" if note.status == "active" else "may take back"
        return f"({verb} {', '.join(note.overrides) or 'a note that is gone'}) “{note.text}”"
    if misfit := fit.misfit(note.id):
        marks += f"({misfit}) "
    if note.pinned:
        marks += "(pinned) "
    if only := ", ".join([*note.agents, *note.paths]):
        marks += f"(only {only}) "
    if note.is_fact and "\n" not in note.text:
        return marks + note.text
    return marks + note.title
