"""What is wrong in the store. It asks no model, but reports what one has found."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from tiers.code.places import places_of
from tiers.exchange.publish import drift
from tiers.index.overrides import all_overridden, overridden_by
from tiers.language.relation import DECISIVE, Relation
from tiers.language.wording import wording
from tiers.notes import serena
from tiers.notes.note import Note
from tiers.notes.sections import sections_of
from tiers.project.paths import Project
from tiers.reflexion.lesson import lesson_of
from tiers.reflexion.patterns import pattern_problem
from tiers.review.leaks import SCRUB
from tiers.review.pairs import Pair, find_pairs
from tiers.review.staleness import find_stale
from tiers.semantic.auto_memory import statements_near_ours
from tiers.state.annotations import text_key
from tiers.text.markdown import CODE_BLOCK
from tiers.text.terms import fold
from tiers.text.width import shorten
from tiers.workspace import Workspace

_OPPOSED = ("replaces", "retracts")
_WIKILINK = re.compile(r"(?<![!\w\[])\[\[([^\[\]|#\n$]+)(?:[|#][^\[\]\n]*)?\]\]")
_NOTE_LINK = re.compile(r"\]\(([^():#\s]+\.md)(?:#[^)]*)?\)")


@dataclass(frozen=True, order=True)
class Problem:
    """Something wrong with a file. Only an `error` fails the lint; a `warning` may be meant."""

    path: str
    kind: str
    cause: str
    severity: str = "error"


def lint(workspace: Workspace) -> list[Problem]:
    project = workspace.project
    notes = workspace.notes("semantic", "reflexion")
    knowledge = [note for note in notes if note.tier == "semantic"]
    leak = f"holds a secret; run `{SCRUB}`, and rotate the secret if it was committed"
    problems = {
        *(Problem(path, "damaged", cause) for path, cause in workspace.warnings()),
        *(Problem(note.path, "secret", leak) for note in workspace.notes() if note.has_secret),
        *_missing_names(project, knowledge),
        *_lesson_problems(notes),
        *_overrides(project, knowledge),
        *_pair_problems(project, knowledge),
        *found_by_model(workspace),
        *_broken_links(project, notes),
        *(Problem(path, "export", cause) for path, cause in drift(workspace)),
    }
    return sorted(problems)


def found_by_model(workspace: Workspace) -> Iterator[Problem]:
    """Yield the contradictions that a model has found, and that nobody has settled."""
    project = workspace.project
    known = workspace.state.annotations.by_text_key() if project.initialised else {}
    opposed = {key: said.other for key, said in known.items() if said.relation in _OPPOSED}
    if not opposed:
        return
    notes = {note.id: note for note in workspace.notes("semantic")}
    settled = all_overridden(list(notes.values()), notes.get)
    ours = (n for n in notes.values() if n.id not in settled and n.origin != "retraction")
    asked = [(n.path, part.text, part.text, "error") for n in ours for part in sections_of(n)]
    asked += [(s.path, s.text, s.question, "warning") for s in statements_near_ours(workspace)]
    for path, text, question, severity in asked:
        if (other := notes.get(opposed.get(text_key(question), ""))) and other.id not in settled:
            cause = (
                f"a model finds that “{shorten(text, 80)}” contradicts "
                f"“{shorten(other.text, 80)}” in {project.shown(other.path)}"
            )
            yield Problem(path, "contradiction", cause, severity)


def _missing_names(project: Project, knowledge: list[Note]) -> Iterator[Problem]:
    stale = find_stale(project, knowledge)
    yield from (Problem(one.note.path, "stale", one.reason) for one in stale)
    # A symbol that was never here is mistyped, or is yet to be written.
    gone = {one.note.id for one in stale}
    tied = [n for n in knowledge if n.symbols and n.scope != "user" and n.id not in gone]
    placed = {place.note for place in places_of(project, tied) if place.file}
    for note in (note for note in tied if note.id not in placed and not note.paths):
        cause = (
            f"comes with no code: {', '.join(note.symbols)} is defined nowhere, or in many files"
        )
        yield Problem(note.path, "stale", cause, "warning")


def _lesson_problems(notes: list[Note]) -> Iterator[Problem]:
    for note in (note for note in notes if note.tier == "reflexion"):
        lesson = lesson_of(note)
        if lesson.pattern and (problem := pattern_problem(lesson.pattern)):
            yield Problem(note.path, "damaged", f"{problem}; it is matched as plain text")
        if not lesson.solution:
            yield Problem(note.path, "damaged", "has no Solution section", "warning")


def _overrides(project: Project, knowledge: list[Note]) -> Iterator[Problem]:
    """Report what no longer loads here. Agents are given only the newer, so it is no error."""
    by_id = {note.id: note for note in knowledge}
    for note in knowledge:
        for older in filter(None, map(by_id.get, note.overrides)):
            for statement in overridden_by(note, older):
                cause = (
                    f"overrides “{shorten(statement, 80)}” in {project.shown(older.path)}, which "
                    "does not load for you; `tiers optimize` settles it"
                )
                yield Problem(note.path, "override", cause, "warning")


def _pair_problems(project: Project, knowledge: list[Note]) -> Iterator[Problem]:
    overridden = all_overridden(knowledge, {note.id: note for note in knowledge}.get)
    for pair in find_pairs([note for note in knowledge if note.origin != "retraction"]):
        other = project.shown(pair.older.path)
        if pair.relation is Relation.SAME and _is_duplicate(pair):
            yield Problem(pair.newer.path, "duplicate", f"repeats {other}", "warning")
        elif pair.relation in DECISIVE and not _is_settled(pair, overridden):
            cause = (
                f"“{shorten(pair.new_statement, 80)}” contradicts "
                f"“{shorten(pair.old_statement, 80)}” in {other}"
            )
            yield Problem(pair.newer.path, "contradiction", cause)


def _is_duplicate(pair: Pair) -> bool:
    # `load` gives only one of two notes with the same words, however many statements they hold.
    if wording(pair.older.text) == wording(pair.newer.text):
        return True
    return pair.older.is_one_statement and pair.newer.is_one_statement


def _is_settled(pair: Pair, overridden: dict[str, list[str]]) -> bool:
    """Whether a third note overrides either side."""
    sides = ((pair.older, pair.old_statement), (pair.newer, pair.new_statement))
    return any(said in overridden.get(note.id, ()) for note, said in sides)


def _broken_links(project: Project, notes: list[Note]) -> Iterator[Problem]:
    names = {serena.memory_name(project, note.path) for note in notes}
    labels = {
        _label(x)
        for note in notes
        for x in (os.path.basename(note.path), note.title, *note.related)
    }
    for note in notes:
        for target, severity in _missing_targets(project, note, names, labels):
            yield Problem(note.path, "link", f"links to {target}, which does not exist", severity)


def _missing_targets(
    project: Project, note: Note, names: set[str], labels: set[str]
) -> Iterator[tuple[str, str]]:
    text = CODE_BLOCK.sub("", note.text)
    # Serena's own guide to memories shows made-up links.
    if not note.path.endswith("memory_maintenance.md"):
        for name in set(serena.LINK.findall(text)) - names:
            is_file = os.path.exists(os.path.join(project.store, f"{name}.md"))
            if not (is_file or name.startswith("global/") or name.endswith("/")):
                yield f"mem:{name}", "error"
    # In code, a link is an example of one.
    prose = re.sub("`[^`]*`", "", text)
    for name in _WIKILINK.findall(prose):
        if _label(name.rpartition("/")[2]) not in labels:
            yield f"[[{name}]]", "warning"
    for name in _NOTE_LINK.findall(prose):
        places = (os.path.dirname(note.path), project.root)
        target = unquote(name.strip("<")).lstrip("/")
        if not any(os.path.exists(os.path.join(place, target)) for place in places):
            yield name, "warning" if "/" in name else "error"


def _label(name: str) -> str:
    return re.sub(r"[-_ ]+", " ", fold(name).removesuffix(".md").strip())
