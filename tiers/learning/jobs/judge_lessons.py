"""A model's judgement and wording of the fixes that mining found, before they become lessons."""

from __future__ import annotations

import re
from dataclasses import asdict, replace
from functools import partial

import msgspec

from tiers.learning.loop import Batch, Effect, Job
from tiers.redaction.redact import safe_text
from tiers.reflexion.mine import Fix
from tiers.reflexion.one_offs import generalised
from tiers.reflexion.record import has_lesson
from tiers.revision import Revision
from tiers.state.messages import MOST_FAILURES
from tiers.text.width import count_tokens, shorten


class JudgedFix(msgspec.Struct):
    id: int
    useful: bool
    issue: str = ""
    cause: str = ""
    solution: str = ""


class JudgeReply(msgspec.Struct):
    lessons: list[JudgedFix] = []


_MOST_IN_A_RUN = 200
_HEADING_TOKENS = 20
_CODE = re.compile(r"`+([^`]+)`+")
# What reads as a command though it is not set as code: a flag, a path, an operator, a program.
_BARE_COMMAND = re.compile(
    r"(?<!\S)--?[a-zA-Z][\w-]*|\S*[/|$=&]\S*(?<![.,;:)])"
    r"|\b(?:sudo|rm|curl|wget|chmod|ssh|eval|sh|bash|npx?m?|pip3?|brew|apt|git|docker) [\w-]+"
    r"|(?:(?<=\b[Rr]un )|(?<=\b[Ee]xecute ))(?!(?:it|the|them|a|from|with|in|again)\b)[\w-]+"
)


class JudgeLessons(Job[Fix, JudgeReply]):
    """The job of judging fixes. One that the model does not reach keeps the rules' verdict."""

    items_name = "fixes"
    instructions = "prompts/lessons.md"
    reply_type = JudgeReply
    reply_tokens_each = 120

    def waiting(self) -> list[Fix]:
        """Return the fixes to judge. One whose error has a lesson can only reinforce that."""
        state, fixes = self.workspace.state, []
        for stored in state.fixes.undecided(_MOST_IN_A_RUN):
            fix = Fix.stored(stored.data)
            if not fix.is_judged and not has_lesson(self.workspace, fix):
                fixes.append(fix)
            elif not fix.is_lesson:
                state.fixes.mark_learned(fix.call)
        return sorted(fixes, key=lambda fix: fix.failures)

    def is_due(self, fixes: list[Fix]) -> bool:
        is_enough = len(fixes) >= self.workspace.settings.batch_turns
        return is_enough or any(fix.is_lesson for fix in fixes)

    def batch(self, fixes: list[Fix], room: int) -> Batch[JudgeReply]:
        entries: list[str] = []
        for number, fix in enumerate(fixes, 1):
            entry = f"[{number}]\n{_field('Error', fix.error)}\n{_account(fix)}"
            room -= count_tokens(entry)
            if entries and room < _HEADING_TOKENS:
                break
            entries.append(entry)
        brief = "\n\n".join(["## Fixes to judge", *entries])
        return Batch(brief, len(entries), partial(_effect_of, fixes[: len(entries)]))

    def set_aside(self, fix: Fix, revision: Revision) -> None:
        _save([_unanswered(fix)], revision)


def _effect_of(fixes: list[Fix], reply: JudgeReply) -> Effect:
    entries = {entry.id: entry for entry in reply.lessons}
    judged = [_judged(fix, entries.get(number)) for number, fix in enumerate(fixes, 1)]
    return partial(_save, judged)


def _save(fixes: list[Fix], revision: Revision) -> None:
    for fix in fixes:
        revision.state.fixes.update(fix.call, asdict(fix), fix.is_lesson)
        if not fix.is_lesson and (fix.is_judged or fix.failures >= MOST_FAILURES):
            revision.state.fixes.mark_learned(fix.call)


def _account(fix: Fix) -> str:
    """Return what was done about an error, which is all that a solution may draw on."""
    fields = [("Failed", fix.command)]
    fields += [("Then ran", command) for command in fix.commands[-4:]]
    fields += [("Edited", f"{path}: {change}") for path, change in list(fix.edits.items())[:3]]
    fields += [("User said", fix.advice), ("Agent said", fix.cause), ("Passed", fix.passed)]
    fields.append(("Draft", fix.solution))
    return "\n".join(_field(name, shorten(text, 300)) for name, text in fields if text)


def _field(name: str, text: str) -> str:
    # Indented, so that output cannot pose as another entry.
    return f"{name}: {safe_text(text)[:800]}".replace("\n", "\n    ")


def _judged(fix: Fix, entry: JudgedFix | None) -> Fix:
    if not entry:
        return _unanswered(fix)
    judged = replace(fix, is_judged=True, is_lesson=entry.useful)
    issue, cause, solution = (
        shorten(safe_text(text), 400) for text in (entry.issue, entry.cause, entry.solution)
    )
    account = _account(fix)
    if not entry.useful or not solution or _adds_command(solution, account):
        return judged
    judged.solution = generalised(solution)
    if not _adds_command(f"{issue}\n{cause}", f"{account}\n{fix.error}"):
        judged.issue, judged.cause = shorten(issue, 160), cause or fix.cause
    return judged


def _adds_command(text: str, shown: str) -> bool:
    known = " ".join(f"{shown} {generalised(shown)}".split())
    commands = _CODE.findall(text) + _BARE_COMMAND.findall(_CODE.sub("`", text))
    return any(" ".join(command.split()) not in known for command in commands)


def _unanswered(fix: Fix) -> Fix:
    return replace(fix, failures=fix.failures + 1)
