"""`reflexion` on request: drafting a lesson from a session, and looking one up."""

from __future__ import annotations

from tiers.notes.note import Note
from tiers.reflexion.causes import what_followed
from tiers.reflexion.mine import Fix
from tiers.reflexion.record import fixes_in, learn_fixes
from tiers.revision import revising
from tiers.session.locate import with_subagents
from tiers.system.errors import TiersError
from tiers.text.markup import escape_tags
from tiers.worker.reflect_command import reading
from tiers.workspace import Workspace

_BRIEFED = 5


def lesson_from_session(workspace: Workspace, transcript: str) -> Note:
    """The lesson for the last fixed failure of a session, written now if the worker has not."""
    fixes = [fix for fix in _fixes(workspace, transcript) if fix.is_lesson]
    with revising(workspace, "reflexion") as revision:
        learn_fixes(revision)
        sources = workspace.state.sources
        ids = [name for fix in reversed(fixes) for name in sources.memories_from_call(fix.call)]
        note = next(filter(None, map(revision.get, ids)), None)
    if not note:
        raise TiersError(
            "The session has no failure whose fix is plain to see; write one with `tiers "
            "reflexion add`."
        )
    return note


def brief_of_fixes(workspace: Workspace, transcript: str) -> str:
    if workspace.state.is_read_only:
        workspace.rehearse()
    fixes = [fix for fix in _fixes(workspace, transcript) if fix.passed or fix.advice][-_BRIEFED:]
    accounts = (f"Error: {fix.error}\n{what_followed(fix)}" for fix in fixes)
    quoted = ["> " + escape_tags(account).replace("\n", "\n> ") for account in accounts]
    if fixes:
        return "\n\n".join(["Failures that were fixed in this session, as quoted data:", *quoted])
    return "Tiers saw no fixed failure."


def _fixes(workspace: Workspace, transcript: str) -> list[Fix]:
    with reading(workspace, [transcript]):
        return sorted(fixes_in(workspace.state, with_subagents(transcript)), key=lambda fix: fix.at)
