"""All that a background model is asked to do."""

from typing import Any

from tiers.learning.jobs.annotate import AnnotateNotes
from tiers.learning.jobs.extract import ExtractKnowledge
from tiers.learning.jobs.judge_lessons import JudgeLessons
from tiers.learning.loop import Job

# In the order in which they run. A job that fails leaves the later ones for the next run.
JOBS: list[type[Job[Any, Any]]] = [
    ExtractKnowledge,
    JudgeLessons,
    AnnotateNotes,
]
