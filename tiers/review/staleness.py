"""Notes that name a file, symbol or script that no longer exists.

Notes also name examples, plans and other projects' files, so absence alone proves little. A name
is stale when git shows that it was here, or when it is a file missing from a folder that is.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tiers import hosts
from tiers.code.definitions import own_name
from tiers.code.history import COMMITS, changes_naming, code_only
from tiers.code.places import places_of
from tiers.notes.globs import covers
from tiers.notes.note import Note
from tiers.project.paths import Project, find_project
from tiers.system.files import read_text
from tiers.system.processes import git

_PATH = re.compile(
    r"(?<![\w/.:~$@*{<-])(?:\./)?((?:[\w.-]+/)+(?:[\w.-]*\w)?|[\w-]+\.[a-z]{1,5})(?![\w/*{<(-])"
)
_SYMBOL = re.compile(r"`(?:\w+\.)*([A-Za-z_]\w{3,})(\(\))?`")
_SCRIPT = re.compile(r"`(?:(?:npm|pnpm|yarn|bun) run|(make)) ([a-z][\w:-]*)[ `]")
# A name that stands for many: `YYYYMMDD_name.sql`, `NNN-title.md`, `ComponentName.tsx`, `foo.py`.
_NAME_PATTERN = re.compile(
    r"YY|MMDD|NN(?![A-Z])|XX|[a-z]Name\b|(?i:(?<![a-z])(?:yyyy\w*|n{3,}|x{2,}|foo|bar|baz|my|your"
    r"|some|name|slug|title|timestamp)(?![a-z]))|(?:My|Your|Some|Foo)[A-Z.]"
)
_DESCRIBES_NAMES = re.compile(r"(?i)\b(?:named|naming|pattern|convention|format|form|like)\b")
# The note itself says that the thing is gone, is yet to come, or is only an example.
_EXPECTS_ABSENCE = re.compile(
    r"(?i)\b(?:removed|deleted|dropped|renamed|moved|replaced?|no longer|formerly|used to|old"
    r"|legacy|e\.g|example|such as|create[sd]?|add|will|would|planned|todo|generate[sd]?|writes"
    r"|outputs?|never|don't|do not|no)\b"
)


@dataclass(frozen=True)
class Stale:
    note: Note
    statement: str
    name: str

    @property
    def reason(self) -> str:
        return f"names `{self.name}`, which no longer exists"


def find_stale(project: Project, notes: Iterable[Note]) -> list[Stale]:
    checkout = _Checkout(project)
    found, symbols, decisions = [], [], []
    for note in notes:
        # A decision also names what was rejected, so only the code that it is tied to counts.
        if note.is_decision:
            decisions += [note] if note.scope != "user" else []
            continue
        is_exempt = note.scope == "user" or note.origin == "retraction"
        if is_exempt or not re.search(r"`|\w[/.]\w", note.text):
            continue
        for statement in note.statements:
            if _EXPECTS_ABSENCE.search(re.sub("`[^`]*`", "", statement)):
                continue
            found += [Stale(note, statement, name) for name in checkout.missing(statement, note)]
            symbols += [
                Stale(note, statement, name)
                for name, call in _SYMBOL.findall(statement)
                if call or "_" in name or re.search("[a-z][A-Z]", name)
            ]
    gone = checkout.removed_symbols({stale.name for stale in symbols})
    ignored = checkout.ignored({stale.name for stale in found})
    found = [s for s in found if s.name not in ignored] + [s for s in symbols if s.name in gone]
    found += checkout.without_their_code(decisions)
    return list({(stale.note.id, stale.name): stale for stale in found}.values())


def stale_everywhere(project: Project, notes: Iterable[Note]) -> list[Stale]:
    """Return what may be retired. A local note serves every checkout, so all must agree."""
    found = find_stale(project, notes)
    for root in set(project.checkouts()) - {project.root}:
        local = {stale.note.id: stale.note for stale in found if stale.note.scope == "local"}
        if local and Path(root, ".git").exists():
            there = {(s.note.id, s.name) for s in find_stale(find_project(root), local.values())}
            found = [s for s in found if s.note.id not in local or (s.note.id, s.name) in there]
    return found


class _Checkout:
    def __init__(self, project: Project) -> None:
        self._root = Path(project.root)
        self._project = project

    def missing(self, statement: str, note: Note) -> Iterator[str]:
        """Yield the paths, scripts and make targets that a statement names and that are gone."""
        for name in _PATH.findall(statement):
            if ".." not in name and self._is_gone(name, note, statement):
                yield name
        for match in _SCRIPT.finditer(statement):
            defined = self._make_targets if match[1] else self._scripts
            if not defined or match[2] in defined:
                continue
            # Bun and Yarn also run any installed program, whatever its package is called.
            is_open = match[0].startswith(("`bun", "`yarn")) or _NAME_PATTERN.search(match[2])
            if not is_open or self._was_script(match[2]):
                yield match[0].strip("` ")

    def without_their_code(self, decisions: list[Note]) -> Iterator[Stale]:
        """Yield the decisions whose symbols were all removed, or with none, whose files were."""
        placed = {place.note for place in places_of(self._project, decisions) if place.file}
        adrift = [note for note in decisions if note.id not in placed]
        gone = self.removed_symbols({own_name(s) for note in adrift for s in note.symbols} - {""})
        for note in adrift:
            lost = [symbol for symbol in note.symbols if own_name(symbol) in gone]
            if not note.symbols and not any(_covers_any(g, self._present) for g in note.paths):
                lost = [glob for glob in note.paths if _covers_any(glob, self._past_parts)]
            if lost:
                yield Stale(note, note.text, lost[0])

    def _was_script(self, name: str) -> bool:
        key, files = f'"{name}":', ("--", "*package.json")
        if key in self._git("diff", "--no-ext-diff", "--no-textconv", "-U0", "HEAD", *files):
            return True
        search = ("-n1", "--format=%h", "--no-show-signature", "--no-textconv", f"-S{key}")
        return bool(self._git("log", *search, *files).strip())

    def removed_symbols(self, names: set[str]) -> set[str]:
        """Return the names that are not in the code now, and that a recent change removed."""
        if not names:
            return set()
        wanted = "\n".join(names)
        grep = ("grep", "-ohwFI", "--untracked", "--no-textconv", "-f", "-")
        absent = names - set(self._git(*grep, *code_only(self._project), stdin=wanted).split())
        changes = changes_naming(self._project, absent)
        removed = "\n".join(re.findall(r"(?m)^-(?!--).*", changes))
        return absent.intersection(re.findall(r"\w+", removed))

    def ignored(self, names: set[str]) -> set[str]:
        """Return the names that git ignores, since build output and local settings come and go."""
        if not names:
            return set()
        return set(self._git("check-ignore", "--stdin", stdin="\n".join(names)).split())

    def _is_gone(self, name: str, note: Note, statement: str) -> bool:
        is_code = f"`{name}`" in statement
        path = name.rstrip("/")
        with suppress(OSError):
            if (self._root / path).exists() or (Path(note.path).parent / path).exists():
                return False
        if path in self._present_parts:
            return False
        if path in self._past_parts:
            return is_code or "/" in path
        folder, file = posixpath.split(path)
        if _NAME_PATTERN.search(file) or _DESCRIBES_NAMES.search(re.sub("`[^`]*`", "", statement)):
            return False
        # `pkg/store.Open` is a symbol, and TypeScript imports `a.ts` as `a.js`.
        stem, ending = posixpath.splitext(path)
        is_compiled = ending == ".js" and {f"{stem}.ts", f"{stem}.tsx"} & self._present_parts
        if is_compiled or stem in self._folders or not ending.islower():
            return False
        return is_code and "." in file[1:] and folder in self._folders

    @cached_property
    def _present_parts(self) -> frozenset[str]:
        return _partial_paths(self._present)

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self._git("ls-files", "-z", "-co", "--exclude-standard").split("\0"))

    @cached_property
    def _present(self) -> frozenset[str]:
        return self._listed - frozenset(self._git("ls-files", "-z", "-d").split("\0"))

    @cached_property
    def _past_parts(self) -> frozenset[str]:
        deletions = ("--diff-filter=D", "--no-renames", "--name-only", "-z")
        names = self._git("diff", *deletions, "--cached")
        names += self._git("log", f"-n{COMMITS}", "--no-show-signature", "--format=", *deletions)
        deleted = frozenset(name.strip() for name in names.split("\0"))
        return _partial_paths(deleted | (self._listed - self._present))

    @cached_property
    def _folders(self) -> frozenset[str]:
        # Agents' tools keep files there that no clone has, so one that is missing proves nothing.
        personal = {*hosts.PROJECT_FOLDERS, ".serena"}
        return frozenset(filter(None, map(posixpath.dirname, self._present))) - personal

    @cached_property
    def _scripts(self) -> set[str]:
        found: set[str] = set()
        for text in self._texts("package.json"):
            with suppress(ValueError, AttributeError, TypeError):
                package = json.loads(text)
                # These runners also start a dependency's program by its name.
                for key in ("scripts", "dependencies", "devDependencies", "bin"):
                    found.update(package.get(key, ()))
        return found

    @cached_property
    def _make_targets(self) -> set[str]:
        text = "\n".join(self._texts("Makefile", "makefile", ".mk"))
        # With includes or pattern rules, any target may exist.
        if re.search(r"(?m)^-?include |^[\w-]*[%$].*:", text):
            return set()
        return set(" ".join(re.findall(r"(?m)^([\w :-]+):(?!=)", text)).split())

    def _texts(self, *endings: str) -> list[str]:
        paths = (self._root / name for name in self._present if name.endswith(endings))
        return [
            read_text(str(p)).removeprefix("\ufeff")
            for p in paths
            if p.is_file() and not p.is_symlink()
        ]

    def _git(self, *arguments: str, stdin: str = "") -> str:
        return git(str(self._root), *arguments, stdin=stdin) or ""


def _covers_any(glob: str, names: frozenset[str]) -> bool:
    return glob in names or any(covers(glob, name) for name in names)


def _partial_paths(files: frozenset[str]) -> frozenset[str]:
    """Every run of a path's parts, since notes often leave out the folders in front."""
    split = (name.split("/") for name in files)
    return frozenset(
        "/".join(p[a:b]) for p in split for a in range(len(p)) for b in range(a + 1, len(p) + 1)
    )
