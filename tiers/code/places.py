"""Finding the files that define the symbols of decisions, wherever they have moved."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tiers.code.changes import listed
from tiers.code.definitions import NAME, defined_by, own_name
from tiers.code.history import Renames, code_only, new_names
from tiers.notes.globs import covers
from tiers.notes.note import Note
from tiers.project.paths import Project
from tiers.system.files import read_text

# Git looks for each name in turn, so for more than this it is quicker to read every file.
_MOST_FOR_GIT = 100
_LARGEST_FILE, _MOST_RENAMINGS = 1_000_000, 3
# A name that is in more files than these, with no path to choose between them, places nothing.
_MOST_DEFINING, _MOST_USING = 10, 3


class Place(NamedTuple):
    """`file` is empty for a symbol that was not found, and `name` for a whole file."""

    note: str
    file: str
    name: str


@dataclass
class _Uses:
    """The files that define a name, and all that have it."""

    defining: set[str] = field(default_factory=set)
    using: set[str] = field(default_factory=set)


def places_of(project: Project, decisions: Sequence[Note]) -> list[Place]:
    names = {name for note in decisions for s in note.symbols for name in NAME.findall(s)}
    uses = _uses_of(project, names)
    now_called = _follow_renamings(
        project, {own_name(s) for n in decisions for s in n.symbols}, uses
    )
    renames, found = Renames(project), []
    for note in decisions:
        moved = list(_moved_files(project, note, renames))
        named = (p for p in note.paths if os.path.isfile(os.path.join(project.root, p)))
        found += [Place(note.id, file, "") for file in (*named, *moved)]
        for symbol in note.symbols:
            name = now_called.get(own_name(symbol), own_name(symbol))
            files = _likeliest(uses, symbol, name, [*note.paths, *moved])
            found += [Place(note.id, file, name) for file in files or [""]]
    return found


def symbols_now(decisions: Sequence[Note], places: list[Place]) -> Iterator[tuple[Note, list[str]]]:
    """Yield each decision with its symbols: as it has them, unless one has been renamed."""
    names = defaultdict[str, dict[str, None]](dict)
    for place in places:
        if place.name:
            names[place.note][place.name] = None
    for note in decisions:
        is_renamed = names[note.id].keys() - set(map(own_name, note.symbols))
        yield note, list(names[note.id] if is_renamed else note.symbols)


def files_of(project: Project, decisions: Sequence[Note]) -> dict[str, tuple[str, ...]]:
    """Return by id each decision's own paths, and the other files in which its code now is."""
    found = {note.id: note.paths for note in decisions}
    for place in places_of(project, decisions):
        if place.file and not any(covers(glob, place.file) for glob in found[place.note]):
            found[place.note] += (place.file,)
    return found


def _likeliest(uses: dict[str, _Uses], symbol: str, name: str, globs: list[str]) -> list[str]:
    """Return the files that define a name. One that none defines, such as a key, is where used."""
    files, most = uses[name].defining, _MOST_DEFINING
    if not files:
        files, most = uses[name].using, _MOST_USING
    for owner in NAME.findall(symbol.partition("(")[0])[:-1]:
        files = files & uses[owner].using or files
    files = {file for file in files if any(covers(glob, file) for glob in globs)} or files
    return sorted(files) if len(files) <= most else []


def _follow_renamings(project: Project, names: set[str], uses: dict[str, _Uses]) -> dict[str, str]:
    now_called = {name: name for name in names if name}
    for _ in range(_MOST_RENAMINGS):
        lost = {name for name in now_called.values() if not uses[name].defining}
        if not (renamed := new_names(project, lost)):
            break
        uses.update(_uses_of(project, set(renamed.values())))
        now_called = {old: renamed.get(name, name) for old, name in now_called.items()}
    return now_called


def _moved_files(project: Project, note: Note, renames: Renames) -> Iterator[str]:
    for path in note.paths:
        is_missing = "*" not in path and not os.path.exists(os.path.join(project.root, path))
        if is_missing and (moved := renames.new_name(path)):
            yield moved


def _uses_of(project: Project, names: set[str]) -> defaultdict[str, _Uses]:
    found: defaultdict[str, _Uses] = defaultdict(_Uses)
    for file in _files_with(project, names):
        path = os.path.join(project.root, file)
        if (
            os.path.islink(path)
            or not os.path.isfile(path)
            or os.path.getsize(path) > _LARGEST_FILE
        ):
            continue
        for line in read_text(path).removeprefix("\ufeff").splitlines():
            if named := names.intersection(NAME.findall(line)):
                for name in named:
                    found[name].using.add(file)
                if (name := defined_by(line)) in named:
                    found[name].defining.add(file)
    return found


def _files_with(project: Project, names: set[str]) -> list[str]:
    if not names:
        return []
    reach = "--untracked" if project.git_dir else "--no-index"
    grep = ("grep", "-lzI", reach, "--no-color", "--no-textconv")
    wanted = ("-wF", "-f", "-") if len(names) <= _MOST_FOR_GIT else ("-e", ".")
    return listed(project.root, *grep, *wanted, *code_only(project), stdin="\n".join(names))
