"""Does search find the evidence for LoCoMo's questions (Maharana et al., 2024)?"""

import json
import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean

from scratch import scratch_workspace
from table import table

from tiers.reflexion.mine import Miner
from tiers.session.ingest import ingest
from tiers.views.search import Filters, Searcher


def write_sessions(folder, talk):
    for name in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        at = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").isoformat() + "Z"
        with (path := folder / f"{name}.jsonl").open("w") as file:
            for turn in talk[name]:
                role = "user" if turn["speaker"] == talk["speaker_a"] else "assistant"
                text = f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}"
                record = {
                    "type": role,
                    "uuid": turn["dia_id"],
                    "timestamp": at,
                    "message": {"content": text},
                }
                print(json.dumps(record), file=file)
        yield str(path)


def rankings(workspace, searcher, question):
    hits = [hit.uuid for hit in searcher.search(question, 100)]
    plain = list(workspace.conversation.scores(question, None, 100))[:100]
    return {"Tiers": hits, "BM25": [workspace.state.messages.by_id(turn).uuid for turn in plain]}


def measure(sample, by_turn, by_session):
    with scratch_workspace() as workspace:
        sessions = write_sessions(Path(workspace.project.root), sample["conversation"])
        ingest(workspace, sessions, Miner)
        searcher = Searcher(workspace, Filters(["session"]))
        for qa in sample["qa"]:
            evidence = set(re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
            for method, turns in (
                rankings(workspace, searcher, qa["question"]).items() if evidence else ()
            ):
                sessions = list(dict.fromkeys(turn.split(":")[0] for turn in turns))[:5]
                by_session[method].append(
                    mean(s in sessions for s in {e.split(":")[0] for e in evidence})
                )
                if qa["category"] != 5:
                    by_turn[method].append(mean(turn in turns[:10] for turn in evidence))


def report(data):
    by_turn, by_session = defaultdict(list), defaultdict(list)
    for sample in json.loads((data / "locomo.json").read_bytes()):
        measure(sample, by_turn, by_session)
    methods = ("Tiers", "BM25")
    rows = [(m, f"{mean(by_turn[m]):.1%}", f"{mean(by_session[m]):.1%}") for m in methods]
    table("Conversation search", ("Method", "Turn recall@10", "Session recall@5"), rows)
