"""Front matter as people type it.

A YAML library refuses much of that, and hooks may not import one, so this reads the flat
subset that notes use. Values stay text, and aliases are looked up but never expanded.
"""

from __future__ import annotations

import json
import re
import textwrap
from dataclasses import dataclass, field

from tiers.system import limits
from tiers.text.clean import clean

Value = str | list[str]

CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: .*)?$", re.M)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FENCE = re.compile(r"\s*(?:-{3,}|\+{3}|[—–]-?)(?:ya?ml)?\s*")
_KEY = re.compile(r"""([ \t]*)["']?([^\W\d][\w .-]{0,40}?)["']?[ \t]*(?::(?!//)|[：=])(.*)""")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|[“‘]([^”’]*)[”’]""", re.S)
_FLOW_ITEM = re.compile(rf"\s*(?:{_QUOTED.pattern}|\[\[.*?\]\](?!/)|(?:\{{[^}}]*\}}|[^,])+)", re.S)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", '"': '"', "\\": "\\", "/": "/", " ": " "}


@dataclass
class Header:
    """A note's front matter.

    `spans` gives each key's lines, `end` the line for a new key, and `body` the first line of text.
    """

    values: dict[str, Value] = field(default_factory=dict)
    spans: dict[str, range] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    end: int = 0
    body: int = 0


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, only CR and LF end one."""
    return _LINE.findall(text)


def line_ending(text: str) -> str:
    """Return the first line end in a text, which is the one that an edit should use."""
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def read_header(lines: list[str]) -> Header:
    start = next((n for n, line in enumerate(lines) if clean(line).strip()), 0)
    if not lines or not _FENCE.fullmatch(clean(lines[start])):
        return Header()
    plain = [clean(line).rstrip() for line in lines[: start + limits.HEADER_LINES]]
    inside = range(start + 1, len(plain))
    end = next((n for n in inside if _closes(plain[n])), None)
    if end is not None and _is_mapping(plain[start + 1 : end]):
        header = read_mapping(plain, start + 1, end)
        header.end, header.body = end, end + 1
        return header
    first = next((n for n in inside if plain[n]), len(plain))
    end = next((n for n in inside if n >= first and not _continues(plain[n])), len(plain))
    header = read_mapping(plain, start + 1, end)
    if not header.values:
        return Header()
    header.end = header.body = end
    if end - start >= limits.HEADER_LINES - 1:
        header.warnings.append(
            f"front matter is over {limits.HEADER_LINES} lines; the rest is read as text"
        )
    else:
        header.warnings.append("front matter is never closed; add a line of --- after it")
    return header


def read_mapping(lines: list[str], start: int, end: int) -> Header:
    """The top-level keys in a range of lines, lower-cased."""
    header, anchors = Header(), dict[str, Value]()
    starts = _key_lines(lines, start, end, header.warnings)
    aliases = 0
    for first, following in zip(starts, [*starts[1:], end], strict=False):
        match = _KEY.fullmatch(lines[first])
        assert match
        key, inline = re.sub("[ -]", "_", match[2].lower()), match[3].strip()
        last = following
        while last > first + 1 and not _holds_value(lines[last - 1], inline):
            last -= 1
        anchor = re.match(r"&([\w-]+)(?:\s+|$)", inline)
        if inline.startswith("*") and inline[1:] in anchors:
            aliases += 1
            value: Value = ""
            if aliases <= limits.HEADER_ALIASES:
                value = anchors[inline[1:]]
        else:
            if anchor:
                inline = inline[anchor.end() :]
            value = _value(inline, lines[first + 1 : last], header.warnings)
        if anchor:
            anchors[anchor[1]] = value
        if header.values.get(key, value) != value:
            header.warnings.append(f"`{key}` is given twice; the last one is used")
        header.values[key], header.spans[key] = value, range(first, last)
    if aliases + len(re.findall(r"[\[, ]\*\w", "".join(lines[start:end]))) > limits.HEADER_ALIASES:
        header.warnings.append(f"more than {limits.HEADER_ALIASES} YAML aliases; not expanded")
    return header


def format_value(value: object, ascii_only: bool = False) -> str:
    """A value for one line of front matter. JSON is YAML, and cannot be misread."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return value
    return json.dumps(value, ensure_ascii=ascii_only)


def _closes(line: str) -> bool:
    return line == "..." or (not line.startswith("  ") and bool(_FENCE.fullmatch(line)))


def _continues(line: str) -> bool:
    return bool(_KEY.fullmatch(line) or re.match(r"[ \t]+\S|- ", line))


def _is_mapping(lines: list[str]) -> bool:
    """Whether text between two rules is front matter, and not prose."""
    content = [line for line in lines if line and not line.lstrip().startswith("#")]
    content = [line for line in content if not CONFLICT_MARKER.match(line)]
    if not content:
        return not any(lines)
    prose = [n for n, line in enumerate(lines) if line in content and not _continues(line)]
    after_gap = prose and "" in lines[1 : prose[0]]
    return any(map(_KEY.fullmatch, content)) and not after_gap


def _key_lines(lines: list[str], start: int, end: int, warnings: list[str]) -> list[int]:
    found: list[int] = []
    margin, block = None, False
    for number in range(start, end):
        line = lines[number]
        match = _KEY.fullmatch(line)
        depth = len(line) - len(line.lstrip())
        # A key indented by accident is still a key when the one before cannot hold it.
        if match and (margin is None or depth <= margin or not block):
            margin = depth if margin is None else min(margin, depth)
            inline = match[3].strip()
            block = not inline or inline[0] in "|>&{" or _is_open(inline)
            found.append(number)
        elif line and not depth and line[0] not in "#-*]<=>|" and not (found and block):
            warnings.append(f"front matter line {number + 1} is not `key: value`; it is skipped")
    return found


def _is_open(inline: str) -> bool:
    if inline[0] in "\"'":
        return not _QUOTED.match(inline)
    return inline[0] == "[" and "]" not in inline


def _holds_value(line: str, inline: str) -> bool:
    is_text = inline.startswith(("|", ">")) and line[:1].isspace()
    return is_text or bool(line.strip() and not line.lstrip().startswith("#"))


def _value(inline: str, below: list[str], warnings: list[str]) -> Value:
    if re.fullmatch(r"[|>][-+\d]{0,2}(\s+#.*)?", inline):
        block = textwrap.dedent("\n".join(below)).strip("\n")
        if inline[0] == "|":
            return block
        return re.sub(r"(?<!\n)\n(?!\n)", " ", block)
    rest = [line.strip() for line in below if re.match(r"\s+[^\s#]|[-*\]](?:\s|$)|-\w", line)]
    if not _uncommented(inline) and rest and rest[0][0] in "-*":
        return [text for line in rest if (text := _scalar(line[1:].strip()))]
    text = " ".join([inline, *rest]).strip()
    if text[:1] in "\"'" and _is_open(text or " "):
        warnings.append(f"a quote is never closed in `{text[:40]}`")
        return text[1:]
    flow = _uncommented(text)
    if not _is_flow_list(flow):
        return _scalar(text)
    if not flow.endswith("]"):
        warnings.append(f"a list is never closed in `{flow[:40]}`")
    items = (_scalar(item[0].strip()) for item in _FLOW_ITEM.finditer(flow[1:].removesuffix("]")))
    return [item for item in items if item]


def _is_flow_list(text: str) -> bool:
    """Whether brackets hold a list, and not a wikilink or a folder such as `[locale]/**`."""
    if re.search(r"\][^\[\]]+$", text):
        return False
    if not text.startswith("[["):
        return text.startswith("[")
    # A wikilink closes both of its brackets at once.
    return text.startswith("[[[") or bool(re.match(r"\[\[[^\[\]]*\][^\]]", text))


def _scalar(text: str) -> str:
    quoted = _QUOTED.match(text)
    if not quoted or _uncommented(text[quoted.end() :]):
        text = _uncommented(text)
        if text in ("~", "null"):
            return ""
        return text
    if quoted[1] is not None:
        return clean(_ESCAPE.sub(_unescape, quoted[1]))
    if quoted[2] is None:
        return quoted[3]
    return quoted[2].replace("''", "'")


def _uncommented(text: str) -> str:
    # `#word` is a tag or an issue number far more often than a comment.
    return re.split(r"(?:^|\s)#(?:\s|$)", text, maxsplit=1)[0].strip()


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return _ESCAPED.get(code, match[0])
