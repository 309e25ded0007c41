"""`remember --quote` and `forget --quote`: an agent acting on the user's own words.

It is here, and not beside plain `remember` in `semantic/`, since it is judged as a thinker is.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from tiers.guards.replay import unseen_need
from tiers.language.wording import comparable
from tiers.learning.apply import apply_operation
from tiers.learning.trust import LONGEST_DECISION, LONGEST_TEXT, NOT_SAID, judge, source_in
from tiers.notes.guard import Guard
from tiers.notes.note import Note
from tiers.redaction.redact import safe_text
from tiers.reflexion.mine import Miner
from tiers.revision import revising
from tiers.semantic import notices
from tiers.semantic.operation import Operation, decision_fields
from tiers.semantic.remember import commanded
from tiers.semantic.update import Applied, Updater
from tiers.session.ingest import ingest
from tiers.session.locate import current_transcript
from tiers.state.annotations import Annotation
from tiers.state.messages import Turn
from tiers.system.errors import TiersError
from tiers.text.width import shorten
from tiers.workspace import Workspace

_RECENT_TURNS = 30


def remember_quoted(
    workspace: Workspace,
    text: str,
    quote: str,
    paths: tuple[str, ...] = (),
    guard: Guard | None = None,
    symbols: tuple[str, ...] = (),
) -> Applied | None:
    """Save knowledge if the quote is the user's and bears the text out, and else a candidate.

    Returns None if the user has removed or superseded the statement.
    """
    if len(text) > (longest := LONGEST_DECISION if symbols else LONGEST_TEXT):
        raise TiersError(f"With --quote, the text may have {longest} characters; shorten it.")
    # This also reads the session, in which the step may just have passed for the first time.
    turn = _turn_with(workspace, quote)
    if guard and (need := unseen_need(workspace.state, guard)):
        raise TiersError(
            f"Nothing was saved: `{need}` has never passed here. Run it, or mend --needs."
        )
    fields = decision_fields(symbols, workspace.project.branch()) if symbols else {}
    operation = commanded(" ".join(text.split()), "local", fields, Guard())
    annotation = Annotation(paths=paths, guard=guard or Guard())
    operation = replace(operation, author="agent", annotation=annotation)
    if turn:
        operation = replace(operation, sources=(source_in(turn, safe_text(quote)),))
    with revising(workspace, "agent") as revision:
        outcome = apply_operation(Updater(revision), operation)
        declined = (step for step in revision.change.steps if step.verb == notices.DECLINED)
        revision.notices += [f"Left as it was: {step.text}." for step in declined]
        if outcome and outcome.op in ("ADD", "UPDATE") and outcome.note.status == "active":
            note = outcome.note
            learned = f"Learned “{shorten(note.text, 120)}”"
            if note.guard:
                learned += f", with a guard on {note.guard}"
            revision.for_user.append(f"{learned} (undo: tiers forget {note.id})")
    return outcome


def forget_quoted(workspace: Workspace, prefix: str, quote: str) -> tuple[Note, Applied]:
    """Retract a note that the user took back. One that is not Tiers' own is only overridden."""
    note, turn = workspace.find(prefix), _turn_with(workspace, quote)
    if not note.is_fact:
        raise TiersError(f"{note.id} is not knowledge, so only the user can forget it.")
    unsaid = TiersError(f"Nothing was forgotten: {NOT_SAID}; quote them exactly.")
    if not turn:
        raise unsaid
    source = source_in(turn, safe_text(quote))
    operation = Operation(source.quote, "agent", (source,), op="DELETE", target=note.id)
    with revising(workspace, "agent") as revision:
        operation = judge(revision.state, operation, note)
        if operation.held == NOT_SAID:
            raise unsaid
        outcome = Updater(revision).apply(operation)
        if not outcome:
            raise TiersError(f"{note.id} was taken back already, or has been said again since.")
        if outcome.op == "DELETE":
            taken = outcome.note.was[0] if outcome.overrides else note.text
            undo = f"tiers undo {revision.change.id}"
            revision.for_user.append(f"Retired “{shorten(taken, 120)}” (undo: {undo})")
    if outcome.op != "DELETE":
        raise TiersError(f"The user must confirm this. {notices.held_back(outcome.note)}")
    return note, outcome


def _turn_with(workspace: Workspace, quote: str) -> Turn | None:
    """The latest message of the user's, in this session, that holds a quote."""
    wanted = comparable(safe_text(quote))
    with suppress(TiersError):
        transcript = current_transcript(workspace.project)
        # Reading twice is harmless, so there is no need to wait for the worker.
        ingest(workspace, [transcript], Miner)
        for turn in workspace.state.messages.latest_by("user", transcript, _RECENT_TURNS):
            if wanted and wanted in comparable(turn.text):
                return turn
    return None
