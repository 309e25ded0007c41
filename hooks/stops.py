"""The calls at which guards have stopped an agent, and what it did about each."""

from __future__ import annotations

from tiers.project import inbox
from tiers.system.files import read_text, remove, write_text

from .agent import Agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tiers.guards.check import Hit

# A stop is `_OPEN` until its turn ends, and has then been heeded. One that is `_UNCLEAR` must
# show how it went. Once `_SETTLED` it is counted no more, and once `_SPENT` it is forgotten.
_OPEN, _UNCLEAR, _SETTLED, _SPENT = "open", "unclear", "settled", "spent"


class Stops:
    """Each line of the agent's file has a guard, a call's digest and a state. The last counts."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._path = f"{agent.agent_file}.stopped"
        lines = (line.split() for line in read_text(self._path).splitlines())
        states = {(words[0], words[1]): words[2] for words in lines if len(words) == 3}
        self._states = {key: state for key, state in states.items() if state != _SPENT}

    def stopping(self, hits: list[Hit], call: str) -> list[Hit]:
        """Return the hits that stop a call: the strict ones, and those that it has not met yet."""
        for hit in (hit for hit in hits if hit.is_done):
            for key in self._of(hit.guard.id):
                self._settle(key, "heeded", _SPENT)
        live = [hit for hit in hits if not hit.is_done]
        new = {hit.guard.id: hit for hit in live if (hit.guard.id, call) not in self._states}
        stopping = [hit for hit in live if hit.guard.is_strict or hit.guard.id in new]
        for name, hit in new.items():
            self._set((name, call), _UNCLEAR if hit.is_reminder else _OPEN)
            self._post(name, "stopped")
        for hit in (hit for hit in live if hit.guard.id not in new):
            if hit.guard.is_strict and not hit.is_reminder:
                self._settle((hit.guard.id, call), "")
            elif not stopping:
                self._let_through(hit, call)
        return stopping

    def end_turn(self, is_compacted: bool) -> None:
        try:
            for key in [key for key, state in self._states.items() if state == _OPEN]:
                self._settle(key, "heeded")
        except OSError:
            # A full disk loses a count, and must not keep the worker from being woken.
            pass
        if is_compacted:
            remove(self._path)

    def _let_through(self, hit: Hit, call: str) -> None:
        if hit.is_reminder:
            # The same words will be sent again for later work, whose step is then due.
            self._settle((hit.guard.id, call), "overridden" if hit.owed else "", _SPENT)
            return
        self._settle((hit.guard.id, call), "overridden")
        # An agent that overrides a guard may have reached this call by rewording another.
        for key in [key for key in self._of(hit.guard.id) if self._states[key] == _OPEN]:
            self._set(key, _UNCLEAR)

    def _of(self, guard: str) -> list[tuple[str, str]]:
        return [key for key in self._states if key[0] == guard]

    def _settle(self, key: tuple[str, str], outcome: str, state: str = _SETTLED) -> None:
        if outcome and self._states[key] in (_OPEN, _UNCLEAR):
            self._post(key[0], outcome)
        if self._states[key] != state:
            self._set(key, state)

    def _set(self, key: tuple[str, str], state: str) -> None:
        write_text(self._path, f"{key[0]} {key[1]} {state}\n", append=True)
        self._states[key] = state

    def _post(self, guard: str, kind: str) -> None:
        inbox.post(self._agent.project, "outcome", guard, kind, "")
