"""The marked block that Tiers keeps in a file of the team's. No byte outside it is changed."""

from __future__ import annotations

import re

from tiers.notes.front_matter import line_ending, split_lines
from tiers.system.errors import TiersError
from tiers.text.decode import decode
from tiers.text.markdown import CODE
from tiers.text.markup import escape_tags

BEGIN = "<!-- tiers:begin (written by `tiers export`; edit the notes, not this block) -->"
END = "<!-- tiers:end -->"
_MARKER = re.compile(r"[ \t]*<!--\s*tiers:(begin|end)\b[^\r\n]*-->")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})(.*)")
_CODE_OR_MARKUP = re.compile(
    rf"{CODE.pattern}|(?P<comment><!--)|(?<![\w`/])(?P<name>@[^\s`<]*[\w/])", CODE.flags
)
# A reader may not take for code what we do, so only a closed comment that is no marker stays.
_UNSAFE_IN_CODE = re.compile(r"<!--(?!(?:(?!<!--|tiers:).)*-->)", re.S)


def as_item(text: str, paths: tuple[str, ...] = ()) -> str:
    """Return a list item that cannot end the block, hide what follows, or import a file."""

    def inert(found: re.Match[str]) -> str:
        if found["comment"]:
            return "&lt;!--"
        if found["name"]:
            return f"`{found[0]}`"
        return _UNSAFE_IN_CODE.sub("&lt;!--", found[0])

    if paths:
        text = f"For {', '.join(f'`{path}`' for path in paths)}:\n{text}"
    text = escape_tags(_CODE_OR_MARKUP.sub(inert, text))
    first, *rest = text.splitlines() or [""]
    return "\n".join([f"- {first}".rstrip(), *(f"  {line}".rstrip() for line in rest)])


def items_in(text: str) -> list[str]:
    """Return the items of a text's whole blocks."""
    inside = (text[start:end] for start, end in _spans(text)[0])
    return [
        item.rstrip() for block in inside for item in re.findall(r"(?m)^-.*\n(?: .*\n|\n)*", block)
    ]


def has_line(text: str, line: str) -> bool:
    """Whether a text's block has some line."""
    return any(line in text[start:end].split() for start, end in _spans(text)[0])


def has_block(text: str) -> bool:
    return bool(_spans(text)[0])


def own_text(text: str) -> str:
    """Return a text without its blocks."""
    for start, end in reversed(_spans(text)[0]):
        text = text[:start] + text[end:]
    return text


def with_block(data: bytes | None, body: str) -> bytes:
    """Return a file with `body` in its block, which goes at the end if there is none."""
    block = f"{BEGIN}\n\n{body}\n\n{END}"
    if data is None:
        return f"{block}\n".encode()
    decoded = decode(data)
    text = decoded.text
    if span := _only_span(text):
        if _unformatted(text[span[0] : span[1]]) == _unformatted(block):
            return data
        block = block.replace("\n", line_ending(text[span[0] :]))
        return decoded.encode(text[: span[0]] + block + text[span[1] :])
    # The file ends as it did, so that `without_block` can tell what was added.
    if text.endswith(("\n", "\r")):
        added = f"\n{block}\n"
    else:
        added = f"\n\n{block}"
    text += added.replace("\n", line_ending(text))
    if not has_block(text):
        raise TiersError("It ends inside a code block; close that.")
    return decoded.encode(text)


def _unformatted(text: str) -> str:
    """Return Markdown without what a formatter may change: spacing, bullets, escapes and quotes."""
    text = re.sub(r"(?m)^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)+", "-", text)
    text = re.sub(r"-{3,}", "-", text).replace("*", "_").replace("'", '"')
    return re.sub(r"[\s\\;]+", "", text)


def without_block(data: bytes) -> bytes | None:
    """Return a file as it was before it had a block, or None if Tiers made it."""
    decoded = decode(data)
    if not (span := _only_span(decoded.text)):
        return data
    before, after = decoded.text[: span[0]], decoded.text[span[1] :]
    if not before and not after.strip():
        return None
    ending = line_ending(decoded.text[span[0] :])
    if not after:
        return decoded.encode(before.removesuffix(ending * 2))
    if before.removesuffix(ending).endswith(("\n", "\r")):
        before = before.removesuffix(ending)
    return decoded.encode(before + after.removeprefix(ending))


def _only_span(text: str) -> tuple[int, int] | None:
    spans, has_stray_marker = _spans(text)
    if has_stray_marker or len(spans) > 1:
        raise TiersError("Its tiers:begin and tiers:end lines are not one pair; mend them.")
    if spans:
        return spans[0]
    return None


def _spans(text: str) -> tuple[list[tuple[int, int]], bool]:
    """Return where the blocks are, and whether a marker lacks its partner."""
    spans: list[tuple[int, int]] = []
    start: int | None = None
    offset, fence, has_stray_marker = 0, "", False
    for line in split_lines(text) if "tiers:" in text else []:
        marker = _MARKER.fullmatch(line.rstrip())
        if marker and not fence:
            is_begin = marker[1] == "begin"
            has_stray_marker |= is_begin == (start is not None)
            if start is not None and not is_begin:
                spans.append((start, offset + marker.end()))
            start = offset if is_begin else None
        elif start is None and (found := _FENCE.fullmatch(line.rstrip())):
            # The team may show the markers as an example.
            if not fence:
                fence = found[1]
            elif found[1].startswith(fence) and not found[2]:
                fence = ""
        offset += len(line)
    return spans, has_stray_marker or start is not None
