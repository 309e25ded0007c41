"""Whether a transcript's claim that the tests pass is backed by a run after the last edit."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tiers.hosts.attempts import Attempt, attempt_ended_by
from tiers.hosts.events import EDIT_TOOLS, SHELL, Call, Message
from tiers.hosts.reader import whole_transcript
from tiers.redaction.redact import safe_text
from tiers.text.markdown import split_sentences
from tiers.text.programs import looks, main_commands
from tiers.text.shell_line import Command
from tiers.text.width import shorten

_CLAIM = re.compile(
    r"(?i)\b(?:tests?|specs?|suite)\b[^.\n]{0,30}\b(?:pass(?:es|ed|ing)?|green)\b"
    r"|\b\d+ (?:tests? )?pass(?:ed|ing)\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:not|no|if|until|once|should|would|whether|make sure|ensure|verify|check|let me"
    r"|to see|fail\w*)\b|n't|\?"
)
_TEST_RUN = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|tox|nox|phpunit|ctest|tiers validate"
    r"|(?:go|cargo|make|mvn|gradlew?|dotnet|npm|pnpm|yarn|bun|mise|deno|swift|just)\b.*\b(?:test|check))\b"
)
_PROSE_FILES = (".md", ".txt", ".rst")


@dataclass(frozen=True)
class PassClaim:
    """A claim that the tests pass. `doubt` is why the transcript does not back it, if so."""

    text: str
    line: int
    doubt: str


def last_claim(transcripts: list[str]) -> PassClaim | None:
    """Return the agent's last claim that the tests pass.

    The first transcript is the session's; the rest are of subagents, who also edit and test.
    """
    claim: tuple[str, int] | None = None
    happenings: list[tuple[str, str]] = []
    for path in transcripts:
        calls: dict[str, Call] = {}
        for event in whole_transcript(path):
            if attempt := attempt_ended_by(event, calls):
                if what := _happening(attempt):
                    happenings.append((event.origin.at, what))
            elif type(event) is Message and event.role == "assistant" and path == transcripts[0]:
                for sentence in filter(_claims_a_pass, split_sentences(event.text)):
                    claim = (shorten(safe_text(sentence), 160), event.origin.line)
    if len(transcripts) > 1:
        happenings.sort(key=lambda happening: happening[0])
    if not claim:
        return None
    text, line = claim
    return PassClaim(text=text, line=line, doubt=_doubt([what for _, what in happenings]))


def _claims_a_pass(sentence: str) -> bool:
    return bool(_CLAIM.search(sentence)) and not _HEDGE.search(sentence)


def _happening(attempt: Attempt) -> str:
    call = attempt.call
    if call.tool in EDIT_TOOLS and not attempt.failed and not call.subject.endswith(_PROSE_FILES):
        return "edit"
    if call.tool == SHELL and runs_tests(call.subject):
        return "red" if attempt.failed else "green"
    return ""


def runs_tests(line: str) -> bool:
    # Most lines plainly lack the words, and need not be parsed.
    return bool(_TEST_RUN.search(line)) and any(map(_runs_tests, main_commands(line)))


def _runs_tests(command: Command) -> bool:
    # An argument with a space is prose, such as a commit's message.
    words = [command.program, *(word for word in command.arguments if " " not in word)]
    is_a_look = looks(command) and command.program != "tiers"
    return not is_a_look and bool(_TEST_RUN.search(" ".join(words)))


def _doubt(happenings: list[str]) -> str:
    runs = [what for what in happenings if what != "edit"]
    if not runs:
        return "no test was run"
    if runs[-1] == "red":
        return "the last test run failed"
    if happenings[-1] == "edit":
        return "code was edited after the last test run"
    return ""
