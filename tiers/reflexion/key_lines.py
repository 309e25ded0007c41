"""The lines of an error that say what went wrong."""

from __future__ import annotations

import re

from tiers.text.symptoms import CAUSE, LABEL, has_phrase

_MOST_CHARS = 40_000
_LONGEST_LINE = 400
_KEY_LINES = 4

_ANSI = re.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)")
# What CI, test runners and task runners put before a line.
_PREFIX = re.compile(
    r"\s*(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]?\s+"
    r"|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: |std(?:err|out): |##(?=\[)"
    r"|\[[\w :./#@-]{1,30}\]:?(?:\s|$)|#\d* (?:\d+\.\d+ )?|E\s+|npm (?:ERR!|error) "
    r"|[\w.-]+-\d+ +\| |@?[\w/-]+[ :](?:test|build|lint|typecheck|dev): ?|remote: )*\s*"
)
# Stack frames, echoed source, advice, passing tests, and the verdicts of what wrapped the error.
_NOISE = re.compile(
    r'at |File "|Traceback|\d* *\||[-+>$^~=_*]|\.{3}'
    r"|(?:hint|help|note|warning|warn|info|debug|usage)\b|raise |throw |exit (?:code|status)"
    r"|g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving|Entering)|(?:failed|error|passed) \S+(?:::|\.py\b)"
    r"|found \d+ |\d+ (?:errors?|failed|passed|problems?)|not ok|ok \d|fail\b|[✓✔√]|\(pass\)"
    r"|\S+ (?:warning|note|passed)\b|\S+: \w+Warning|\S+:\d+: (?:in |\w+$)|collect2:|node\.js v"
    r"|command failed|lifecycle|(?:error:? )?(?:could not compile|aborting due|process completed"
    r"|task failed|exited with|script \S+ exited)|!!|error: usage|emitted 'error'|collected \d"
    r"|interrupted:|execution of |\S+ error is not recoverable|subprocess\.|aborting$"
    r"|for more information|compilation (?:terminated|failed|error)|build fail|a complete log"
    r"|begin failed|re-run |to see the|from \S+:\d+|stack ?(?:trace|traceback|backtrace):"
    r"|\[error\]process completed|\S+ exited with |(?:error: )?(?:job|step|build) failed\W*$"
    r"|try \S+ --(?:help|usage)",
    re.I,
)
# A logger's level and name, which it may put before every line of another program's output.
_LOGGER = re.compile(r"(?:ERROR|FATAL|CRITICAL) +[\w.-]+: +")
# The function that raised, and a class that trails: "a.rb:3:in `run': bad key (KeyError)".
_RAISED_IN = re.compile(r"(?<=\d):in [`'][^']*'(?=: )")
_TRAILING_CLASS = re.compile(r"(\S+:\d+): (.*) \((?:\w+::)*([A-Z]\w+)\)$")
# "program: message" and "file:3: message" are how tools complain, whatever their words.
_REPORTED = re.compile(r"(?:[a-z][\w.+-]*|\S+:\d+): +\S+ \S+ \S")
_PROGRESS = re.compile(r"\b(?:created|done|started|finished|written|loaded|ok)\W*$", re.I)
_CODE = re.compile(r"\b[A-Z]{1,3}\d{3,5}\b|\bE[A-Z]{4,}\b|\[[a-z]+(?:-[a-z]+)+\]$")
_DETAIL = re.compile(r"(?:symbol|reason|caused by|detail): ", re.I)
_QUOTING = re.compile(
    r"(?:[\w./-]+[:-])?\d+[:-](?!\d| )|[\w./-]+\.(?:md|txt|log|rst):|[\w./-]+:\d+:\s{2,}"
)


def plain(output: str) -> str:
    """Output without colours, and without the middle if it is very long."""
    if len(output) > _MOST_CHARS:
        output = f"{output[: _MOST_CHARS // 2]}\n{output[-_MOST_CHARS // 2 :]}"
    if "\x1b" in output:
        output = _ANSI.sub("", output)
    return output.replace("\r", "\n")


def content_lines(output: str) -> list[str]:
    """The distinct lines that a program wrote about the failure, without their wrapping."""
    lines: dict[str, None] = {}
    follows_frame = False
    for raw in plain(output).split("\n"):
        prefix = ""
        if found := _PREFIX.match(raw):
            prefix = found[0]
        line = _in_usual_order(raw[len(prefix) :].strip()[:_LONGEST_LINE])
        # Python echoes the source line under each frame.
        is_echoed_source = follows_frame and "  " in prefix
        if len(line) > 5 and not is_echoed_source and not _is_noise(line):
            lines[line] = None
        follows_frame = line.startswith('File "')
    return list(lines)


def _in_usual_order(line: str) -> str:
    """Return a line as `place: Class: message`, if it has those parts in another order."""
    line, count = _RAISED_IN.subn("", line)
    if count and (found := _TRAILING_CLASS.search(line)):
        return f"{line[: found.start()]}{found[1]}: {found[3]}: {found[2]}"
    return line


def _salience(line: str) -> int:
    words = line.lower()[:120].split()
    head = " ".join(word for word in words if "/" not in word and "::" not in word)
    has_cause = has_phrase(line, CAUSE)
    score = 0
    if has_phrase(head, LABEL):
        score += 2
    if has_cause:
        score += 2
    if score and ": " in line:
        score += 1
    if _CODE.search(line):
        score += 2
    # A line like "Error at build.txt:3:" only announces the next one.
    if score and line.endswith(":") and not has_cause:
        return 1
    if not score and _REPORTED.match(line) and not _PROGRESS.search(line):
        return 1
    return score


def error_scores(lines: list[str]) -> list[int]:
    """How much each line looks like the statement of an error."""
    scores = [_salience(line) for line in lines]
    for number, line in enumerate(lines[:-1]):
        if scores[number] == 1 and line.endswith(":"):
            scores[number + 1] += 2
    return scores


def key_lines(output: str) -> list[str]:
    """The few lines that identify an error, the most telling first."""
    lines = content_lines(output)
    # Python tells the error that ended it last; most other tools tell the root cause first.
    if "Traceback (most recent" in output:
        lines.reverse()
    scores = error_scores(lines)
    ranked = sorted(range(len(lines)), key=lambda number: -scores[number])
    chosen = [number for number in ranked[:_KEY_LINES] if scores[number]]
    if not chosen:
        return lines[-1:]
    # Some compilers name the subject on a line of its own: "symbol: class Foo".
    detail = [line for line in lines[chosen[0] + 1 : chosen[0] + 4] if _DETAIL.match(line)]
    return list(dict.fromkeys([lines[number] for number in chosen] + detail))


def key_line(output: str) -> str:
    """The most telling line, or nothing."""
    return next(iter(key_lines(output)), "")


def _is_noise(line: str) -> bool:
    if logger := _LOGGER.match(line):
        line = line[logger.end() :]
    return bool(_NOISE.match(line) or _QUOTING.match(line))
