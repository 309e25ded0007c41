"""Writing shared memory into the files that agents read by themselves, and keeping it current.

These files are derived from the notes and hold the team's own text, so they stay out of the
journal: after an undo they are written afresh.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tiers import hosts
from tiers.code.changes import ignored_among
from tiers.exchange import targets
from tiers.exchange.team_rules import Rule, portable_globs, team_rules
from tiers.hosts.rule_folders import RULE_FOLDERS, RuleFolder
from tiers.notes import block
from tiers.notes.compose import file_name
from tiers.notes.front_matter import read_header, split_lines
from tiers.notes.read import Unreadable, read_bytes
from tiers.project.paths import Project
from tiers.state.sql import PATIENCE
from tiers.system import limits
from tiers.system.atomic import write_atomically
from tiers.system.errors import TiersError
from tiers.system.files import remove
from tiers.system.locks import Lock
from tiers.text.decode import decode
from tiers.text.digests import short_digest
from tiers.workspace import Workspace, opened

_HEADING = "## Shared project memory"
_STEM = "tiers"
_HIDE_AGENTS_MD = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# Each file's new bytes by its real path, or None to delete it.
Writes = dict[str, bytes | None]


@dataclass(frozen=True)
class Published:
    rules: int
    changed: list[str]
    warnings: list[str]


def publish(
    workspace: Workspace, start: Sequence[str], stop: Sequence[str], dry_run: bool
) -> Published:
    """Start and stop exporting to some targets. If one is refused, nothing is written."""
    project = workspace.project
    with _locked(project):
        known = targets.recorded(project)
        if unknown := [name for name in stop if name not in known]:
            listed = ", ".join(known) or "nothing"
            raise TiersError(f"Tiers does not export to {unknown[0]}; it exports to {listed}.")
        rules, plan = team_rules(workspace), Writes()
        for name in stop:
            plan |= _removal(project, name)
        for name in start:
            plan |= _plan(project, name, rules)
        changed = _changed(plan)
        read_before = _instruction_files(project)
        if not dry_run:
            _write(changed)
            targets.record(project, [name for name in (*known, *start) if name not in stop])
    warnings = list(_cut_short(project, plan))
    for host, path in read_before - _instruction_files(project):
        if os.path.exists(path) and not any(_hidden_guide(project, *new) for new in plan.items()):
            warnings.append(f"{host} now reads the new file in place of {project.shown(path)}.")
    warnings += [
        f"git ignores {project.shown(path)}, so teammates will not get it. If another tool "
        "generates it, export to that tool's source instead."
        for path in ignored_among(project.root, [path for path, data in plan.items() if data])
    ]
    return Published(len(rules), list(map(project.shown, changed)), warnings)


def drift(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Yield a path and a cause for each exported file that differs from the notes."""
    project = workspace.project
    names = targets.recorded(project)
    rules = team_rules(workspace) if names else []
    for name in names:
        try:
            changed = list(_changed(_plan(project, name, rules)))
            # No clone has a file that git ignores, and whatever generates it drops the block.
            for path in sorted(set(changed) - set(ignored_among(project.root, changed))):
                yield path, f"differs from the shared notes; run `tiers export --to {name}`"
        except TiersError as error:
            yield targets.record_path(project), str(error)


def refresh(project: Project, tell: Callable[[str], object]) -> None:
    """Bring every export up to date. The notes have changed already, so a failure is only told."""
    with opened(project) as workspace, _locked(project):
        rules = team_rules(workspace)
        for name in targets.recorded(project):
            try:
                if changed := _changed(_plan(project, name, rules)):
                    _write(changed)
                    tell(f"Refreshed {name}.")
            except TiersError as error:
                tell(f"warning: {error}")
            except OSError as error:
                tell(f"warning: {name} was not refreshed: {error.strerror}.")


def _instruction_files(project: Project) -> set[tuple[str, str]]:
    """Return each host with each file that it reads by itself."""
    loaded = ((host, hosts.instructions(host).loaded(project, "main")) for host in hosts.NAMES)
    return {(host, file.path) for host, files in loaded for file in files}


def _locked(project: Project) -> Lock:
    return Lock(project.state_file("export.lock"), PATIENCE)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise TiersError(f"{name} {error}.") from None
    except TiersError as error:
        raise TiersError(f"Cannot export to {name}. {error}") from None


def _plan(project: Project, name: str, rules: list[Rule]) -> Writes:
    if kind := targets.folder_of(name):
        return _folder_plan(project, kind, rules)
    with _naming(name):
        path = targets.checked_file(project, name)
        data = _read(path)
        if data is None:
            # A new file in a rules folder must say that it always applies.
            headers = (k.header(()) for k in RULE_FOLDERS if name.startswith(f"{k.name}/"))
            data = next(headers, "").encode() or None
        items = [block.as_item(rule.text, rule.paths) for rule in rules]
        return {path: _filled(data, items, _hidden_guide(project, path, data))}


def _hidden_guide(project: Project, path: str, data: bytes | None) -> str:
    """Return the import that keeps AGENTS.md in use where the export makes the first CLAUDE.md."""
    guide = os.path.join(os.path.realpath(project.root), "AGENTS.md")
    is_claudes = project.shown(path).replace(os.sep, "/") in _HIDE_AGENTS_MD
    if not is_claudes or not os.path.isfile(guide):
        return ""
    line = f"@{Path(os.path.relpath(guide, os.path.dirname(path))).as_posix()}"
    text = decode(data or b"").text
    return line if block.has_line(text, line) or not block.own_text(text).strip() else ""


def _folder_plan(project: Project, kind: RuleFolder, rules: list[Rule]) -> Writes:
    """Plan one file for each set of paths, since a file has one scope."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for rule in rules:
        if rule.pinned:
            groups.setdefault((), []).append(block.as_item(rule.text, rule.paths))
        else:
            groups.setdefault(portable_globs(rule.paths), []).append(block.as_item(rule.text))
    plan = _removal(project, kind.name)
    for globs, items in groups.items():
        stem, listed = _STEM, " ".join(globs)
        if globs:
            stem = file_name(f"{_STEM} {listed}", short_digest(listed)).removesuffix(".md")
        name = f"{kind.name}/{stem}{kind.ending}"
        with _naming(name):
            path = targets.checked_file(project, name)
            data = _read(path)
            if data is not None and not block.has_block(decode(data).text):
                raise TiersError("Tiers did not write that file; rename it.")
            plan[path] = _filled(data or kind.header(globs).encode() or None, items)
    return plan


def _removal(project: Project, name: str) -> Writes:
    names = [name]
    if kind := targets.folder_of(name):
        found = Path(project.root, name).glob(f"{_STEM}*{kind.ending}")
        names = [f"{name}/{path.name}" for path in sorted(found)]
    plan = Writes()
    for file in names:
        try:
            path = targets.checked_file(project, file)
        except TiersError:
            # Nothing was written there, and it must still be possible to take it off the list.
            continue
        with _naming(file):
            data = _read(path)
            if data is not None and (left := block.without_block(data)) != data:
                plan[path] = None if left and _is_only_a_header(left) else left
    return plan


def _filled(data: bytes | None, items: list[str], opening: str = "") -> bytes:
    filled = block.with_block(data, "\n".join([opening, "", _HEADING, "", *items]).strip())
    if len(filled) > limits.NOTE_BYTES:
        raise TiersError(f"It would be over {limits.NOTE_BYTES:,} bytes; share fewer notes.")
    return filled


def _is_only_a_header(data: bytes) -> bool:
    """Whether a file holds nothing but the front matter that Tiers gives a rule."""
    lines = split_lines(decode(data).text)
    header = read_header(lines)
    is_ours = set(header.values) <= {"paths", "globs", "alwaysapply", "applyto"}
    return bool(header.values) and is_ours and not "".join(lines[header.body :]).strip()


def _read(path: str) -> bytes | None:
    if os.path.exists(path):
        return read_bytes(path)
    return None


def _changed(plan: Writes) -> Writes:
    return {path: data for path, data in plan.items() if data != _read(path)}


def _write(plan: Writes) -> None:
    for path, data in plan.items():
        if data is None:
            remove(path)
        else:
            write_atomically(path, data)


def _cut_short(project: Project, plan: Writes) -> Iterator[str]:
    for host in hosts.NAMES:
        for file in hosts.instructions(host).loaded(project, "main"):
            size = len(plan.get(os.path.realpath(file.path)) or b"")
            if file.most_bytes and size > file.most_bytes:
                name = project.shown(file.path)
                yield f"{host} reads only {file.most_bytes:,} of the {size:,} bytes of {name}."
