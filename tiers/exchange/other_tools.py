"""Reading the memories and rules that other tools keep."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tiers.hosts.instruction_files import instruction_globs
from tiers.hosts.rule_folders import when_loaded
from tiers.notes import values
from tiers.notes.block import own_text
from tiers.notes.front_matter import Value, read_header, split_lines
from tiers.notes.read import Unreadable, read_bytes
from tiers.notes.sections import TRAIL
from tiers.project.links import import_refusal
from tiers.project.paths import SERENA_STORE, Project, find_project
from tiers.redaction.redact import redact
from tiers.system.errors import TiersError
from tiers.text.clean import clean
from tiers.text.decode import decode
from tiers.text.markdown import mask_code, without_comments

_BY_SECTION = (
    *(Path(name).name.lower() for name in instruction_globs("main", "personal")),
    "gemini.md",
    "agents.override.md",
    "copilot-instructions.md",
    ".cursorrules",
    "memory.md",
)
_ENDINGS = (".md", ".mdc", ".markdown", ".txt")
_INDEX_LINE = re.compile(r"(?m)^\s*[-*] .{0,20}\[[^\]]*\]\([^)]*\.md\).*\n?")
_IMPORT_LINE = re.compile(
    r"(?mi)^[ \t]*(?:[-*] +)?(?:(?:see|read|import):? +)?"
    r"@[~\w./-]+\.(?:md|mdc|txt|json)\.?[ \t]*$\n?"
)
_TOOL_FOLDERS = (".cursor", ".claude", ".windsurf", ".kiro")
_LEAST_RULE_WORDS = 4
_HEADING = re.compile(
    r"(?m)^ {0,3}(?P<marks>#{1,3})[ \t]+(?P<title>.+)$"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\w.*)\n(?P<line>={3,}|-{3,})[ \t]*$"
)


@dataclass(frozen=True)
class Item:
    """One note to import.

    `name` says where it stood, so that a later import finds it again. `short_name` is what
    Tiers 1.0.0 knew it by, which files in different folders can share.
    """

    name: str
    short_name: str
    title: str
    text: str
    is_section: bool = False
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    on_request: bool = False


def read_other_tool(
    project: Project, source: Path, skipped: list[tuple[str, str]]
) -> Iterator[Item]:
    """Yield the notes in a file or folder, adding each unreadable file and why to `skipped`."""
    holder = find_project(str(source if source.is_dir() else source.parent), for_setup=True)
    for path in _files(source):
        if cause := import_refusal(holder, str(path)):
            skipped.append((str(path), cause))
            continue
        try:
            lines = split_lines(redact(own_text(clean(decode(read_bytes(str(path))).text))))
        except Unreadable as error:
            skipped.append((str(path), str(error)))
            continue
        header, real = read_header(lines), path.resolve()
        paths, on_request = when_loaded(real, header.values)
        whole = Item(
            name=Path(project.shown(str(real))).as_posix(),
            short_name="/".join(real.parts[-3:]),
            title="",
            text="".join(lines[header.body :]).strip(),
            paths=paths,
            on_request=on_request,
        )
        if path.name.lower().removesuffix(".txt") in _BY_SECTION:
            scope = () if path.name == "MEMORY.md" else paths or _package(project, real)
            yield from _without_pointers(replace(whole, paths=scope), path.name == "MEMORY.md")
        elif _IMPORT_LINE.sub("", whole.text).strip():
            yield _titled(_within_package(project, whole, real), header.values, path.stem)


def _without_pointers(whole: Item, is_index: bool) -> Iterator[Item]:
    """Yield a file's sections, less the lines that only lead to another file."""
    is_index = is_index and bool(_INDEX_LINE.search(whole.text))
    titles = {(h["title"] or h["underlined"]).strip() for h in _HEADING.finditer(whole.text)}
    for item in _sections(whole):
        text = _IMPORT_LINE.sub("", _INDEX_LINE.sub("", item.text) if is_index else item.text)
        is_lead_in = text != item.text and text.rstrip().endswith(":") and text.count("\n") < 3
        # In an index, a short heading with nothing under it is a shelf that is still empty.
        is_shelf = is_index and text in titles and len(text.split()) < _LEAST_RULE_WORDS
        if _body(text) and not is_lead_in and not is_shelf:
            yield replace(item, text=text.strip())


def _within_package(project: Project, item: Item, path: Path) -> Item:
    """A package's own rules are for that package, and their globs start there."""
    tool = next((up for up in list(path.parents)[:4] if up.name in _TOOL_FOLDERS), None)
    if not tool or Path(project.root) not in tool.parent.parents or item.on_request:
        return item
    package = tool.parent.relative_to(project.root).as_posix()
    globs = (glob.removeprefix("./").removeprefix(f"{package}/") for glob in item.paths or ["**"])
    return replace(item, paths=tuple(f"{package}/{glob}" for glob in globs))


def _titled(item: Item, given: dict[str, Value], stem: str) -> Item:
    title = values.as_text(given.get("title") or given.get("name") or given.get("description", ""))
    if not title and not item.text.startswith("#"):
        title = stem
    tags = values.as_tags(given.get("tags") or given.get("type", ""))
    return replace(item, title=title, tags=tags)


def _package(project: Project, path: Path) -> tuple[str, ...]:
    """Return the subfolder that an instruction file is for: hosts load it only for work there."""
    folder = path.parent.parent if path.parent.name.startswith(".") else path.parent
    if Path(project.root) not in folder.parents:
        return ()
    if all(other.name.lower() in _BY_SECTION for other in folder.iterdir()):
        return ()
    return (f"{folder.relative_to(project.root).as_posix()}/**",)


def _files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise TiersError(
            f"{source} does not exist; give a memory folder, a rules file or an export."
        )
    inner = [source / name for name in (SERENA_STORE, "memories", ".cursor/rules", "rules")]
    is_project = any((source / name).exists() for name in (".git", ".serena", ".cursor"))
    is_tool = source.name in (".serena", ".cursor")
    folders = [source]
    if is_project or is_tool:
        folders = [folder for folder in inner if folder.is_dir()]
    found = [
        p
        for folder in folders
        for p in folder.rglob("*")
        if p.suffix.lower() in _ENDINGS and not p.name.startswith(".")
    ]
    found += [path for path in source.iterdir() if path.name.lower() in _BY_SECTION]
    inside = (path for path in found if path.resolve().is_relative_to(source.resolve()))
    return sorted({path for path in inside if path.is_file()})


def _sections(whole: Item) -> Iterator[Item]:
    seen: Counter[str] = Counter()
    for headings, text in passages_in(whole.text):
        title = TRAIL.join(headings)
        name, short = f"{whole.name}#{title}", f"{whole.short_name}#{''.join(headings[-1:])}"
        yield replace(
            whole,
            name=f"{name}#{seen[name]}",
            short_name=f"{short}{seen[short] or ''}",
            title=title,
            text=text,
            is_section=True,
        )
        seen.update({name, short})


def passages_in(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each text after the headings above it. A heading with nothing under it is a text."""
    text = without_comments(text)
    headings = list(_HEADING.finditer(mask_code(text)))
    starts = [*(heading.start() for heading in headings), len(text)]
    levels = [*map(_level, headings), 0]
    if opening := _body(text[: starts[0]]):
        yield (), opening
    above: dict[int, str] = {}
    for number, heading in enumerate(headings):
        level, is_parent = levels[number], levels[number + 1] > levels[number]
        above = {depth: title for depth, title in above.items() if depth < level}
        title = re.sub(r"\s#+$", "", (heading["title"] or heading["underlined"]).strip())
        body = _body(text[heading.end() : starts[number + 1]])
        if is_parent and body.endswith(":") and "\n" not in body:
            # "Never do any of these:" says as much of what follows as a heading does.
            title += f": {body.removesuffix(':')}"
        elif body:
            yield (*above.values(), title), body
        elif not is_parent and (above or " " in title or not title.isascii()):
            yield tuple(above.values()), title
        above[level] = title


def _level(heading: re.Match[str]) -> int:
    if heading["marks"]:
        return len(heading["marks"])
    return 1 if heading["line"].startswith("=") else 2


def _body(text: str) -> str:
    if re.search(r"\w", text):
        return text.strip().removesuffix("---").strip()
    return ""
