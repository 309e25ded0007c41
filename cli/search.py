"""`tiers search`: search all four tiers."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import datetime

import click

from tiers.project.paths import find_project
from tiers.system import limits
from tiers.views.search import ALL_TIERS, Filters, Hit, Searcher
from tiers.workspace import opened

from .common import json_option, project
from .output import print_json, say, styled
from .piped import piped_lines
from .plain_search import DEFAULT_LIMIT, shown

_DAY = click.DateTime(["%Y-%m-%d"])


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--tier", "tiers", multiple=True, type=click.Choice(ALL_TIERS), help="May repeat.")
@click.option("--tag", "tags", multiple=True, help="May repeat; all must apply.")
@click.option("--agent", default="", help="main, subagent, or an agent type.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD")
@click.option("--limit", type=click.IntRange(1, 100_000), default=DEFAULT_LIMIT, show_default=True)
@click.option("--all-projects", is_flag=True, help="Search every project that you have set up.")
@json_option
def command(
    query: tuple[str, ...],
    tiers: tuple[str, ...],
    tags: tuple[str, ...],
    agent: str,
    since: datetime | None,
    until: datetime | None,
    limit: int,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Search all four tiers, past conversations included.

    QUERY of - reads one query a line. `tiers history ID` shows what surrounds a message.

    \b
    Examples:
      tiers search stripe webhook
      tiers search --tier session --since 2026-03-01 "rate limit"
    """
    filters = Filters(tiers=tiers, tags=tags, agent=agent, since=_iso(since), until=_iso(until))
    queries: Iterable[str] = [" ".join(query)]
    if query == ("-",):
        queries = piped_lines(limits.QUERY_CHARS)
    if all_projects:
        _search_all_projects(queries, filters, limit, as_json)
        return
    with opened(project(), only_to_search=True) as memory:
        searcher = Searcher(memory, filters)
        for text in queries:
            hits = searcher.search(text, limit)
            if as_json:
                print_json({"results": list(map(_described, hits))})
            elif not hits:
                say("Nothing matches.")
            else:
                click.echo("\n".join(shown(hit, text, styled) for hit in hits))


def _search_all_projects(
    queries: Iterable[str], filters: Filters, limit: int, as_json: bool
) -> None:
    from tiers.views.all_projects import AllProjects

    projects = AllProjects(find_project(os.getcwd()), filters, say)
    for text in queries:
        found = projects.search(text, limit)
        if as_json:
            print_json({"results": [_described(f.hit) | {"project": f.project} for f in found]})
        elif not found:
            say("Nothing matches.")
        else:
            click.echo("\n".join(shown(f.hit, text, styled, f.project) for f in found))


def _iso(day: datetime | None) -> str:
    if day is None:
        return ""
    return day.date().isoformat()


def _described(hit: Hit) -> dict[str, object]:
    return {name: value for name, value in vars(hit).items() if hit.role or value is not None}
