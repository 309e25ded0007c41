"""`tiers search WORDS` into a pipe, which an agent waits for. Loading click would add a third."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from tiers.project.paths import require_project
from tiers.text.clean import clean
from tiers.text.width import snippet
from tiers.views.search import Filters, Searcher, SearchHit
from tiers.workspace import opened

DEFAULT_LIMIT = 10


def has_answered(words: list[str]) -> bool:
    """Print the hits. Options, colour, an empty result and every error are for the full command."""
    if not words or any(word.startswith("-") for word in words) or sys.stdout.isatty():
        return False
    query = " ".join(words)
    try:
        with opened(require_project(os.getcwd()), only_to_search=True) as memory:
            hits = Searcher(memory, Filters()).search(query, DEFAULT_LIMIT)
        text = "".join(f"{shown(hit, query, _plain)}\n" for hit in hits)
        with open(
            sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", closefd=False
        ) as out:
            out.write(text)
    except Exception:  # noqa: BLE001 - the full command meets it again, and explains it
        return False
    return bool(hits)


def shown(hit: SearchHit, query: str, style: Callable[..., str]) -> str:
    words = (
        style(word, bold=True, fg="yellow") if is_hit else word
        for word, is_hit in snippet(hit.text, query)
    )
    name = style(hit.id[:8] if hit.role else hit.id, fg="cyan")
    about = " · ".join(filter(None, (hit.tier, hit.role, hit.date[:10], hit.project)))
    return f"{name}  {style(about, dim=True)}\n  {' '.join(words)}"


def _plain(text: str, **_style: object) -> str:
    return clean(text)
