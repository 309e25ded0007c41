"""Two stress tests: sixteen writers killed at random, and a thousand hook calls.

A write that exited 0 must be there at the end, and the hooks must leave nothing behind.
"""

import json
import random
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scratch import TIERS, scratch_project
from table import table

from tiers.hosts.hook_commands import hook_command
from tiers.workspace import opened

WRITERS, WRITES = 16, 50
HOOK_CALLS = 1000
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")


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
        if process.returncode == 0:
            acknowledged.append(text)
    return acknowledged


def report_writers():
    with scratch_project() as project, ThreadPoolExecutor(WRITERS) as pool:
        kept = {
            t for texts in pool.map(lambda n: write_many(project, n), range(WRITERS)) for t in texts
        }
        with opened(project) as workspace:
            lost = kept - {note.text for note in workspace.notes()}
            damaged = len(workspace.warnings()) + len(list(Path(project.store).rglob("*.tmp")))
    row = (f"{WRITERS} × {WRITES}", WRITERS * WRITES - len(kept), len(kept), len(lost), damaged)
    table("Stress", ("Writes", "Killed", "Acknowledged", "Lost", "Damaged or stray files"), [row])


def count_workers(project):
    count = 0
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            line = path.read_bytes()
        except OSError:
            continue
        if b"tiers.worker" in line and project.root.encode() in line:
            count += 1
    return count


def report_hooks(calls=HOOK_CALLS):
    with scratch_project() as project, ThreadPoolExecutor(4) as pool:
        scratch = Path(project.root).parent
        transcript = scratch / "session.jsonl"
        said = {"role": "user", "content": "Never commit generated files."}
        transcript.write_text(json.dumps({"type": "user", "uuid": "1", "message": said}) + "\n")

        def fire(number):
            payload = {
                "hook_event_name": EVENTS[number % len(EVENTS)],
                "session_id": str(number),
                "cwd": project.root,
                "transcript_path": str(transcript),
                "prompt": "hi",
            }
            stdin = json.dumps(payload).encode()
            done = subprocess.run(
                hook_command("claude"), shell=True, input=stdin, capture_output=True
            )
            assert (done.returncode, done.stderr) == (0, b"")

        list(pool.map(fire, range(calls)))
        deadline = time.monotonic() + 30
        while count_workers(project) and time.monotonic() < deadline:
            time.sleep(0.1)
        left = count_workers(project)
        sockets = sum(path.is_socket() for path in scratch.rglob("*"))
        errors = len(list(Path(project.state_folder).glob("health/*.error")))
        listing = subprocess.check_output([TIERS, "list", "--json"], cwd=project.root)
        mentions = [memory["mentions"] for memory in json.loads(listing)["memories"]]
    columns = ("Calls", "Processes left", "Sockets", "Errors")
    table("Many hooks", columns, [(f"{calls:,}", left, sockets, errors)])
    assert (left, sockets, errors, mentions) == (0, 0, 0, [1])


def report():
    report_writers()
    report_hooks()
