"""All that a background model is asked to do."""

from typing import Any

from tiers.learning.jobs.annotate import AnnotateNotes
from tiers.learning.jobs.commits import ReadCommits
from tiers.learning.jobs.extract import ExtractKnowledge
from tiers.learning.jobs.lessons import WriteLessons
from tiers.learning.jobs.reflect import ReflectOnSessions
from tiers.learning.jobs.themes import FindThemes
from tiers.learning.loop import Job, estimate
from tiers.workspace import Workspace

# In the order in which they run. A job that fails leaves the later ones for the next run.
JOBS: list[type[Job[Any, Any]]] = [
    ExtractKnowledge,
    WriteLessons,
    ReadCommits,
    ReflectOnSessions,
    AnnotateNotes,
    FindThemes,
]
# What replies add, with the memories and reflections that later briefs then hold.
_GROWTH = 1.3


def estimate_backlog(workspace: Workspace) -> tuple[int, int]:
    """Return about how many calls and tokens it will take to do all that waits."""
    calls, tokens = map(sum, zip(*(estimate(job(workspace)) for job in JOBS), strict=True))
    return calls, round(tokens * _GROWTH)
