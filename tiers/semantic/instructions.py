"""What the host gives an agent by itself, which Tiers need neither load nor propose."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tiers import hosts
from tiers.hosts.installer import MARK
from tiers.hosts.instruction_files import Loaded, instruction_globs
from tiers.hosts.rule_folders import when_loaded
from tiers.language.meaning import claim_of
from tiers.language.relation import gives_exception, says_the_same
from tiers.notes import globs
from tiers.notes.block import items_in, own_text
from tiers.notes.front_matter import Value, read_header, split_lines
from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.sections import TRAIL
from tiers.project.links import may_read
from tiers.project.paths import Project
from tiers.redaction.redact import redact
from tiers.system.files import is_within
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.markdown import CODE, CODE_BLOCK, statements_in, without_comments

_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\w)")
_PART = re.compile(r" \(part \d+ of \d+\):$")
_DEEPEST_IMPORT = 4
_MOST_CHECKABLE = 100


class Instructions:
    """The statements in some instruction files.

    `watched` are the paths whose change, or appearance, would make this out of date. `exported`
    are the items of Tiers' own blocks, and `exported_by_path` those that wait for a read.
    """

    def __init__(self, project: Project, files: Sequence[str | Loaded]) -> None:
        self.watched: list[str] = []
        self.exported: set[str] = set()
        self.exported_by_path: set[str] = set()
        self._project = project
        self._by_term: defaultdict[str, list[str]] = defaultdict(list)
        self._text = ""
        self._visited: set[Loaded] = set()
        for file in files:
            self._read(Loaded(file) if isinstance(file, str) else file, depth=0)

    def says(self, statement: str) -> bool:
        if not self._text:
            return False
        sharing = sorted(
            (self._by_term.get(term, []) for term in claim_of(statement).words), key=len
        )
        close = {known for statements in sharing[:3] for known in statements[:50]}
        is_written = len(statement) > 25 and _squeezed(statement) in self._text
        # The words may be there with a "never" before them, or an "unless" after.
        if is_written and not any(gives_exception(statement, known) for known in close):
            return True
        return any(says_the_same(known, statement) for known in close)

    def covers(self, text: str) -> bool:
        if not self._text:
            return False
        first, _, rest = text.partition("\n")
        if rest and (TRAIL in first or _PART.search(first)):
            headings = _PART.sub("", first).split(TRAIL)
            return all(_squeezed(h) in self._text for h in headings) and self.covers(rest)
        # Code and tables hold no statements, so they must be there as they are.
        verbatim = [found[0] for found in CODE_BLOCK.finditer(text)]
        verbatim += re.findall(r"(?m)^\|.*", text)
        if not all(_squeezed(part).strip() in self._text for part in verbatim):
            return False
        statements = statements_in(text)
        return bool(statements) and all(map(self.says, statements))

    def _read(self, file: Loaded, depth: int) -> None:
        if file in self._visited or depth > _DEEPEST_IMPORT:
            return
        self._visited.add(file)
        self.watched.append(file.path)
        lines = split_lines(self._loaded_text(file))
        header = read_header(lines)
        text = "".join(lines[header.body :])
        # A rule with `paths` or `applyTo` is loaded only once a matching file is read.
        if "paths" in header.values or _applies_only_at_times(file, header.values):
            self.exported_by_path.update(items_in(text))
            return
        self.exported.update(items_in(text))
        text = without_comments(own_text(text))
        self._learn(text)
        for name in _IMPORT.findall(CODE.sub("", text)) if file.has_imports else []:
            path = os.path.join(os.path.dirname(file.path), os.path.expanduser(name))
            # A project's import from outside it waits for the user's approval.
            if may_read(self._project, path) or not is_within(file.path, self._project.root):
                self._read(replace(file, path=os.path.normpath(path)), depth + 1)

    def _loaded_text(self, file: Loaded) -> str:
        if file.most_bytes == 0 or not os.path.isfile(file.path):
            return ""
        if not self._may_read(file.path) or _is_excluded(file):
            return ""
        try:
            data = read_bytes(file.path)
        except Unreadable:
            return ""
        if file.most_bytes and len(data) > file.most_bytes:
            data = data[: file.most_bytes].rpartition(b"\n")[0]
        # Hosts read UTF-8, whatever the file was saved as.
        text = clean(data.decode("utf-8", "replace").replace("\0", "\ufffd"))
        return "\n".join(text.split("\n")[: file.most_lines])

    def _may_read(self, path: str) -> bool:
        """Whether a path is anything but a clone's link out of the project."""
        folders = (hosts.instructions(name).user_folder() for name in hosts.NAMES)
        is_users = any(is_within(os.path.abspath(path), folder) for folder in folders)
        return is_users or may_read(self._project, path) or not is_within(path, self._project.root)

    def _learn(self, text: str) -> None:
        self._text += _squeezed(text)
        for statement in statements_in(text):
            for term in claim_of(statement).words:
                self._by_term[term].append(statement)


def given_to(project: Project, host: str, agent: str) -> Instructions:
    """Return what a host tells an agent of some type by itself."""
    if host not in hosts.NAMES:
        return Instructions(project, [])
    return Instructions(project, hosts.instructions(host).loaded(project, agent))


def committed(project: Project) -> Instructions:
    """Return what the team's own instruction files say."""
    root, names = Path(project.root), instruction_globs("main", "rules")
    paths = (path for name in names for path in root.glob(name))
    return Instructions(project, [Loaded(str(path), has_imports=True) for path in paths])


def guide_lines(project: Project, globs: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each statement in some of the team's files, after the path of its file."""
    return ((path, line) for path, text in _guides(project, globs) for line in statements_in(text))


def guide_files(project: Project) -> dict[str, str]:
    """Return the redacted text of each file that a theme may change, by its name from the root."""
    found = _guides(project, instruction_globs("main", "agents", "skills"))
    names = ((project.shown(path).replace(os.sep, "/"), text) for path, text in found)
    return {name: redact(text) for name, text in names if MARK not in text}


def _guides(project: Project, globs: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in (str(p) for glob in globs for p in sorted(Path(project.root).glob(glob))):
        if may_read(project, path):
            with suppress(Unreadable):
                yield path, own_text(clean(decode(read_bytes(path)).text))


def lines_for_every_agent(project: Project) -> dict[str, str]:
    """Return the first lines of CLAUDE.md and its like, redacted, with the path of each."""
    found = {redact(line): path for path, line in guide_lines(project, instruction_globs("main"))}
    # A line that names a command or a file is the likeliest to be checkable.
    ranked = sorted(found, key=lambda line: "`" not in line)
    return {line: found[line] for line in ranked[:_MOST_CHECKABLE]}


def _applies_only_at_times(file: Loaded, header: Mapping[str, Value]) -> bool:
    return file.path.endswith(".instructions.md") and any(when_loaded(Path(file.path), header))


def _is_excluded(file: Loaded) -> bool:
    """Whether a glob may exclude a file. One in a syntax that Tiers lacks is taken to."""
    names = {Path(name).as_posix().lstrip("/") for name in (file.path, os.path.realpath(file.path))}
    return any(
        re.search(r"^!|\(", glob) or globs.covers(os.path.expanduser(glob), name)
        for glob in file.excludes
        for name in names
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\s*_`]+", " ", text).casefold()
