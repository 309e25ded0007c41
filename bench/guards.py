"""Guards against whole histories: each session meets only the guards learned before it.

python bench/guards.py HISTORY BASE_URL MODEL scores one history with a model's guards too,
and lists each stop on stderr.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from published import read_lines
from scratch import scratch_project
from table import table

from tiers.guards.arming import arm_guards
from tiers.guards.check import hits_for_command
from tiers.guards.steps import Run, has_code, missing, needs_met
from tiers.hosts.claude import project_folder
from tiers.learning.jobs import JOBS, WriteLessons
from tiers.project.settings import save_setting
from tiers.text.symptoms import has_failed
from tiers.worker.run import upkeep
from tiers.workspace import opened

ROOT = "/home/dev/project"
SESSIONS_PER_THOUGHT = 20
COLUMNS = (
    "History",
    "Predictable repeats stopped",
    "Passing commands stopped by a lesson",
    "By a rule",
    "Steps asked for / found done",
)


def sessions(history, root):
    """Each session's records, moved to a scratch project and to a past that ends now."""
    texts = [path.read_text("utf-8") for path in sorted(history.glob("[0-9]*.jsonl"))]
    last = max(at for text in texts for at in re.findall(r'"timestamp":"(20[^"]+Z)"', text))
    shift = datetime.now(UTC) - datetime.fromisoformat(last)
    for text in filter(None, texts):
        records = [json.loads(line) for line in text.replace(ROOT, root).split("\n") if line]
        for record in records:
            if "timestamp" in record:
                moved = datetime.fromisoformat(record["timestamp"]) + shift
                record["timestamp"] = f"{moved:%Y-%m-%dT%H:%M:%S.%fZ}"
        yield records


def calls(records):
    """Each tool call's id, name and input, whether it failed, its output and its record."""
    contents = ((record, record.get("message", {}).get("content")) for record in records)
    blocks = [(r, b) for r, content in contents if isinstance(content, list) for b in content]
    results = {b["tool_use_id"]: b for _, b in blocks if "tool_use_id" in b}
    for record, block in blocks:
        if result := results.get(block.get("id")):
            failed, output = bool(result.get("is_error")), str(result.get("content"))
            yield block["id"], block["name"], block["input"], failed, output, record


def save(records, root):
    session, files = records[-1]["sessionId"], defaultdict(str)
    for record in records:
        name = f"{session}.jsonl"
        if record.get("isSidechain") and record.get("agentId"):
            name = f"{session}/subagents/agent-{record['agentId']}.jsonl"
        files[Path(project_folder(root), name)] += json.dumps(record) + "\n"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)


class Steps:
    """What the hooks and git would have known of the steps that were done, for each branch."""

    def __init__(self, root):
        self.root, self.runs, self.changed = root, defaultdict(list), defaultdict(set)

    def note(self, branch, tool, given, failed, output):
        name = given.get("file_path", "").removeprefix(f"{self.root}/")
        if tool in ("Edit", "Write") and not failed:
            self.changed[branch].add(name)
            if has_code([name]):
                self.runs[branch].clear()
        elif tool == "Bash":
            line = given.get("command", "")
            failed = has_failed(line, output, is_error=failed)
            self.runs[branch].append(Run(line, output, has_failed=failed))

    def owed(self, branch, hit):
        passed = set()
        for run in self.runs[branch]:
            met = run.settles(hit.guard.needs)
            passed = passed - met if run.has_failed else passed | met
        passed |= needs_met(hit.guard.needs, hit.earlier)
        return missing(hit.guard, passed, sorted(self.changed[branch]))


def replay(history, thinker=None):
    """Yield each command's label, whether it failed, the guards that it met, and its record."""
    labels = {row["tool_use_id"]: row for row in read_lines(history / "repeats.jsonl")}
    with scratch_project() as project:
        for key, value in (thinker or {}).items():
            save_setting(project.settings_files()[2], key, value)
        steps = Steps(project.root)
        for number, records in enumerate(sessions(history, project.root), 1):
            with opened(project) as workspace:
                armed = arm_guards(workspace.index).guards
            for call, tool, given, failed, output, record in calls(records):
                branch = record.get("gitBranch")
                if tool == "Bash":
                    hits = hits_for_command(armed, given.get("command", ""))
                    for hit in (h for h in hits if h.guard.needs or h.guard.needs_paths):
                        hit.owed = steps.owed(branch, hit)
                        hit.is_done = not hit.owed
                    yield labels.get(call), failed, hits, record
                steps.note(branch, tool, given, failed, output)
            save(records, project.root)
            upkeep(project, offline=number % SESSIONS_PER_THOUGHT > 0)


def row(history, thinker=None):
    count = Counter()
    for label, failed, met, record in replay(history, thinker):
        hits = [hit for hit in met if not hit.is_reminder]
        for hit in met if thinker else ():
            found = [record.get("uuid"), hit.guard.note, hit.is_reminder, hit.is_done, hit.owed]
            print(json.dumps([*found, failed, bool(label)]), file=sys.stderr)
        count.update("silent" if hit.is_done else "asked" for hit in met if hit.is_reminder)
        if label and label["predictable"]:
            count.update(repeats=1, caught=bool(hits))
        elif not label and not failed:
            is_learned = any(hit.guard.is_learned for hit in hits)
            count.update(good=1, wrong=is_learned, ruled=bool(hits) and not is_learned)
    shares = ("{caught} of {repeats}", "{wrong} of {good}", "{ruled}", "{asked} / {silent}")
    return [history.name, *(share.format_map(count) for share in shares)]


def report(data):
    table(
        "Guards",
        COLUMNS,
        (row(path.parent) for path in sorted(data.glob("histories/*/repeats.jsonl"))),
    )


if __name__ == "__main__":
    folder, base_url, model = sys.argv[1:]
    settings = {"thinker": "openai", "base_url": base_url, "model": model}
    settings |= {"daily_calls": 1000, "model_timeout": 3000}
    # The other jobs write no guards.
    JOBS[:] = [job for job in JOBS if job.items_name == "turns" or job is WriteLessons]
    table("Guards, with a model", COLUMNS, [row(Path(folder), settings)])
