"""A model's judgement and wording of the fixes that mining found, before they become lessons."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

import msgspec

from tiers.learning.extract import room_for_brief
from tiers.learning.halving import in_batches
from tiers.learning.meter import is_backing_off, metered
from tiers.learning.replies import read_reply, schema_of
from tiers.learning.thinkers.model import Request, model_thinker
from tiers.redaction.redact import safe_text
from tiers.reflexion.mine import Fix
from tiers.reflexion.one_offs import generalised
from tiers.reflexion.record import has_lesson
from tiers.state.messages import MOST_FAILURES
from tiers.system.templates import render
from tiers.text.width import count_tokens, shorten
from tiers.workspace import Workspace


class JudgedFix(msgspec.Struct):
    id: int
    useful: bool
    issue: str = ""
    cause: str = ""
    solution: str = ""


class JudgeReply(msgspec.Struct):
    lessons: list[JudgedFix] = []


SCHEMA = schema_of(JudgeReply)
_REPLY_TOKENS_EACH = 120
_MOST_IN_A_RUN = 200
_CODE = re.compile(r"`+([^`]+)`+")
# What reads as a command though it is not set as code: a flag, a path, an operator, a program.
_BARE_COMMAND = re.compile(
    r"(?<!\S)--?[a-zA-Z][\w-]*|\S*[/|$=&]\S*(?<![.,;:)])"
    r"|\b(?:sudo|rm|curl|wget|chmod|ssh|eval|sh|bash|npx?m?|pip3?|brew|apt|git|docker) [\w-]+"
    r"|(?:(?<=\b[Rr]un )|(?<=\b[Ee]xecute ))(?!(?:it|the|them|a|from|with|in|again)\b)[\w-]+"
)


def judge_lessons(workspace: Workspace, is_urgent: bool) -> None:
    """Have the model judge the fixes that wait. One it does not reach keeps the rules' verdict."""
    state, settings = workspace.state, workspace.settings
    if not is_urgent and is_backing_off(state):
        return
    fixes = _waiting(workspace)
    is_due = len(fixes) >= settings.batch_turns or any(fix.is_lesson for fix in fixes)
    if not is_urgent and not is_due:
        return
    batches = in_batches(fixes, partial(_prepare, workspace), lambda fix: [_unanswered(fix)])
    # Half of a day's calls are left for the conversation.
    while state.calls.totals(1).calls < settings.daily_calls / 2:
        if (judged := next(batches, None)) is None:
            return
        with state.transaction():
            for fix in judged:
                state.fixes.update(fix.call, asdict(fix), fix.is_lesson)
                if not fix.is_lesson and (fix.is_judged or fix.failures >= MOST_FAILURES):
                    state.fixes.mark_learned(fix.call)


def _waiting(workspace: Workspace) -> list[Fix]:
    """Return the fixes to judge. One whose error has a lesson can only reinforce that."""
    fixes = []
    for stored in workspace.state.fixes.undecided(_MOST_IN_A_RUN):
        fix = Fix.stored(stored.data)
        if not fix.is_judged and not has_lesson(workspace, fix):
            fixes.append(fix)
        elif not fix.is_lesson:
            workspace.state.fixes.mark_learned(fix.call)
    return sorted(fixes, key=lambda fix: fix.failures)


def _prepare(workspace: Workspace, fixes: list[Fix]) -> tuple[int, Callable[[], list[Fix]]]:
    instructions = render("prompts/lessons.md")
    room = room_for_brief(workspace, instructions, SCHEMA) - 20
    most = max(1, workspace.settings.window_tokens // 4 // _REPLY_TOKENS_EACH)
    entries: list[str] = []
    for number, fix in enumerate(fixes[:most], 1):
        entry = f"[{number}]\n{_field('Error', fix.error)}\n{_account(fix)}"
        room -= count_tokens(entry)
        if entries and room < 0:
            break
        entries.append(entry)
    request = Request(instructions, "\n\n".join(["## Fixes to judge", *entries]), SCHEMA)
    return len(entries), partial(_ask, workspace, request, fixes[: len(entries)])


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


def _ask(workspace: Workspace, request: Request, fixes: list[Fix]) -> list[Fix]:
    settings = workspace.settings
    with metered(workspace) as usage:
        reply = read_reply(model_thinker(settings.thinker)(settings, request, usage), JudgeReply)
    entries = {entry.id: entry for entry in reply.lessons}
    return [_judged(fix, entries.get(number)) for number, fix in enumerate(fixes, 1)]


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
