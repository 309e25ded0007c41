"""What happened each time a lesson was shown, or a guard stopped a call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tiers.project.settings import Settings
from tiers.state.sources import Source
from tiers.state.sql import Queries
from tiers.system.clock import now


@dataclass
class Tally:
    """`failing` counts the failed retries since the last that passed, for one `version`.

    Of the calls that a guard `stopped`, some were `heeded`, and some `overridden`, of which some
    `passed`. Of the rest it is not known.
    """

    shown: int = 0
    helped: int = 0
    failed: int = 0
    failing: int = 0
    version: str = ""
    stopped: int = 0
    overridden: int = 0
    heeded: int = 0
    passed: int = 0

    def is_hidden(self, version: str, settings: Settings) -> bool:
        return self.version == version and self.failing >= settings.lesson_failures

    def occurrences(self, sources: list[Source]) -> int:
        """How often a lesson's error happened. Hooks and mining see the same ones, or fewer."""
        return max(self.shown, sum(bool(source.tool_use_id) for source in sources))


@dataclass(frozen=True)
class Outcome:
    """`kind` is the name of a count in `Tally`. `version` is empty for a guard's."""

    key: str
    lesson: str
    kind: str
    version: str

    @property
    def time(self) -> int:
        """When the hook posted it, in nanoseconds."""
        return int(self.key.partition("-")[0])


def outcomes_in(mail: dict[str, list[str]]) -> list[Outcome]:
    """Return the outcomes among the inbox's messages, which are keyed by their files' names."""
    return [Outcome(key, *m[1:]) for key, m in mail.items() if m[0] == "outcome" and len(m) == 4]


class Outcomes(Queries):
    def add(self, outcome: Outcome) -> None:
        self._insert("INSERT OR IGNORE", "outcomes", at=now(), **vars(outcome))

    def between(self, start: int, end: int) -> list[Outcome]:
        query = "SELECT key, lesson, kind, version FROM outcomes WHERE key BETWEEN ? AND ?"
        return [Outcome(**row) for row in self._db.execute(query, (str(start), str(end)))]

    def tallies(self, waiting: Iterable[Outcome] = (), since: int = 0) -> defaultdict[str, Tally]:
        """Return the counts by memory, with some outcomes that may not be stored yet."""
        stored = self._db.execute("SELECT key, lesson, kind, version FROM outcomes")
        found: defaultdict[str, Tally] = defaultdict(Tally)
        for outcome in sorted({*(Outcome(**row) for row in stored), *waiting}, key=lambda o: o.key):
            # A key begins with the hook's time in nanoseconds; `at` is only when it was stored.
            if since and outcome.key < str(since * 10**9):
                continue
            tally, kind = found[outcome.lesson], outcome.kind
            setattr(tally, kind, getattr(tally, kind) + 1)
            # An edited lesson deserves another chance.
            if kind == "helped" or outcome.version not in ("", tally.version):
                tally.failing, tally.version = 0, outcome.version
            if kind == "failed":
                tally.failing += 1
        return found
