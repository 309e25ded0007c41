"""Sixteen writers at once, killed at random. A write that exited 0 must be there at the end."""

import random
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scratch import TIERS, scratch_project
from table import table

from tiers.workspace import opened

WRITERS, WRITES = 16, 50


def write_many(project, seed):
    rng, acknowledged, quiet = random.Random(seed), [], subprocess.DEVNULL
    for _ in range(WRITES):
        text = f"{uuid.uuid4().hex} owns {uuid.uuid4().hex}."
        with subprocess.Popen(
            [TIERS, "remember", text], cwd=project.root, stdout=quiet, stderr=quiet
        ) as process:
            try:
                process.wait(rng.uniform(0.2, 3) if rng.random() < 0.4 else None)
            except subprocess.TimeoutExpired:
                process.kill()
        assert process.returncode in (0, -9)
        acknowledged += [text] * (process.returncode == 0)
    return acknowledged


def report():
    with scratch_project() as project, ThreadPoolExecutor(WRITERS) as pool:
        kept = {
            t for texts in pool.map(lambda n: write_many(project, n), range(WRITERS)) for t in texts
        }
        with opened(project) as workspace:
            lost = kept - {note.text for note in workspace.notes()}
            damaged = len(workspace.warnings()) + len(list(Path(project.store).rglob("*.tmp")))
    row = (f"{WRITERS} × {WRITES}", WRITERS * WRITES - len(kept), len(kept), len(lost), damaged)
    table("Stress", ("Writes", "Killed", "Acknowledged", "Lost", "Damaged or stray files"), [row])
