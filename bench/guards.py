"""Guards against whole histories: each session meets only the guards learned before it.

python bench/guards.py HISTORY BASE_URL MODEL scores one history with a model's guards too.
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
from tiers.hosts.claude import project_folder
from tiers.project.settings import save_setting
from tiers.worker.run import upkeep
from tiers.workspace import opened

ROOT = "/home/dev/project"
SESSIONS_PER_THOUGHT = 20
COLUMNS = (
    "History",
    "Predictable repeats stopped",
    "Passing commands stopped by a lesson",
    "By a rule",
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


def commands(records):
    """Each shell call's id and line, and whether it failed."""
    contents = (record.get("message", {}).get("content") for record in records)
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    failed = {b["tool_use_id"]: bool(b.get("is_error")) for b in blocks if "tool_use_id" in b}
    calls = (block for block in blocks if block.get("name") == "Bash" and block["id"] in failed)
    return [(c["id"], c["input"].get("command", ""), failed[c["id"]]) for c in calls]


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


def replay(history, thinker=None):
    """Yield each command's label, whether it failed, and the guards that it met."""
    labels = {row["tool_use_id"]: row for row in read_lines(history / "repeats.jsonl")}
    with scratch_project() as project:
        for key, value in (thinker or {}).items():
            save_setting(project.settings_files()[2], key, value)
        for number, records in enumerate(sessions(history, project.root), 1):
            with opened(project) as workspace:
                armed = arm_guards(workspace.index).guards
            for call, line, failed in commands(records):
                yield labels.get(call), failed, hits_for_command(armed, line)
            save(records, project.root)
            upkeep(project, offline=number % SESSIONS_PER_THOUGHT > 0)


def row(history, thinker=None):
    count = Counter()
    for label, failed, hits in replay(history, thinker):
        if label and label["predictable"]:
            count.update(repeats=1, caught=bool(hits))
        elif not label and not failed:
            is_learned = any(hit.guard.is_learned for hit in hits)
            count.update(good=1, wrong=is_learned, ruled=bool(hits) and not is_learned)
    shares = ("{caught} of {repeats}", "{wrong} of {good}", "{ruled}")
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
    table("Guards, with a model", COLUMNS, [row(Path(folder), settings)])
