"""Whether a transcript's claim that the tests pass is backed by a run after the last edit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import takewhile

from tiers.hosts.attempts import Attempt, attempt_ended_by
from tiers.hosts.events import EDIT_TOOLS, SHELL, Call, Message
from tiers.hosts.reader import whole_transcript
from tiers.redaction.redact import safe_text
from tiers.system.files import PROSE, is_within
from tiers.text.clean import clean
from tiers.text.markdown import split_sentences
from tiers.text.programs import KEEP_THE_END, all_commands, looks, main_commands, only_looks
from tiers.text.shell_line import Command
from tiers.text.summaries import reports_a_pass
from tiers.text.width import shorten

_CLAIM = re.compile(
    r"(?i)\b(?:tests?|specs?|suite)\b[^.\n]{0,30}\b(?:pass(?:es|ed|ing)?|green)\b"
    r"|\b\d+ (?:tests? )?pass(?:ed|ing)\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:not|no|if|until|once|should|would|whether|make sure|ensure|verify|check|let me"
    r"|to see|fail\w*)\b|n't|\?"
)
_OWNS_UP = re.compile(
    r"(?i)(?<!no )(?<!0 )(?<!zero )\b(?:failures?|fails?|failing|errors?)\b[^\n]{0,120}"
    r"\b(?:pre-?existing|unrelated|expected)"
    r"|\b(?:pre-?existing|unrelated|remaining|only)\b[^.\n]{0,60}\b(?:fail|error)"
)
_TEST_RUN = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|tox|nox|phpunit|ctest|tiers validate|node --test"
    r"|(?:go|cargo|make|mvnw?|gradlew?|dotnet|npm|pnpm|yarn|bun|mise|deno|swift|just|turbo|playwright"
    r"|xcodebuild|manage\.py)\b.*\b(?:test|check|verify))\b"
)
_EDIT, _GREEN, _RED, _CUT, _CLAIMED = "edit", "green", "red", "cut", "claimed"
_DELEGATED, _NO_RUN = "delegated", "no test was run"


@dataclass(frozen=True)
class PassClaim:
    """A claim that the tests pass. `doubt` is why the transcript does not back it, if so."""

    text: str
    line: int
    doubt: str


def last_claim(transcripts: list[str], root: str) -> PassClaim | None:
    """Return the agent's last claim that the tests pass, judged as things stood when it was made.

    One that later edits have overtaken says nothing of the code as it is, and is not returned. The
    first transcript is the session's; the rest are of subagents, who also edit and test.
    """
    happenings: list[tuple[str, str]] = []
    text, line = "", 0
    for path in transcripts:
        calls: dict[str, Call] = {}
        for event in whole_transcript(path):
            if attempt := attempt_ended_by(event, calls):
                if what := _happening(attempt, root):
                    happenings.append((event.origin.at, what))
            elif type(event) is Message and event.role == "assistant" and path == transcripts[0]:
                for sentence in filter(_claims_a_pass, split_sentences(event.text)):
                    # A reply that owns up to failures claims no more than a part.
                    text = "" if _OWNS_UP.search(event.text) else sentence
                    line = event.origin.line
                    happenings.append((event.origin.at, _CLAIMED))
    if len(transcripts) > 1:
        happenings.sort(key=lambda happening: happening[0])
    order = [what for _, what in happenings]
    at = max((n for n, what in enumerate(order) if what == _CLAIMED), default=0)
    # A subagent whose transcript is not there may have run them.
    is_unknown = len(transcripts) == 1 and _DELEGATED in order
    before, ever = (
        [w for w in own if w not in (_CLAIMED, _DELEGATED)] for own in (order[:at], order)
    )
    # A run that came after the claim may still bear it out.
    doubt = _doubt(before) and _doubt(ever)
    if not text or _EDIT in order[at:] or (is_unknown and doubt == _NO_RUN):
        return None
    return PassClaim(shorten(safe_text(text), 160), line, doubt)


def _claims_a_pass(sentence: str) -> bool:
    return bool(_CLAIM.search(sentence)) and not _HEDGE.search(sentence)


def _happening(attempt: Attempt, root: str) -> str:
    call, output = attempt.call, clean(attempt.result.output)
    if call.tool in EDIT_TOOLS and not attempt.failed:
        return _EDIT if any(_is_code(path, root) for path in call.subject.split(", ")) else ""
    if call.tool != SHELL:
        return _DELEGATED if call.tool in ("Task", "Agent") else ""
    if not runs_tests(call.subject):
        # A script, or a commit's hook, shows by its output that it ran them.
        is_run = reports_a_pass(output) and not only_looks(call.subject)
        return _GREEN if is_run and not attempt.failed else ""
    commands = all_commands(call.subject)
    after = commands[max(n for n, command in enumerate(commands) if _runs_tests(command)) + 1 :]
    filters = list(takewhile(lambda command: command.follows == "|", after))
    if any(command.program not in KEEP_THE_END for command in filters):
        return _CUT
    # What failed may be a later command on the line.
    is_others = len(after) > len(filters) and reports_a_pass(output)
    return _RED if attempt.failed and not is_others else _GREEN


def _is_code(path: str, root: str) -> bool:
    """Whether tests could see an edit. An agent also keeps notes, status files and scratch."""
    names = re.split(r"[/\\]", re.sub(r".*worktrees[/\\]", "", path.removeprefix(root)))
    is_scratch = path.startswith(("/tmp/", "/private/tmp/")) and not is_within(path, root)
    is_hidden = any(re.match(r"\.\w", name) for name in names)
    return not (path.endswith(PROSE) or is_scratch or is_hidden)


def runs_tests(line: str) -> bool:
    # Most lines plainly lack the words, and need not be parsed.
    return bool(_TEST_RUN.search(line)) and any(map(_runs_tests, main_commands(line)))


def _runs_tests(command: Command) -> bool:
    # An argument with a space is prose, such as a commit's message.
    words = [command.program, *(word for word in command.arguments if " " not in word)]
    is_a_look = looks(command) and command.program != "tiers"
    return not is_a_look and bool(_TEST_RUN.search(" ".join(words)))


def _doubt(happenings: list[str]) -> str:
    edits = [n for n, what in enumerate(happenings) if what == _EDIT]
    since = happenings[edits[-1] + 1 :] if edits else happenings
    proofs = [what for what in since if what != _CUT]
    if proofs[-1:] == [_GREEN]:
        return ""
    if since:
        is_cut = since[-1] == _CUT
        return "a filter cut the last test run's output" if is_cut else "the last test run failed"
    return "code was edited after the last test run" if set(happenings) - {_EDIT} else _NO_RUN
