"""Score a model on settling pairs and on changes of mind, through an OpenAI-compatible endpoint.

python bench/model.py BASE_URL MODEL
"""

import json
import random
import sys
import uuid
from collections import Counter
from pathlib import Path

from published import OWN_DATA, read_lines
from scratch import scratch_project
from table import table

from tiers.api import Tiers
from tiers.hosts.claude import project_folder
from tiers.project.settings import save_setting
from tiers.system.clock import now
from tiers.worker.run import upkeep

STORES = 5


def think(project, settings):
    for key, value in settings.items():
        save_setting(project.settings_files()[2], key, value)
    if failure := upkeep(project).failure:
        print(failure, file=sys.stderr)


def loaded(memory):
    return {note.text for note in memory.memories() if note.tier == "semantic"}


def pair_outcomes(pairs, settings):
    """Both sides of each pair go through `remember`, and then the model reviews the store."""
    with scratch_project() as project:
        memory = Tiers(project.root)
        for side in ("old", "new"):
            for pair in pairs:
                memory.remember(pair[side])
        think(project, settings)
        left = loaded(memory)
    for pair in pairs:
        has_old, has_new = pair["old"] in left, pair["new"] in left
        is_kept = {
            "same": has_old or has_new,
            "distinct": has_old and has_new,
            "supersedes": has_new,
            "retracts": has_new or not has_old,
        }
        if not is_kept[pair["relation"]]:
            print(f"lost: {pair}", file=sys.stderr)
            yield "lost"
        elif pair["relation"] == "same" and has_old != has_new:
            yield "merged"
        elif pair["relation"] in ("supersedes", "retracts") and not has_old:
            yield "retired"


def pairs_row(name, settings):
    pairs, seen = read_lines(OWN_DATA / name), Counter()
    stores = STORES if len(pairs) > 30 else 1
    for store in range(stores):
        seen.update(pair_outcomes(pairs[store::stores], settings))
    given = Counter(pair["relation"] for pair in pairs)
    merged = f"{seen['merged']} of {given['same']}"
    retired = f"{seen['retired']} of {given['supersedes'] + given['retracts']}"
    return name, seen["lost"], merged, retired


def say(project, text):
    session = str(uuid.uuid4())
    record = {"type": "user", "uuid": session, "sessionId": session, "timestamp": now()}
    record |= {"cwd": project.root, "message": {"role": "user", "content": text}}
    path = Path(project_folder(project.root), f"{session}.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record) + "\n")


def retractions_row(name, settings):
    rows = read_lines(OWN_DATA / "retractions-held-out.jsonl")
    with scratch_project() as project:
        memory = Tiers(project.root)
        for row in rows:
            memory.remember(row["rule"])
        for row in random.Random(0).sample(rows, len(rows)):
            say(project, row["said"])
        think(project, settings)
        left = loaded(memory)
    gone = Counter(row["retracts"] for row in rows if row["rule"] not in left)
    given = Counter(row["retracts"] for row in rows)
    return name, f"{gone[True]} of {given[True]}", f"{gone[False]} of {given[False]}"


def main(base_url, model):
    settings = {"thinker": "openai", "base_url": base_url, "model": model, "model_timeout": "3000"}
    rows = [retractions_row("Word rules", {}), retractions_row(model, settings)]
    table("Changes of mind", ("Thinker", "Noticed", "Standing rules retired"), rows)
    rows = [pairs_row(name, settings) for name in ("pairs-held-out.jsonl", "pairs-recast.jsonl")]
    table("Pairs", ("Set", "Facts lost", "Repeats merged", "Stale retired"), rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
