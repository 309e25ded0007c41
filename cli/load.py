from __future__ import annotations

import os

import click

from tiers import hosts
from tiers.semantic.load import load
from tiers.text.markup import utf16_length

from .common import json_option, workspace
from .output import print_json


@click.command("load")
@click.option("--agent", default="main", show_default=True, help="An agent type, such as Explore.")
@click.option("--host", type=click.Choice(hosts.NAMES), default=hosts.DEFAULT, show_default=True)
@json_option
def command(agent: str, host: str, as_json: bool) -> None:
    """Print exactly what an agent is given at its start."""
    with workspace() as memory:
        text, _ = load(memory.index, host, agent.lower(), os.getcwd())
    if as_json:
        print_json({"text": text, "units": utf16_length(text)})
    else:
        click.echo(text)
