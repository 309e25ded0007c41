"""The sentences that a person wrote, without what they pasted around them.

A paste is told by its form alone. Prose with no mark around it passes for the person's own.
"""

from __future__ import annotations

import re
from bisect import bisect
from itertools import accumulate, islice, pairwise

from tiers.language.rule_patterns import is_addressed
from tiers.language.wording import comparable, find_words
from tiers.text.commands import without_command
from tiers.text.markdown import CODE_BLOCK, split_sentences
from tiers.text.width import shorten

# What stands in for a paste whose start and end are both marked.
_PASTE = "…"
_MARKED_PASTE = re.compile(
    r'```.*?(?:```|\Z)|""".*?(?:"""|\Z)|<([a-z][\w-]*)\b[^>\n]*>.*?</\1>|["“][^"“”]{80,}["”]'
    r"|\[Pasted [^]\n]*\]",
    re.S,
)
# npm, too, starts lines with ">", but names a package's version in the first.
_QUOTED_LINE = re.compile(r" {0,3}>(?!>| \S+@\d)")
_HEADING = re.compile(r"\s*(?:# .*[^.!。]$|\*\*[^*]+(?::\*\*|\*\*:|[^.!]\*\*$))")
_TYPOGRAPHY = re.compile(r"(?m)\[Image[^]\n]*\] *|^# ?(?=\D)|^(?:@\S+\s+)+(?=[A-Z])")
_EMPHASIS = re.compile(r"(?<![\w`/*])(\*{1,3})(?=\w)([^*\n]+)(?<![\s/])\1(?![\w`/*])")
_LISTED_RULE = re.compile(
    r"(?im)^([^\n:]{0,40}\b(?:always|never|remember|from now on)\b[^\n:]{0,60}:) *\n+"
    r"((?: *(?:[-*•]|\d+[.)]) [^\n]{1,100}(?:\n|$)){1,10})"
)
_MACHINE_LINE = re.compile(
    r"""\s*(?:[>$❯⏺⎿│┃|{}<]|\#[#!]|@@|@\w+(?:$|[.\w]*\()|\+\+|--|\[(?!Image)[\w+ :./-]+\]
    |\d+\s*[|+│→]|[+-]\s{2,}|at\ \S+\ \(
    |File\ "|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d|[✅❌⚠✓✔✗×🐳]|Traceback
    |npm\ (?:ERR|WARN|warn|error)
    |(?i:error|warning|fatal|hint|remote|info|debug|warn|help)(?:\[\w+\])?:
    |[A-Z]{4,}\s+\S+[:/.]\w|[\w./-]+:\d+[:\s]
    |\w+(?:Error|Exception|Warning)\b:)|.*[{};]\s*$|\s{4,}[^\s*-]""",
    re.X,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|#?\d{1,2}[.)]|#\d+)\s+")
_RUNS_ON = re.compile(r"(?i)(?:[:：]|\b(?:not|never|don.?t))$")
_REFUSAL = re.compile(r"(?i)(?:\w+,? ){0,2}(?:no|not|nope|never)\W*")
_LONGEST_LINE = 1500
_MOST_SENTENCES = 40


def own_lines(text: str) -> list[str]:
    """The lines that a person typed, as they typed them.

    A marked paste is left out. From the start of an unmarked one, only a closing remark is kept.
    """
    opening, closing = _around_paste(text)
    return opening + closing


def sentences_around(text: str, quote: str) -> str:
    """Return the whole sentences of a person's own that hold a quote, or nothing.

    What ends in a colon, or breaks off at the end of a line, goes with the lines after it. A
    question that the person answers with a "no" is given as a ban.
    """
    sentences, leads, lead = list[str](), list[str](), ""
    for line in filter(str.strip, own_lines(text)):
        parts = split_sentences(line)
        sentences += parts
        # A list's items all go with the line above the list.
        leads += [lead if not n or _BULLET.match(line) else "" for n in range(len(parts))]
        if not _BULLET.match(line):
            lead = parts[-1] if _RUNS_ON.search(parts[-1]) else ""
    for number, (asked, answer) in enumerate(pairwise(sentences)):
        if asked.endswith("?") and _REFUSAL.fullmatch(answer):
            leads[number] = "Never:"
    plain = [comparable(sentence) for sentence in sentences]
    # Splitting drops an ellipsis, so the quote must be split too.
    found = find_words(" ".join(plain), comparable(" ".join(split_sentences(quote))).rstrip("."))
    if not found or not found[0]:
        return ""
    ends = list(accumulate(len(sentence) + 1 for sentence in plain))
    quoted = range(bisect(ends, found.start()), bisect(ends, found.end() - 1) + 1)
    return "\n".join(f"{leads[n]} {_BULLET.sub('', sentences[n])}".strip() for n in quoted)


def own_sentences(text: str) -> list[str]:
    """A person's sentences, without a command's name, list markers or typography."""
    lines = (_BULLET.sub("", line).removeprefix(_PASTE) for line in _plain_lines(text))
    found = (sentence for line in lines for sentence in split_sentences(line))
    return list(islice((sentence for sentence in found if len(sentence) > 1), _MOST_SENTENCES))


def list_items(text: str) -> list[str]:
    """The items of the lists that a person typed."""
    return [_BULLET.sub("", line) for line in _plain_lines(text) if _BULLET.match(line)]


def _plain_lines(text: str) -> list[str]:
    opening, closing = _around_paste(without_command(text))
    # With no model to judge, the end of a document must not pass for a remark after it.
    if closing and not is_addressed(closing[0]):
        closing = []
    own = "\n".join(opening + closing)
    own = _TYPOGRAPHY.sub("", _EMPHASIS.sub(r"\2", own)).replace("’", "'")
    # A paste ends the sentence that introduces it.
    own = re.sub(rf":\s*{_PASTE}", f": {_PASTE}\n", own)
    if ":\n" in own:
        own = _LISTED_RULE.sub(_on_one_line, own)
    return own.split("\n")


def _around_paste(text: str) -> tuple[list[str], list[str]]:
    """Return the lines before an unmarked paste, and those of a remark after it."""
    lines = _without_marked_pastes(text)
    for number in range(len(lines)):
        if _starts_paste(lines, number):
            return lines[:number], _closing_remark(lines[number + 1 :])
    return lines, []


def _without_marked_pastes(text: str) -> list[str]:
    if "```" in text or "~~~" in text:
        text = CODE_BLOCK.sub(_PASTE, text)
    if len(text) > 8000:
        # The cut reads as the start of an unmarked paste.
        text = f"{text[:6000]}\n$\n{text[-2000:]}"
    lines = _MARKED_PASTE.sub(_PASTE, text).strip("\n").split("\n")
    unquoted = [_PASTE if _QUOTED_LINE.match(line) else line for line in lines]
    # Beside other output, ">" is a terminal's prompt and marks no end.
    if unquoted != lines and any(map(_MACHINE_LINE.match, unquoted)):
        return lines
    return unquoted


def _starts_paste(lines: list[str], number: int) -> bool:
    line = lines[number]
    if len(line) > _LONGEST_LINE or _MACHINE_LINE.match(line):
        return True
    # Prose that is set off below a colon. A list there is the person's own.
    if number > 1 and line and not lines[number - 1] and lines[number - 2].rstrip().endswith(":"):
        is_marked = _BULLET.match(line) or line.startswith(_PASTE)
        if not is_marked and not is_addressed(lines[number - 2]):
            return True
    # People open a message with "#" or bold; headings and comments come with a document.
    return len(lines) > 1 and bool(_HEADING.match(line) or (number and line.startswith("# ")))


def _on_one_line(listed: re.Match[str]) -> str:
    items = (_BULLET.sub("", item).strip(" .") for item in listed[2].strip().split("\n"))
    return f"{listed[1]} {'; '.join(items)}.\n"


def _closing_remark(lines: list[str]) -> list[str]:
    """Return the last paragraph, if it is short and plain prose."""
    text = "\n".join(lines)
    _, gap, last = text.rstrip().rpartition("\n\n")
    if not gap and not text.startswith("\n"):
        return []
    machine = any(_MACHINE_LINE.match(line) or _HEADING.match(line) for line in last.split("\n"))
    if machine or len(last) >= 300:
        return []
    return last.strip().split("\n")


def gist(text: str, width: int = 160) -> str:
    """Return the start of what a person wrote, on one line."""
    return shorten(" ".join(own_sentences(text[:2000])), width)
