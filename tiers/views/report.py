"""The memory as one self-contained web page."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import os
from collections import defaultdict
from dataclasses import asdict
from datetime import date

from tiers.code.places import files_of
from tiers.state.sources import count_mentions
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import read_text
from tiers.system.templates import render
from tiers.views.fit import fit_of
from tiers.views.status import status_of
from tiers.views.why import fields_of
from tiers.workspace import Workspace

_MOST_EVENTS = 30
_SHOWN = ("id", "scope", "title", "text", "tags", "created", "pinned")
_KINDS = {"semantic": "knowledge", "reflexion": "lesson"}


def write_report(workspace: Workspace, path: str) -> None:
    if not os.path.isdir(os.path.dirname(path)):
        raise TiersError(f"There is no folder {os.path.dirname(path)}; create it first.")
    if (text := read_text(path)) and "· Tiers</title>" not in text:
        raise TiersError(f"{path} exists and is not a report; choose another name.")
    write_atomically(path, _page(workspace).encode(), private=True)


def _page(workspace: Workspace) -> str:
    script = render("report/page.js")
    data = {
        "status": asdict(status_of(workspace)),
        "memories": _memories(workspace),
        "today": str(date.today()),
    }
    return render(
        "report/page.html",
        project=html.escape(os.path.basename(workspace.project.main)),
        style=render("report/page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, stored text cannot end the element that holds it.
        data=json.dumps(data).replace("<", "\\u003c"),
    )


def _memories(workspace: Workspace) -> list[dict[str, object]]:
    state = workspace.state
    sources, counted = state.sources.by_memory(), workspace.tallies()
    stale = state.memories.stale_reasons(workspace.project.worktree)
    fit = fit_of(workspace)
    files = files_of(workspace.project, [n for n in workspace.notes("semantic") if n.is_decision])
    events = defaultdict(list)
    for entry in reversed(state.changes.entries(limit=-1)):
        for step in entry.steps:
            events[step.memory].append((entry.at, f"{step.verb.capitalize()} by {entry.actor}"))
    for old in state.memories.all().values():
        if old.successor:
            events[old.successor].append((old.learned, f"Earlier: “{old.text[:300]}”"))
    found: list[dict[str, object]] = []
    for note in workspace.notes():
        own, tally = sources[note.id], counted[note.id]
        said = [(source.at, f"“{source.quote}”") for source in own if source.quote]
        found.append(
            {
                **fields_of(note, *_SHOWN),
                "kind": "decision" if note.id in files else _KINDS.get(note.tier, note.status),
                "files": files.get(note.id, ()),
                "path": workspace.project.shown(note.path),
                "loads": note.id in fit.whole,
                "misfit": fit.misfit(note.id),
                "mentions": count_mentions(own),
                "stale": stale.get(note.id, ""),
                "occurred": tally.occurrences(own),
                "helped": tally.helped,
                "story": sorted(said + events[note.id], key=lambda event: event[0])[-_MOST_EVENTS:],
            }
        )
    return found
