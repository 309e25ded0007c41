"""A note as the passages that are loaded, recalled and found one at a time."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tiers.notes.note import WHOLE, Note
from tiers.text.markdown import without_comments

# What joins a heading to those above it.
TRAIL = " › "
_LONGEST = 1200
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.+)")


@dataclass(frozen=True)
class Section:
    """A passage of a note. `key` is the note's id, with the section's number after the first."""

    key: str
    text: str


def sections_of(note: Note) -> list[Section]:
    text = without_comments(note.text).strip() or note.title
    if len(text) <= WHOLE or note.is_one_passage or note.tier != "semantic":
        if note.titled and note.title.rstrip("…") not in text:
            text = f"{note.title}\n{text}"
        return [Section(key=note.id, text=text)]
    passages = [
        (heading, text) for heading, blocks in _by_heading(text) for text in _packed(blocks)
    ]
    sections = []
    for number, (heading, passage) in enumerate(passages, 1):
        key = note.id
        if number > 1:
            key += f"/{number}"
        label = f"{_label(note.title, heading)} (part {number} of {len(passages)})"
        sections.append(Section(key=key, text=f"{label}:\n{passage}"))
    return sections


def _label(title: str, heading: str) -> str:
    return TRAIL.join(dict.fromkeys(filter(None, f"{title}{TRAIL}{heading}".split(TRAIL))))


def _by_heading(text: str) -> list[tuple[str, list[str]]]:
    """Paragraphs, list items and code blocks under each heading, named with those above it."""
    groups: list[tuple[str, list[str]]] = [("", [""])]
    in_code = False
    above: dict[int, str] = {}
    for line in text.split("\n"):
        blocks = groups[-1][1]
        if not in_code and (heading := _HEADING.fullmatch(line)):
            level = len(heading[1])
            if level <= max(above, default=0):
                _keep_bare_heading(groups)
            above = {depth: title for depth, title in above.items() if depth < level}
            above[level] = heading[2].strip("# ")
            groups.append((TRAIL.join(above.values()), [""]))
            continue
        if not in_code and (not line.strip() or re.match(r"(?:[-*+]|\d+[.)])\s", line)):
            blocks.append("")
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        if line.strip() or in_code:
            blocks[-1] += f"{line}\n"
    _keep_bare_heading(groups)
    return groups


def _keep_bare_heading(groups: list[tuple[str, list[str]]]) -> None:
    """Make the last heading text if nothing is under it, since it may be a rule."""
    trail, blocks = groups[-1]
    if not any(blocks):
        above, _, heading = trail.rpartition(TRAIL)
        groups[-1] = (above, [heading])


def _packed(blocks: list[str]) -> list[str]:
    passages = [""]
    for block in blocks:
        for piece in re.findall(
            rf"(?s).{{1,{_LONGEST}}}(?:\n|$)|.{{1,{_LONGEST}}} |.{{1,{_LONGEST}}}", block
        ):
            if len(passages[-1]) + len(piece) > WHOLE:
                passages.append("")
            passages[-1] += piece
    return [passage.rstrip() for passage in passages if passage.strip(" \n-")]
