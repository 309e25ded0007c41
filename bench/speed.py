"""Timings of whole processes, each beside a floor measured in the same run."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import time
import uuid
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from lessons import look_alikes, store
from published import OWN_DATA
from scratch import TIERS, scratch_project
from table import table

from tiers.hosts.hook_commands import hook_command
from tiers.project import inbox
from tiers.workspace import opened

ROUNDS = 21
BARE = shlex.join([sys.executable, "-c", "pass"])
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1], shell=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
KNOWLEDGE = json.loads((OWN_DATA / "knowledge.json").read_bytes())
ERRORS = json.loads((OWN_DATA / "errors.json").read_bytes())
RECORDED = Path(__file__).parent.parent / "tests/data/recorded"


def run(project, command, stdin=""):
    done = subprocess.run(
        command, shell=True, cwd=project.root, input=stdin, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def timed(project, command, stdin=""):
    began = time.perf_counter()
    run(project, command, stdin)
    return time.perf_counter() - began


def time_and_peak(project, command):
    """Seconds, and megabytes of the largest process. A direct child would inherit our own peak."""
    launcher = shlex.join([sys.executable, "-c", PEAK, command])
    began = time.perf_counter()
    kilobytes = int(run(project, launcher).split()[-1])
    return time.perf_counter() - began, kilobytes / 1024


def ratio(project, command, inputs):
    pairs = [(timed(project, BARE), timed(project, command, text)) for text in inputs]
    return f"{median(b / a for a, b in pairs):.1f}× ({1000 * median(b for _, b in pairs):.0f} ms)"


def settled(project, text):
    """The same input again and again, each time after the worker has come to rest."""
    for _ in range(ROUNDS):
        yield text
        time.sleep(1)
        run(project, f"{TIERS} upkeep")


def fill(project, notes):
    words, rng = " ".join(note["text"] for note in KNOWLEDGE["notes"]).split(), random.Random(0)
    for n in range(notes):
        Path(project.folder("knowledge", "shared"), f"n{n}.md").write_text(
            " ".join(rng.choices(words, k=20))
        )


def hook_row(notes, lessons):
    with scratch_project() as project:
        with opened(project) as workspace:
            store(workspace, (ERRORS["lessons"] + look_alikes(lessons))[:lessons])
        fill(project, notes)
        for n in range(20):
            Path(project.folder("knowledge", "shared"), f"guard{n}.md").write_text(
                f"---\nguard: tool{n} run\n---\nTool{n} is banned."
            )
        took, peak = time_and_peak(project, f"{TIERS} upkeep")

        def hook(event, variants):
            common = {"cwd": project.root, "hook_event_name": event}
            inputs = [
                json.dumps(common | {"session_id": uuid.uuid4().hex} | v)
                for v in islice(cycle(variants), ROUNDS)
            ]
            return ratio(project, hook_command("claude"), inputs)

        failures = [
            {"tool_input": {"command": q["command"]}, "error": q["error"][:10_000]}
            for q in ERRORS["queries"]
        ]
        return (
            f"{notes:,} / {lessons:,}",
            hook("SessionStart", [{"source": "startup"}]),
            hook(
                "UserPromptSubmit", [{"prompt": query["prompt"]} for query in KNOWLEDGE["queries"]]
            ),
            hook("PreToolUse", [{"tool_name": "Bash", "tool_input": {"command": "git status"}}]),
            hook("PostToolUseFailure", failures),
            hook(
                "PostToolUse", [{"tool_input": {"command": "ls"}, "tool_response": {"stdout": "a"}}]
            ),
            ratio(project, f"{TIERS} search deploy staging", [""] * ROUNDS),
            f"{took:.1f} s, {peak:.0f} MB",
        )


def write_transcripts(folder, data, megabytes):
    """Copies with new message ids, of the published transcripts or else the recorded ones."""
    originals = sorted((data / "transcripts/claude" if data else RECORDED).glob("*/*.jsonl"))
    an_id, paths, size = re.compile(rb"\b[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)"), [], 0
    while size < megabytes * 1e6:
        for original in originals:
            paths.append(folder / f"{len(paths)}.jsonl")
            copy = b"%04x" % ((len(paths) - 1) // len(originals))
            size += paths[-1].write_bytes(an_id.sub(copy, original.read_bytes()).rstrip() + b"\n")
    return paths, size / 1e6


def plain_parse(paths):
    began, decode = time.perf_counter(), json.JSONDecoder().raw_decode
    for path in paths:
        with path.open(encoding="utf-8", newline="\n") as lines:
            for line in filter(str.strip, lines):
                decode(line)
    return time.perf_counter() - began


def ingest_row(data, megabytes):
    with scratch_project() as project:
        paths, size = write_transcripts(Path(os.environ["HOME"]), data, megabytes)
        floor = plain_parse(paths)
        took, peak = time_and_peak(
            project, f"{TIERS} reflect --transcript ~/*.jsonl && {TIERS} upkeep"
        )
        fill(project, 10_000)
        run(project, f"{TIERS} upkeep")
        search = ratio(
            project, f"{TIERS} search -", [q["prompt"] for q in KNOWLEDGE["queries"][:ROUNDS]]
        )
        return (
            f"{size:,.0f} MB",
            f"{took / floor:.1f}× ({size / took:.0f} MB/s)",
            f"{peak:.0f} MB",
            search,
        )


def one_turn_row(data, megabytes):
    with scratch_project() as project:
        paths, _ = write_transcripts(Path(os.environ["HOME"]), data, megabytes)
        whole = Path(os.environ["HOME"], "whole")
        with whole.open("wb") as file:
            for path in paths if megabytes > 1 else paths[:1]:
                file.write(path.read_bytes())
        stop = json.dumps(
            {"cwd": project.root, "hook_event_name": "Stop", "transcript_path": str(whole)}
        )
        worker, times = f"{sys.executable} -P -m tiers.worker.run .", []
        for n in range(6):
            with whole.open("a") as file:
                print(
                    json.dumps({"type": "user", "uuid": str(n), "message": {"content": "Go on."}}),
                    file=file,
                )
            inbox.post(project, "transcript", str(whole))
            times.append(timed(project, worker))
        stopping = ratio(project, hook_command("claude"), settled(project, stop))
        return (
            f"{whole.stat().st_size / 1e6:.1f} MB",
            f"{1000 * median(times[1:]):.0f} ms",
            stopping,
        )


def report(data):
    columns = (
        "Notes / lessons",
        "Spawn",
        "Prompt",
        "Before a tool",
        "Failure",
        "Success",
        "Search",
        "First indexing",
    )
    sizes = ((1000, 44), (10_000, 2000))
    table("Hooks, against a bare Python start", columns, (hook_row(*size) for size in sizes))
    columns = (
        "Transcripts",
        "Learning, against `json` parsing",
        "Peak memory",
        "`tiers search`, with 10,000 notes",
    )
    table("Reading and searching", columns, (ingest_row(data, size) for size in (100, 1000)))
    columns = ("Transcript", "The worker, for one new turn", "The Stop hook that wakes it")
    table("One new turn", columns, (one_turn_row(data, size) for size in (1, 100)))
