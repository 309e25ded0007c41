"""What is learned from the published transcripts."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from fit_scorer import leave_one_out, recall_and_precision
from published import key_of, labelled_prompts, read_lines, written_prompts
from scratch import scratch_workspace
from table import percent, table

from tiers.worker.reflect_command import reflect

KEYWORDS = re.compile(
    r"(?i)\b(?:always|never|remember|from now on|don'?t|do not|instead of|prefer)\b"
)


def learned(data):
    """The tier and the source of everything learned, with one project for each repository."""
    repositories = defaultdict(list)
    for path in sorted((data / "transcripts/claude").glob("*/*.jsonl")):
        repositories[path.parent].append(str(path))
    found = []
    for files in repositories.values():
        with scratch_workspace() as workspace:
            reflect(workspace, files, "")
            sources = workspace.state.sources.by_memory()
            found += [
                (n.tier, s)
                for n in workspace.notes()
                if n.status != "record"
                for s in sources[n.id]
            ]
    return found


def extraction_row(name, found, labels):
    def tally(*tiers):
        keys = {key_of(s.transcript, s.uuid, s.line) for tier, s in found if tier in tiers}
        return Counter(map(labels.get, keys))

    kept, loaded = tally("semantic", "transient"), tally("semantic")
    recall = percent(kept["durable"], list(labels.values()).count("durable"))
    precision = percent(kept["durable"], kept["durable"] + kept["none"])
    return name, recall, precision, f"{loaded['durable']} right, {loaded['none']} wrong"


def mining_row(name, calls, labels):
    mined = Counter(labels[call] for call in calls if call in labels)
    wanted = list(labels.values()).count("lesson")
    return name, percent(mined["lesson"], wanted), percent(mined["lesson"], mined.total())


def report(data):
    rows = read_lines(data / "transcripts/labels.jsonl")
    labels = {key_of(Path(row["file"]), row["uuid"], row.get("line")): row["label"] for row in rows}
    found, prompts = learned(data), labelled_prompts(data)
    unseen = leave_one_out(prompts, written_prompts())
    keywords = recall_and_precision([(p, bool(KEYWORDS.search(p.text))) for p in prompts])
    results = [
        extraction_row("`rules`, on the data it was fitted to", found, labels),
        ("`rules`, leaving each repository out", *(f"{x:.0f}%" for x in unseen), "-"),
        ("A keyword regex", *(f"{x:.0f}%" for x in keywords), "-"),
    ]
    table("Extraction", ("Method", "Recall", "Precision", "Loaded unreviewed"), results)

    labels = {
        r["error_tool_use_id"]: r["label"] for r in read_lines(data / "transcripts/errors.jsonl")
    }
    calls = {source.tool_use_id for tier, source in found if tier == "reflexion"}
    results = [mining_row("Tiers", calls, labels), mining_row("Every failure", labels, labels)]
    table("Mining", ("Method", "Recall", "Precision"), results)
