"""Gathering the guards in force from the index, and saving them for the hook."""

from __future__ import annotations

import marshal
from collections.abc import Sequence
from contextlib import suppress

from tiers.guards.armed import GUARDING_TIERS, Armed, Watch, guards_file
from tiers.guards.prescribed import spared_words
from tiers.guards.spellings import same_as, spellings
from tiers.index.catalog import GuardedNote, guarded_notes, overridden_passages, stamps_of_guarded
from tiers.index.index import Index
from tiers.index.knowledge import files_with_symbols
from tiers.index.refresh import refresh
from tiers.notes.guard import Guard, ways_of, words_of
from tiers.notes.sections import sections_of
from tiers.reflexion.lesson import lesson_of
from tiers.system.atomic import write_atomically
from tiers.text.width import shorten

_LONGEST_REASON = 1200


def arm_guards(index: Index) -> Watch:
    refresh(index, *GUARDING_TIERS)
    armed = [_armed(guarded) for guarded in guards_in_force(index)]
    files = "\n".join(["", *files_with_symbols(index), ""])
    scanned = [index.get(f"files:{tier}") for tier in GUARDING_TIERS]
    if all(scanned) and not index.behind:
        watched = index.get("context") | stamps_of_guarded(index)
        for folders, _ in scanned:
            watched |= folders
        saved = (watched, [vars(guard) for guard in armed], files)
        with suppress(OSError):
            write_atomically(guards_file(index.project), marshal.dumps(saved), private=True)
    return Watch(armed, files)


def guards_in_force(index: Index) -> list[GuardedNote]:
    """Return every guard, except those of notes that the user has since overridden."""
    overridden = overridden_passages(index)
    return [g for g in guarded_notes(index) if _is_in_force(g, overridden.get(g.note.id, {}))]


def _is_in_force(guarded: GuardedNote, overridden: dict[str, str]) -> bool:
    if not overridden or guarded.guard.is_strict:
        return True
    if guarded.note.guard:
        return any(overridden.get(part.text, part.text) for part in sections_of(guarded.note))
    return guarded.text not in overridden


def _armed(guarded: GuardedNote) -> Armed:
    note, guard, text = guarded.note, guarded.guard, guarded.text
    if note.tier == "reflexion":
        lesson = lesson_of(note)
        text = f"{lesson.issue.rstrip('.')}. {lesson.solution}"
    is_learned = note.origin == "mined"
    commands = patterns_of(guard.commands, is_learned)
    before = patterns_of(guard.before, is_learned)
    unless = [
        w for word in guard.unless for words in commands + before for w in same_as(words, word)
    ]
    return Armed(
        id=note.id,
        note=shorten(text, _LONGEST_REASON),
        agents="\n".join(note.agents).lower(),
        commands=commands,
        before=before,
        unless=tuple(dict.fromkeys(unless)),
        paths=guard.paths,
        text=guard.text,
        # A learned guard has been replayed, and its lesson may quote the very call that failed.
        spared=[] if is_learned else spared_words(text[:_LONGEST_REASON], commands),
        needs=needs_of(guard),
        needs_paths=guard.needs_paths,
        scope=note.paths if guard.needs or guard.needs_paths else (),
        is_strict=guard.is_strict,
        is_learned=is_learned,
    )


def needs_of(guard: Guard) -> dict[str, list[list[str]]]:
    return {need: patterns_of(ways_of(need), is_learned=False) for need in guard.needs}


def patterns_of(commands: Sequence[str], is_learned: bool) -> list[list[str]]:
    """What failed is known only as it was spelled, whereas a rule means any spelling."""
    usable = [words for words in map(words_of, commands) if words and words[0].strip("*")]
    return usable if is_learned else [spelled for words in usable for spelled in spellings(words)]
