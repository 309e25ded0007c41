"""A model's search for what recurs across sessions. The agent in `/optimize` answers it too."""

from __future__ import annotations

import json
import re
from functools import partial

import msgspec

from tiers.hosts.instruction_files import instruction_globs
from tiers.learning.loop import Batch, Effect, Job
from tiers.notes.compose import name_words
from tiers.notes.globs import covers
from tiers.redaction.redact import safe_text
from tiers.revision import Revision
from tiers.semantic.instructions import guide_files
from tiers.state.sources import Source
from tiers.system.templates import render
from tiers.text.digests import short_digest
from tiers.text.width import count_tokens, fit_tokens, shorten
from tiers.transient.themes import (
    KNOWLEDGE,
    LEAST_SESSIONS,
    REQUEST,
    RULE,
    Observation,
    Theme,
    cite,
    observations,
    save_theme,
    saved_themes,
)
from tiers.workspace import Workspace

_SEEN = "theme_sessions"
_LONGEST_CHANGE = 800
_KNOWN_TO_AGENT = "What you were given at your start; `tiers list` shows it all."


class FoundTheme(msgspec.Struct):
    evidence: list[str]
    id: str = ""
    title: str = ""
    target: str = KNOWLEDGE
    old: str = ""
    text: str = ""


class ThemesReply(msgspec.Struct):
    themes: list[FoundTheme] = []


class FindThemes(Job[list[Observation], ThemesReply]):
    """Its one item is all the evidence, since a theme is found only by seeing it together."""

    items_name = "themes"
    instructions = "prompts/themes.md"
    reply_type = ThemesReply

    def waiting(self) -> list[list[Observation]]:
        found = evidence_in(self.workspace)
        return [found] if is_worth_reading(found) and self._new_sessions(found) else []

    def is_due(self, items: list[list[Observation]]) -> bool:
        least = self.workspace.settings.batch_turns
        return any(len(self._new_sessions(found)) >= least for found in items)

    def batch(self, items: list[list[Observation]], room: int) -> Batch[ThemesReply]:
        def effect_of(reply: ThemesReply) -> Effect:
            return partial(self._apply, items[0], reply)

        return Batch(themes_brief(self.workspace, items[0], room, has_files=True), 1, effect_of)

    def set_aside(self, found: list[Observation], revision: Revision) -> None:
        revision.state.meta.set(_SEEN, json.dumps(sorted(_sessions(found))))

    def _apply(self, found: list[Observation], reply: ThemesReply, revision: Revision) -> None:
        keep_themes(revision, found, reply)
        self.set_aside(found, revision)

    def _new_sessions(self, found: list[Observation]) -> set[str]:
        return _sessions(found) - set(json.loads(self.workspace.state.meta.get(_SEEN) or "[]"))


def evidence_in(workspace: Workspace) -> list[Observation]:
    """Return the observations. A rule is known to all, and so can only bear on one agent's file."""
    has_agents = any(map(_is_for_one, guide_files(workspace.project)))
    return [one for one in observations(workspace) if one.kind != RULE or has_agents]


def _is_for_one(target: str) -> bool:
    return any(covers(glob, target) for glob in instruction_globs("agents", "skills"))


def is_worth_reading(found: list[Observation]) -> bool:
    return len(_sessions(found)) >= LEAST_SESSIONS


def themes_brief(workspace: Workspace, found: list[Observation], room: int, has_files: bool) -> str:
    """Return the evidence, and where a change could go. An agent can read the files by itself."""
    files = guide_files(workspace.project)
    each = room // 3 // max(len(files), 1) if has_files else 0
    places = [
        f"- {name}" + _indented(fit_tokens(text, each)) * has_files for name, text in files.items()
    ]
    rules = (f"- {shorten(note.text, 300)}" for note in workspace.notes("semantic"))
    earlier = (f"[{t.id}] {t.title} ({t.target})" for t in saved_themes(workspace))
    parts = {
        "places": fit_tokens("\n".join(places), room // 2),
        "rules": fit_tokens("\n".join(rules), room // 6) if has_files else _KNOWN_TO_AGENT,
        "earlier": fit_tokens("\n".join(earlier), room // 10),
    }
    room -= count_tokens("".join(parts.values())) + 100
    lines = []
    for one in sorted(found, key=lambda one: (len(one.sources), one.sources[-1].at), reverse=True):
        sessions = " ".join(source.key[:4] for source in one.sources[-4:])
        about = f"{one.kind}, in {len(one.sources)}: {sessions}"
        lines.append(f"[{_label(one)}] ({about}) {shorten(one.text, 400)}")
        if (room := room - count_tokens(lines[-1]) - 1) < 0:
            break
    parts["evidence"] = "\n".join(lines)
    return render("prompts/evidence.md", **{name: text or "(none)" for name, text in parts.items()})


def keep_themes(revision: Revision, found: list[Observation], reply: ThemesReply) -> list[str]:
    """Save the themes that their evidence bears out, and return why any other was left out."""
    by_label = {_label(one): one for one in found}
    known = {theme.id: theme for theme in saved_themes(revision.workspace)}
    files, refusals = guide_files(revision.project), []
    for given in reply.themes:
        cited = list(filter(None, (by_label.get(name.strip("[] ")) for name in given.evidence)))
        if theme := known.get(given.id.strip("[] ")):
            cite(revision, theme, _sources(cited))
            continue
        try:
            theme = _checked(given, cited, files)
        except ValueError as error:
            refusals.append(f"“{shorten(safe_text(given.title), 80)}” {error}.")
            continue
        if theme.id not in known:
            revision.attempt(save_theme, revision, theme)
    return refusals


def _checked(given: FoundTheme, cited: list[Observation], files: dict[str, str]) -> Theme:
    target, text, old = given.target.strip(), safe_text(given.text).strip(), given.old.strip()
    requests = [one for one in cited if one.kind == REQUEST]
    if target.startswith("/"):
        # A command holds the user's own words, never a model's.
        target, cited = "/" + "-".join(name_words(target)[:4]), requests
        text = requests[0].text if requests else ""
    else:
        # What the user asks for each time must not become what an agent does unasked.
        cited = [one for one in cited if one.kind != REQUEST]
        cited = [one for one in cited if one.kind != RULE or _is_for_one(target)]
        if target != KNOWLEDGE and target not in files:
            raise ValueError("has a target that is not listed")
        if not 0 < len(text) <= _LONGEST_CHANGE:
            raise ValueError(f"needs a text of at most {_LONGEST_CHANGE} characters")
        if old and old not in files.get(target, ""):
            raise ValueError("replaces words that are not in its target")
    if len(_sources(cited)) < LEAST_SESSIONS or target == "/":
        raise ValueError(f"needs evidence of its kind from {LEAST_SESSIONS} sessions")
    return Theme(
        title=shorten(safe_text(given.title) or text, 120),
        target=target,
        text=text if target.startswith("/") else re.sub(r"^[-*] ", "", text),
        sources=_sources(cited),
        key=short_digest(f"{target} {text}"),
        old="" if target.startswith("/") else re.sub(r"^[-*] ", "", old),
    )


def _label(one: Observation) -> str:
    return short_digest(f"{one.kind} {one.sources[0].quote}")[:5]


def _sources(cited: list[Observation]) -> tuple[Source, ...]:
    return tuple({source.key: source for one in cited for source in one.sources}.values())


def _sessions(found: list[Observation]) -> set[str]:
    return {short_digest(source.key) for source in _sources(found)}


def _indented(text: str) -> str:
    return "".join(f"\n    {line}" for line in text.split("\n") if line.strip())
