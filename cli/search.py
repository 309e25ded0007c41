"""`tiers search`: search all four tiers."""

from __future__ import annotations

import os

import click

from tiers.project.paths import find_project
from tiers.system import limits
from tiers.views.search import ALL_TIERS, AllProjects, Filters, Searcher, SearchHit
from tiers.workspace import opened

from .common import Day, flag, json_option, project, repeatable
from .output import Output, print_result, say, styled
from .piped import piped_lines
from .plain_search import DEFAULT_LIMIT, shown


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@repeatable("--tier", "tiers", type=click.Choice(ALL_TIERS), help="May repeat.")
@repeatable("--tag", "tags", help="May repeat; all must apply.")
@click.option("--agent", default="", help="main, subagent, or an agent type.")
@click.option("--since", type=Day(), help="YYYY-MM-DD, today or yesterday.")
@click.option("--until", type=Day())
@click.option("--limit", type=click.IntRange(1, 100_000), default=DEFAULT_LIMIT, show_default=True)
@flag("--all-projects", help="Search every project that you have set up.")
@json_option
def search_command(
    query: tuple[str, ...],
    tiers: tuple[str, ...],
    tags: tuple[str, ...],
    agent: str,
    since: str | None,
    until: str | None,
    limit: int,
    all_projects: bool,
) -> Output:
    """Search all four tiers, past conversations included.

    QUERY of - reads one query a line. `tiers history ID` shows what surrounds a message.

    \b
    Examples:
      tiers search stripe webhook
      tiers search --tier session --since 2026-03-01 "rate limit"
    """
    filters = Filters(tiers=tiers, tags=tags, agent=agent, since=since or "", until=until or "")
    if all_projects:
        return _answer(AllProjects(find_project(os.getcwd()), filters, say), query, limit)
    with opened(project(), only_to_search=True) as memory:
        return _answer(Searcher(memory, filters), query, limit)


def _answer(searcher: Searcher | AllProjects, words: tuple[str, ...], limit: int) -> Output:
    def result(query: str) -> Output:
        hits = searcher.search(query, limit)
        lines = (shown(hit, query, styled) for hit in hits)
        remarks = [] if hits else ["Nothing matches."]
        return Output({"results": list(map(_described, hits))}, lines, remarks)

    if words != ("-",):
        return result(" ".join(words))
    for line in piped_lines(limits.QUERY_CHARS):
        print_result(result(line))
    return Output()


def _described(hit: SearchHit) -> dict[str, object]:
    always = ("uuid", "line") if hit.role else ()
    return {name: value for name, value in vars(hit).items() if name in always or value is not None}
