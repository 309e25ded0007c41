"""An instruction file as passages, each with the headings above it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tiers.text.markdown import mask_code, without_comments

_HEADING = re.compile(
    r"(?m)^ {0,3}(?P<marks>#{1,3})[ \t]+(?P<title>.+)$"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\w.*)\n(?P<line>={3,}|-{3,})[ \t]*$"
)


@dataclass(frozen=True)
class Passage:
    headings: tuple[str, ...]
    text: str


def passages_in(text: str) -> Iterator[Passage]:
    """Yield the text under each heading. A heading with nothing under it is itself the text."""
    text = without_comments(text)
    headings = list(_HEADING.finditer(mask_code(text)))
    starts = [*(heading.start() for heading in headings), len(text)]
    levels = [*map(_level, headings), 0]
    if opening := _body(text[: starts[0]]):
        yield Passage((), opening)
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
            yield Passage((*above.values(), title), body)
        elif not is_parent and (above or " " in title or not title.isascii()):
            yield Passage(tuple(above.values()), title)
        above[level] = title


def _level(heading: re.Match[str]) -> int:
    if heading["marks"]:
        return len(heading["marks"])
    if heading["line"].startswith("="):
        return 1
    return 2


def _body(text: str) -> str:
    if re.search(r"\w", text):
        return text.strip().removesuffix("---").strip()
    return ""
