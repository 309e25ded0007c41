"""The errors that a user pasted into a prompt. On the hook path; no `re`."""

from __future__ import annotations

from tiers.text.symptoms import ABSENCE, CAUSE, ENVIRONMENT, LABEL, has_phrase, shows_failure

_MOST_CHARS = 20_000
_LONGEST_LINE = 600
_ANY_SIGNAL = ABSENCE | CAUSE | ENVIRONMENT | LABEL
_LABELS = ("error", "exception", "fatal", "panic", "err!")
_MOST_ERRORS = 10
_SPEAKERS = frozenset({"i", "i'm", "my", "we", "our"})
_PROGRAM_MARKS = frozenset("./_-[]()0123456789")


def pasted_output(prompt: str) -> str:
    """Return the parts of a prompt that may be a program's error; nothing if it is only talk."""
    if len(prompt) > _MOST_CHARS:
        prompt = f"{prompt[: _MOST_CHARS // 2]}\n{prompt[-_MOST_CHARS // 2 :]}"
    found = []
    for number, part in enumerate(prompt.split("```")):
        is_fenced = number % 2 == 1
        if is_fenced and has_phrase(part, CAUSE | LABEL):
            found.append(part)
        else:
            found += _unfenced(part)
    return "\n".join(found)


def _unfenced(text: str) -> list[str]:
    lines = [line.removeprefix("> ")[:_LONGEST_LINE] for line in text.split("\n")]
    errors = [line for line in lines if _is_error(line)]
    quoted = [part for line in lines for part in line.split("`")[1::2] if _is_error(part)]
    if not errors:
        return quoted
    # The lines around an error may name its subject, so they are kept unless someone is speaking.
    kept = [line for line in lines if not _is_talk(line)]
    readings = [part for line in errors[:_MOST_ERRORS] for part in _without_talk(line)]
    return kept + quoted + readings


def _is_talk(line: str) -> bool:
    return line.endswith("?") or not _SPEAKERS.isdisjoint(line.lower().split())


def _is_error(line: str) -> bool:
    """Whether a line has the form `reporter: complaint`, which talk about an error seldom has."""
    # People, too, say that something failed.
    if line.startswith("[ERROR]") or shows_failure(line.replace(" failed", "")):
        return True
    head, colon, rest = line.partition(": ")
    if not colon:
        return False
    reporters = [part.rpartition(" ")[2] for part in line.split(": ")[:-1]]
    if any(word.lower().endswith(_LABELS) for word in reporters):
        return True
    if reporters[0].rpartition(":")[2].isdigit() and reporters[0].count(":"):
        return True
    is_reported = (
        (" " not in head.strip() and head.islower())
        or head.lower().startswith(_LABELS)
        or len(reporters) > 1
        or not _PROGRAM_MARKS.isdisjoint(reporters[0])
    )
    if is_reported:
        return has_phrase(rest, _ANY_SIGNAL)
    return has_phrase(rest[:60], ENVIRONMENT)


def _without_talk(line: str) -> list[str]:
    """Return the ways to read an error out of a sentence: `I get KeyError: 'a' again, why?`."""
    head, _, rest = line.partition(": ")
    reporter = head.rpartition(" ")[2].lstrip("\"'`(")
    error = f"{reporter}: {rest}"
    readings = [error, rest]
    for ending in ("not found", "' ", '" ', ". ", ", ", " - ", " — "):
        before, found, _ = error.rpartition(ending)
        if found and ": " in before:
            readings.append(before + ending.rstrip(" .,-—"))
    return readings
