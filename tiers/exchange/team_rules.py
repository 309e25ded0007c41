"""What of memory goes out to teammates without Tiers. It is the same in every clone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tiers.code.changes import ignored_among
from tiers.code.places import files_of
from tiers.exchange.targets import record_path
from tiers.index.overrides import all_overridden, in_force
from tiers.notes.note import Note
from tiers.notes.sections import sections_of
from tiers.project.paths import LOCAL_FOLDERS, Project
from tiers.reflexion.lesson import lesson_of, review_status
from tiers.semantic.operation import RETRACTION
from tiers.semantic.render import is_for
from tiers.system.files import is_within
from tiers.text.width import shorten
from tiers.workspace import Workspace

_ROUTE = re.compile(r"(?<![^/])(?:(?:\\?\[)+[\w.]+(?:\\?\])+|\([\w.-]+\))(?=[/.]|$)")


@dataclass(frozen=True)
class Rule:
    text: str
    paths: tuple[str, ...] = ()
    pinned: bool = False


def team_rules(workspace: Workspace) -> list[Rule]:
    """Return the shared knowledge, most important first, and then what lessons would prevent."""
    notes = _teams_own(workspace.project, workspace.notes("semantic", "reflexion"))
    # Dates and strengths differ from clone to clone, so they play no part.
    notes.sort(key=lambda n: (not n.pinned, -n.importance, n.path.replace(os.sep, "/")))
    knowledge = [note for note in notes if note.tier == "semantic"]
    stated = {note.details.get("key") for note in knowledge}
    lessons = [note for note in notes if note.tier == "reflexion" and note.id not in stated]
    return list(dict.fromkeys([*_knowledge(workspace.project, knowledge), *_preventions(lessons)]))


def portable_globs(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Return `paths` for tools in which `*` stays in its folder, and a folder covers nothing."""
    found: list[str] = []
    for written in (glob for path in paths for glob in _expanded(" ".join(path.split()))):
        # Each tool escapes `app/[slug]` and `(shop)` in its own way, and all take `?` for a sign.
        glob = _ROUTE.sub(lambda route: re.sub(r"\\?[][()]", "?", route[0]), written)
        folder, slash, name = glob.removeprefix("./").strip("/").rpartition("/")
        if name.startswith("*") and name != "**" and not folder.endswith("**"):
            slash += "**/"
        whole = folder + slash + name
        if not glob.endswith("/"):
            found.append(whole)
        if glob.endswith("/") or not (name.endswith("*") or re.search(r".\.\w+$", name)):
            found.append(f"{whole}/**")
    return tuple(sorted(set(found)))


def _expanded(glob: str) -> list[str]:
    """Spell out `{a,b}`, since some tools split their list of globs at every comma."""
    choice = re.search(r"\{([^{}]*)\}", glob)
    if not choice or glob.count("{") > 3:
        return [glob]
    head, tail = glob[: choice.start()], glob[choice.end() :]
    return [found for one in choice[1].split(",") for found in _expanded(head + one + tail)]


def _teams_own(project: Project, notes: list[Note]) -> list[Note]:
    """Return the notes that a teammate's clone has too."""
    private = [os.path.realpath(os.path.join(project.local_store, name)) for name in LOCAL_FOLDERS]
    shared = [
        note
        for note in notes
        if note.scope == "shared"
        and not any(is_within(os.path.realpath(note.path), folder) for folder in private)
    ]
    real = {
        path: os.path.realpath(path) for path in (record_path(project), *(n.path for n in shared))
    }
    # One path outside the checkout would make git answer for none.
    inside = [path for path in real.values() if is_within(path, project.root)]
    ignored = set(ignored_among(project.root, inside))
    # Where git ignores the whole store, an export is the only way that anything is shared.
    if real[record_path(project)] in ignored:
        return shared
    return [note for note in shared if real[note.path] not in ignored]


def _knowledge(project: Project, notes: list[Note]) -> Iterator[Rule]:
    files = files_of(project, [note for note in notes if note.is_decision])
    overridden = all_overridden(notes, {note.id: note for note in notes}.get)
    for note in notes:
        is_for_all = is_for("\n".join(note.agents).lower(), "main") and not note.on_request
        paths = files.get(note.id, note.paths)
        # With no files to limit it to, a decision would load everywhere.
        if not is_for_all or note.origin == RETRACTION or (note.is_decision and not paths):
            continue
        for section in sections_of(note):
            if text := in_force(note, section.text, overridden.get(note.id, [])):
                yield Rule(text, paths, note.pinned)


def _preventions(notes: list[Note]) -> Iterator[Rule]:
    for note in notes:
        lesson = lesson_of(note)
        # A mined lesson quotes tool output, which must not become a rule unless a person reads it.
        if lesson.prevention and not review_status(note):
            yield Rule(
                f"{lesson.prevention}\n(This prevents: {shorten(lesson.issue, 200)})", note.paths
            )
