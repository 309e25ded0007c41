"""What recurs across sessions, and the change that would put an end to it."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date

from rapidfuzz import fuzz, process

from tiers.notes.compose import compose
from tiers.notes.kinds import Verb
from tiers.notes.note import Note
from tiers.revision import Revision
from tiers.state.sources import Source
from tiers.text.digests import short_digest
from tiers.text.width import shorten
from tiers.transient.reflection import sections_in
from tiers.transient.validate import failed_checks
from tiers.workspace import Workspace

THEME, KNOWLEDGE = "theme", "knowledge"
SUGGESTION, REQUEST, RULE = "suggestion", "request", "rule"
LEAST_SESSIONS = 3
_HEADINGS = {
    SUGGESTION: ("suggestions", "suggestions_for_improvement", "improvements"),
    "blocker": ("blockers",),
    "lesson": ("lessons", "lessons_learned", "patterns"),
}
# Reflections once listed the memories of their session too.
_NAMES_A_MEMORY = re.compile(r"\[[0-9a-f]{8}\]")
_NEAR_IDENTICAL, _COMPARED_CHARS = 85, 400
# A shorter request is typed as quickly as a command would be.
_LEAST_REQUEST, _LATEST_REQUESTS = 40, 1500


@dataclass(frozen=True)
class Observation:
    """One thing that was said or that happened, with a source for each session in which it did."""

    kind: str
    text: str
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Theme:
    """A change to propose. Its `target` is `knowledge`, a file of instructions, or a `/command`.

    `text` takes the place of the line `old`, or else is added. `applied` is when that was done.
    """

    title: str
    target: str
    text: str
    sources: tuple[Source, ...]
    key: str
    old: str = ""
    applied: str = ""

    @property
    def id(self) -> str:
        """The id of its record, which starts with the id of its proposal."""
        return short_digest(f"improve {self.key}")

    @property
    def is_command(self) -> bool:
        return self.target.startswith("/")


def observations(workspace: Workspace) -> list[Observation]:
    """Return what reflections, lessons, validations and the user's own words have to show."""
    sources = workspace.state.sources.by_memory()
    said: defaultdict[str, list[Source]] = defaultdict(list)
    for note in workspace.notes("transient"):
        if note.status != "record" or note.origin == THEME:
            continue
        at = max((source.at for source in sources[note.id]), default=f"{note.created}T00:00:00Z")
        for kind, text in _noted_in(note):
            said[kind].append(_source(note.details.get("session", note.id), text, at))
    for turn in workspace.state.messages.latest_requests(_LEAST_REQUEST, _LATEST_REQUESTS):
        source = _source(turn.session or turn.transcript, turn.text, turn.at)
        said[REQUEST].append(
            replace(source, transcript=turn.transcript, uuid=turn.uuid, line=turn.line)
        )
    found = [one for kind, items in said.items() for one in _near_identical(kind, items)]
    found = [one for one in found if one.kind != REQUEST or len(one.sources) > 1]
    of_notes = (_of_note(note, sources[note.id]) for note in _trusted_notes(workspace, sources))
    return [*found, *of_notes]


def saved_themes(workspace: Workspace) -> list[Theme]:
    notes = (note for note in workspace.notes("transient") if note.origin == THEME)
    return [theme_of(workspace, note) for note in notes]


def theme_of(workspace: Workspace, note: Note) -> Theme:
    return Theme(
        title=note.title,
        target=note.details.get("target", KNOWLEDGE),
        text=note.text,
        sources=tuple(workspace.state.sources.of(note.id)),
        key=note.details.get("key", ""),
        old=note.details.get("line", ""),
        applied=note.details.get("applied", ""),
    )


def save_theme(revision: Revision, theme: Theme) -> None:
    fields = {
        "id": theme.id,
        "title": theme.title,
        "created": date.today(),
        "origin": THEME,
        "key": theme.key,
        "target": theme.target,
        "line": theme.old,
        "applied": theme.applied,
    }
    verb: Verb = "applied" if theme.applied else "proposed"
    if note := revision.get(theme.id):
        revision.regenerate(note, compose(fields, theme.text), verb)
    else:
        folder = os.path.join(revision.project.local_store, "reflection", "themes")
        revision.create(folder, THEME, fields, theme.text, verb, None)
    cite(revision, theme, theme.sources)


def cite(revision: Revision, theme: Theme, sources: tuple[Source, ...]) -> None:
    for source in sources:
        short = replace(source, quote=shorten(source.quote, _COMPARED_CHARS))
        revision.state.sources.add(theme.id, short, revision.change.id)


def is_about(theme: Theme, observation: Observation) -> bool:
    quotes = [_compared(source.quote) for source in theme.sources]
    return _nearest(_compared(observation.text), quotes) is not None


def sessions_since_applied(workspace: Workspace, theme: Theme) -> tuple[int, int]:
    """Return in how many sessions a theme has come up since it was applied, and of how many."""
    later = [s for one in observations(workspace) if is_about(theme, one) for s in one.sources]
    again = {source.key for source in (*theme.sources, *later) if source.at > theme.applied}
    sessions = workspace.state.sessions.latest(theme.applied)
    return len(again), max(len(again), sum(session.ended > theme.applied for session in sessions))


def _noted_in(note: Note) -> list[tuple[str, str]]:
    if note.origin == "validate":
        return [("failed check", f"`{command}` failed") for command in failed_checks(note.text)]
    sections = sections_in(note)
    return [
        (kind, item)
        for kind, headings in _HEADINGS.items()
        for heading in headings
        for item in sections.get(heading, [])
        if not _NAMES_A_MEMORY.search(item)
    ]


def _trusted_notes(workspace: Workspace, sources: dict[str, list[Source]]) -> list[Note]:
    """Return the lessons and stated rules of several sessions, but no lesson by word rules."""
    lessons = (n for n in workspace.notes("reflexion") if n.details.get("status") != "unreviewed")
    rules = (n for n in workspace.notes("semantic") if n.origin == "stated" and not n.is_decision)
    notes = (*lessons, *(rule for rule in rules if rule.scope != "user"))
    return [note for note in notes if len({source.session for source in sources[note.id]}) > 1]


def _of_note(note: Note, sources: list[Source]) -> Observation:
    text = shorten(re.sub(r"(?m)^#+ .*", "", note.text), 500)
    kind, quote = ("error", note.title) if note.tier == "reflexion" else (RULE, text)
    by_session = {s.session or s.key: s.at for s in sources}
    return Observation(kind, text, tuple(_source(s, quote, at) for s, at in by_session.items()))


def _source(session: str, quote: str, at: str) -> Source:
    return Source(key=session, mention=session, session=session, quote=quote, at=at)


def _near_identical(kind: str, sources: list[Source]) -> list[Observation]:
    openings: list[str] = []
    groups: list[list[Source]] = []
    for source in sorted(sources, key=lambda source: source.at):
        if (number := _nearest(opening := _compared(source.quote), openings)) is None:
            openings.append(opening)
            groups.append([source])
        else:
            groups[number].append(source)
    by_session = (tuple({source.key: source for source in group}.values()) for group in groups)
    return [Observation(kind, _usual_wording(group), group) for group in by_session]


def _usual_wording(sources: tuple[Source, ...]) -> str:
    """Return the commonest wording, or the latest. One word that always differs is an argument."""
    texts = [source.quote for source in reversed(sources)]
    usual = Counter(texts).most_common(1)[0][0]
    differing = {word for text in texts for word in set(usual.split()) - set(text.split())}
    if len(differing) == 1 and len(set(texts)) > 2 and re.search(r"\d", word := differing.pop()):
        return re.sub(rf"(?<!\S){re.escape(word.rstrip('.,:'))}", "$ARGUMENTS", usual)
    return usual


def _compared(text: str) -> str:
    return shorten(text, _COMPARED_CHARS).lower()


def _nearest(text: str, others: list[str]) -> int | None:
    found = process.extractOne(text, others, scorer=fuzz.ratio, score_cutoff=_NEAR_IDENTICAL)
    return found[2] if found else None
