"""Secrets known by a label, a separator and the look of the value.

The surer the label and the separator are, the less the value has to look like a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tiers.redaction.labels import Kind, Label, find_labels
from tiers.redaction.values import JUDGED, Look, Span, look_of, secret_at, value_at
from tiers.redaction.yaml_values import after_properties, value_lines

# The least look of a value, for each kind of label in the order of `Kind`.
_LITERAL = (Look.WORDS, Look.NUMBERED, Look.MIXED, Look.RANDOM)
_STATED = (Look.NUMBERED, Look.MIXED, Look.MIXED, Look.RANDOM)
_NEARBY = (Look.MIXED, Look.RANDOM, Look.RANDOM, Look.RANDOM)
_Bars = tuple[Look, ...]

_GAP = r"[ \t\u00a0\u3000]{0,40}"
_CLOSE = r"""[\\"'`*_\]】」]{0,4}"""
_OPEN = rf"{_GAP}(?:(?:\*\*|__){_GAP})?"
_ASIDE = r"(?: ?[(（][^()（）\n]{1,40}[)）][*_]{0,2})?"
_SIGN = r"(?:=>|:=|\?=|[=:：＝](?![=:]))"
_TYPE = r"(?:\??: ?[\w&'\[\]<>|. ]{1,30}? | string |\[\d{0,4}\] ?)"
_VERB = (
    r"(?:is|was|are|be|to|becomes|es|est|ist|lautet|é|è|là|это|[-–—→]|->)"
    r"(?: (?:now|still|just|set to|currently))?"
)
_FEW_WORDS = r"(?:,? [\w@/'`*-]{1,30}(?:\.\w{1,20}){0,3}){0,6}?"
# Folding the case of so many letters would slow the start of every command.
_EASTERN = r"(?-i:[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af])"


def _after(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


_ASSIGNED = _after(rf"{_CLOSE}{_ASIDE}(?:{_TYPE}= ?|{_GAP}{_SIGN}){_OPEN}")
_BY_COLON = _after(rf"{_CLOSE}{_ASIDE}{_GAP}[:：]{_OPEN}")
_ELEMENT = _after(r"(?: [^<>\n]{0,80})?>\s{0,20}(?:<!\[CDATA\[)?(?=[^<\n]{1,200}\s{0,20}</)")
_PAIRED = _after(
    rf"""{_CLOSE}[,{{\s]{{1,40}}{_CLOSE}(?:value|default){_CLOSE} {{0,12}}[:=] ?"""
    r"|</(?:key|name)>\s{0,40}<(?:string|value)>"
)
_SPACE = _after(rf"{_CLOSE} {{1,8}}(?:\*\*)?")
_PROSE = rf"{_CLOSE}{_ASIDE}{_FEW_WORDS} {_VERB}(?: ?[:：]| )\s{{0,4}}{_OPEN}"
_SEPARATORS: tuple[tuple[re.Pattern[str], _Bars], ...] = (
    (_PAIRED, _LITERAL),
    (_BY_COLON, _STATED),
    (_after(rf"{_CLOSE} {_GAP}\| {_OPEN}"), _STATED),
    (_after(r"""(?:["'], ?|\()(?=["'])"""), (Look.NUMBERED, *_NEARBY[1:])),
    (_after(_PROSE), _STATED),
    (_after(rf"""{_CLOSE} {_VERB} (?=["'“])"""), (Look.WORDS, *_STATED[1:])),
    (_after(rf"{_CLOSE} (?=`?[a-z]{{4,30}}\d{{1,8}}(?![\w-]))"), (Look.NUMBERED, *_NEARBY[1:])),
    (_after(rf"{_CLOSE}[:：][*_ ]{{0,4}}\s{{1,8}}```\w{{0,9}}\s{{1,24}}"), _STATED),
    (_after(rf"{_CLOSE}{_FEW_WORDS} ?[:：=]{_OPEN}"), _NEARBY),
    (_after(rf"{_CLOSE} ?{_EASTERN}{{1,8}}[ :：、]{{0,3}}"), _STATED),
    (_after(rf"{_CLOSE}[^\n:]{{0,40}}[:：=][*_ ]{{0,4}}\s{{1,24}}(?:```\w{{0,9}}\s+)?"), _NEARBY),
)
_VALUE_FIRST = _after(r"(?<!\S)(\S{6,80}) (?:as|is|for) (?:the|my|our|your|its) (?:\w+ )?$")
_LINE_END = re.compile(r" *(?:$|\r?\n|#)")
_CODE_NAME = re.compile(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+|(?:[A-Z][a-z]+){2,}")
_PLAIN_WORDS = re.compile(r"""[^\s"'`=(){}<>|,;]+(?: [^\s"'`=(){}<>|,;]+)+""")
_RULER = re.compile(r"[ |]*:?-+:? *\|[ |:-]*\r?$")


def labelled(text: str, lower: str) -> Iterator[Span]:
    taken = range(0)
    has_label = False
    for label in find_labels(text, lower):
        has_label = True
        if label.start not in taken and (
            spans := _yaml_value(text, label) or _value_of(text, label)
        ):
            taken = range(spans[0][0], spans[-1][1])
            yield from spans
    if has_label and "-" in text and "|" in text:
        yield from _columns(text, lower)


def _value_of(text: str, label: Label) -> list[Span]:
    for at, bars in _candidates(text, label):
        if span := secret_at(text, at, bars[label.kind]):
            return [span]
    return []


def _yaml_value(text: str, label: Label) -> list[Span]:
    """Return a value of several words or lines, if any line of it looks like a secret."""
    lines = value_lines(text, label.start, label.end)
    values = [text[start:end] for start, end in lines]
    is_inline = len(lines) == 1 and "\n" not in text[label.end : lines[0][0]]
    # A heading in prose has a capital, and code ends its lines with marks.
    is_setting = not text[label.start : label.end].istitle()
    if is_inline and not (is_setting and _PLAIN_WORDS.fullmatch(values[0])):
        return []
    bars = _LITERAL if is_setting else _STATED
    looks = (look_of(value.strip("\"'")[:JUDGED]) for value in values)
    return lines if any(look >= bars[label.kind] for look in looks) else []


def _candidates(text: str, label: Label) -> Iterator[tuple[int, _Bars]]:
    """Yield each place where a label's value may start, with what it would have to look like."""
    name = text[label.start : label.end]
    if match := _ASSIGNED.match(text, label.end):
        yield match.end(), _bars_of_assignment(text, label, match)
    if text.endswith("<", 0, label.start) and (match := _ELEMENT.match(text, label.end)):
        yield match.end(), _LITERAL
    if (at := after_properties(text, label.end)) and re.search("[&!]", text[label.end : at]):
        yield at, _LITERAL
    for separator, bars in _SEPARATORS:
        if match := separator.match(text, label.end):
            yield match.end(), bars
    if match := _SPACE.match(text, label.end):
        is_quoted = text.startswith(("'", '"'), match.end())
        if name.startswith("-") or (name.isupper() and is_quoted):
            yield match.end(), _LITERAL
        else:
            yield match.end(), _STATED if is_quoted or "_" in name else _NEARBY
    if match := _VALUE_FIRST.search(text, max(0, label.start - 110), label.start):
        yield match.start(), _NEARBY


def _bars_of_assignment(text: str, label: Label, sign: re.Match[str]) -> _Bars:
    """Tell a setting, where any word is a value, from code and prose, where it is a name."""
    if not (found := value_at(text, sign.end())):
        return _STATED
    (start, end), is_quoted = found
    name = text[label.start : label.end]
    if name.isupper() and sign[0] == "=":
        # In the environment, even a plain word is the secret itself.
        return (Look.PHRASE, Look.PHRASE, *_LITERAL[2:])
    if is_quoted:
        if text[start - 1] == "`" and "=" in sign[0]:
            return _STATED
        return _LITERAL
    if _CODE_NAME.fullmatch(text, start, end) or text.startswith((",", ")"), end):
        return _STATED
    if sign[0] == "=":
        is_connection_string = name.lower() == "pwd" and ";" in text[label.start - 2 : label.start]
        if is_connection_string:
            return (Look.WORDS,) * len(Kind)
        return _LITERAL
    line = text[max(0, label.start - 40) : label.start].rpartition("\n")[2]
    is_alone = not line.strip(" \t-*") and _LINE_END.match(text, end)
    if is_alone and text[start:end].isascii():
        return _LITERAL
    return _STATED


def _columns(text: str, lower: str) -> Iterator[Span]:
    """Yield the cells of a Markdown table that stand under a label."""
    kinds: dict[int, Kind] = {}
    at = previous = 0
    for line in text.split("\n"):
        if "|" not in line:
            kinds = {}
        elif len(line) < 400 and _RULER.match(line):
            cells = zip(text[previous:at].split("|"), lower[previous:at].split("|"), strict=True)
            kinds = {n: label.kind for n, cell in enumerate(cells) for label in find_labels(*cell)}
        elif kinds:
            start = at
            for number, cell in enumerate(line.split("|")):
                if number in kinds and len(cell.split()) == 1:
                    indent = len(cell) - len(cell.lstrip(" *"))
                    if span := secret_at(text, start + indent, _STATED[kinds[number]]):
                        yield span
                start += len(cell) + 1
        previous, at = at, at + len(line) + 1
