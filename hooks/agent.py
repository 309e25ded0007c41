"""The agent that a hook serves, and what it has been shown."""

from __future__ import annotations

import os

from tiers.project.paths import Project
from tiers.system.files import read_text, try_to_write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from tiers.guards.armed import Watch
    from tiers.hosts.hook_events import Caller
    from tiers.index.index import Index

    Result = TypeVar("Result")

# Seconds that a hook waits for a writer, and spends indexing, before it serves what it has.
_PATIENCE, _ALLOWANCE = 0.3, 1.5
_MOST_FITTING = 40
_REVIEW_SKILL = ("/optimize", "/tiers:optimize", "$optimize")
# Among the keys of what was seen, this comes before the byte up to which a transcript was searched.
_SEARCHED = "searched:"


class Agent:
    def __init__(self, project: Project, host: str, caller: Caller) -> None:
        self.project = project
        self.host = host
        self.session = caller.session
        self.agent_type = caller.agent_type
        self.is_index_behind = self.has_unplaced = False
        self.agent_file = self._file(f"{caller.session}-{caller.agent_id}")

    def _file(self, name: str) -> str:
        safe = "".join(char for char in name[:150] if char.isalnum() and char.isascii())
        return self.project.state_file("agents", safe or "-")

    def using_index(self, action: Callable[[Index], Result]) -> Result:
        """Look something up. If the index turns out damaged, it is replaced and tried again."""
        from tiers.state.connection import DatabaseError

        try:
            return self._look_up(action)
        except DatabaseError as error:
            from tiers.state.healing import heal

            if not heal(self.project, error):
                raise
        return self._look_up(action)

    def _look_up(self, action: Callable[[Index], Result]) -> Result:
        from tiers.index.index import Index

        index = Index(self.project, _PATIENCE, _ALLOWANCE)
        try:
            result = action(index)
            if index.met_changes:
                from tiers.state.safekeeping import safeguard

                if safeguard(self.project, _PATIENCE, _ALLOWANCE / 5):
                    result = action(index)
            return result
        finally:
            self.is_index_behind |= index.behind
            self.has_unplaced |= index.has_unplaced
            index.close()

    def watch(self) -> Watch:
        from tiers.guards.armed import saved_watch

        if watch := saved_watch(self.project):
            return watch
        from tiers.guards.arming import arm_guards

        return self.using_index(arm_guards)

    def seen(self) -> set[str]:
        return set(read_text(self.agent_file).split())

    def mark_seen(self, keys: Iterable[str], afresh: bool = False) -> bool:
        # On a full disk it is better to repeat a memory than to give none.
        text = "".join(f"{key}\n" for key in keys)
        return try_to_write(self.agent_file, text, append=not afresh)

    def end_turn(self, is_compacted: bool) -> None:
        """Count the stops that were heeded. After a compaction, the agent knows of none."""
        if os.path.exists(f"{self.agent_file}.stopped"):
            from .stops import Stops

            Stops(self).end_turn(is_compacted)

    def search_transcript(self, path: str, trace: bytes) -> tuple[bool, list[str]]:
        """Return whether a trace was added since the last search, and the keys that record this."""
        _, found, rest = read_text(self.agent_file).rpartition(_SEARCHED)
        try:
            with open(path, "rb") as file:
                file.seek(int(rest.partition("\n")[0]) if found else 0)
                added = file.read()
                return trace in added, [f"{_SEARCHED}{file.tell()}"]
        except (OSError, ValueError):
            return False, []

    def task(self) -> tuple[int, list[str]]:
        """Return the characters that the last prompt brought, and the decisions that fit best.

        A subagent is sent no prompt, so it goes by its session's.
        """
        given, *keys = read_text(f"{self._file(self.session)}.task").split() or ["0"]
        return int(given) if given.isdigit() and self.agent_type == "main" else 0, keys

    def note_task(self, given: int, fitting: list[str]) -> None:
        before = self.task()
        keys = list(dict.fromkeys(fitting + before[1]))[:_MOST_FITTING]
        if keys and (given, keys) != before:
            try_to_write(f"{self._file(self.session)}.task", " ".join([str(given), *keys]))

    def note_review(self, prompt: str) -> None:
        """Record that the user started a review, without which no sandboxed agent may apply one."""
        if prompt.lstrip().startswith(_REVIEW_SKILL):
            try_to_write(f"{self.agent_file}.reviewing", "")

    def is_reviewing(self) -> bool:
        return os.path.exists(f"{self.agent_file}.reviewing")
