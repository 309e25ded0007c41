"""All that a background model is asked to do."""

from typing import Any

from tiers.learning.jobs.annotate import AnnotateNotes
from tiers.learning.jobs.extract import ExtractKnowledge
from tiers.learning.jobs.lessons import WriteLessons
from tiers.learning.jobs.reflect import ReflectOnSessions
from tiers.learning.jobs.themes import FindThemes
from tiers.learning.loop import Job

# In the order in which they run. A job that fails leaves the later ones for the next run.
JOBS: list[type[Job[Any, Any]]] = [
    ExtractKnowledge,
    WriteLessons,
    ReflectOnSessions,
    AnnotateNotes,
    FindThemes,
]
