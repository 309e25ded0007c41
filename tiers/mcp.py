"""The memory as tools over the Model Context Protocol."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from tiers import __version__
from tiers.learning.remember_quote import remember_quoted
from tiers.project.paths import require_project
from tiers.reflexion.lesson import UNREVIEWED, Lesson
from tiers.reflexion.match import lesson_lines, matching_lessons
from tiers.reflexion.record import record
from tiers.semantic.load import load
from tiers.semantic.render import entry
from tiers.system.errors import TiersError
from tiers.text.markup import framed
from tiers.text.width import shorten
from tiers.views.search import Filters, Searcher
from tiers.workspace import Workspace, opened

_INSTRUCTIONS = (
    "This project's long-term memory. Search it before asking the user what they may have said "
    "before, and match an unfamiliar error against it before debugging."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build_server(folder: str) -> MCPServer[None]:
    server: MCPServer[None] = MCPServer(
        "tiers", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )

    @contextmanager
    def memory() -> Iterator[Workspace]:
        try:
            with opened(require_project(folder)) as workspace:
                yield workspace
        except TiersError as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=_READS)
    def search(
        query: str,
        tier: Literal["semantic", "reflexion", "session", "transient"] | None = None,
        limit: int = 8,
    ) -> str:
        """Search knowledge (semantic), error lessons (reflexion), past conversations (session)
        and records (transient) by keywords. Results are best first."""
        with memory() as workspace:
            searcher = Searcher(workspace, Filters([tier] if tier else []))
            hits = searcher.search(query, max(1, min(limit, 30)))
        lines = [
            entry(hit.id[:8], shorten(hit.text, 600), [hit.tier, hit.date[:10]]) for hit in hits
        ]
        if lines:
            return framed(lines)
        return "Nothing matches."

    @server.tool(name="load", annotations=_READS)
    def load_knowledge() -> str:
        """The project's rules, conventions and decisions. Call it once at the start of a task,
        unless a <tiers-memory> block is already in the conversation."""
        with memory() as workspace:
            return load(workspace.index, "mcp", "main")[0]

    @server.tool(annotations=_WRITES)
    def remember(text: str, quote: str = "") -> str:
        """Remember a lasting rule or fact for later agents. `text` is one sentence that stands
        alone. `quote` is the user's exact words for it. Without a quote that is found in the
        conversation, it waits for the user's review and does not load."""
        with memory() as workspace:
            outcome = remember_quoted(workspace, text, quote)
        if not outcome:
            return "Not saved: the user has rejected or superseded this."
        done = f"{outcome.op} {outcome.note.id}."
        if outcome.note.status == "candidate":
            return f"{done} It waits for the user's review in `tiers optimize`."
        return done

    @server.tool(annotations=_READS)
    def match_lesson(error: str, command: str = "") -> str:
        """The recorded fix for an error, if there is one. Give the failing command's output as it
        is."""
        with memory() as workspace:
            found = matching_lessons(workspace.index, command, error)
        lines = [line for verdict in found for line in lesson_lines(verdict.prepared)]
        if lines:
            return framed(lines)
        return "No lesson applies."

    @server.tool(annotations=_WRITES)
    def record_lesson(
        issue: str,
        solution: str,
        error: str,
        cause: str = "",
        prevention: str = "",
        command: str = "",
    ) -> str:
        """Record how an error was fixed, so that the next agent to hit it is given the fix.
        `error` is the output as printed. Leave `cause` empty if unknown. Not for typos or
        ordinary failing tests."""
        lesson = Lesson(issue, solution, cause, prevention, command, error)
        with memory() as workspace:
            return f"Recorded {record(workspace, lesson, 'local', {'status': UNREVIEWED}).id}."

    return server
