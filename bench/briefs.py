"""Score a model's answers to the /reflect brief on the published transcripts.

    python bench/briefs.py write DATA FOLDER    one brief a transcript, as NAME.md
    python bench/briefs.py score DATA FOLDER    the answers, saved beside them as NAME.json

The answering model must not see the labels. Only briefs that have an answer are scored.
"""

import sys
from collections import Counter
from pathlib import Path

from published import key_of, read_lines
from scratch import scratch_workspace

from tiers.learning.brief import knowledge_brief, template
from tiers.learning.operations import BadReply, check_reply, parse_json
from tiers.learning.trust import judge
from tiers.session.history import select_turns
from tiers.upkeep.learn import read


def briefs(workspace, data):
    rows = read_lines(data / "transcripts/labels.jsonl")
    for file in sorted({row["file"] for row in rows}):
        path = str(data / "transcripts" / file)
        read(workspace, [path])
        if turns := select_turns(workspace.state, "WHERE transcript = ? AND role = 'user'", path):
            name = f"{Path(file).parent.name}-{Path(file).stem[:8]}"
            yield name, knowledge_brief(workspace, turns, workspace.settings.window_tokens)


def write(workspace, data, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "INSTRUCTIONS.txt").write_text(template("prompts/extract.md"))
    for name, brief in briefs(workspace, data):
        (folder / f"{name}.md").write_text(brief.text)


def score(workspace, data, folder):
    rows = read_lines(data / "transcripts/labels.jsonl")
    labels = {key_of(row["file"], row["uuid"], row.get("line")): row["label"] for row in rows}
    tally, trust = Counter(), Counter()
    for name, brief in briefs(workspace, data):
        if not (answer := folder / f"{name}.json").exists():
            continue
        try:
            reply = check_reply(parse_json(answer.read_text()), brief.shown.get, lambda _: False)
            operations = reply.operations
        except BadReply as error:
            print(f"{name}: {error}")
            operations = []
        trust.update(judge(workspace.state, op).origin for op in operations)
        texts = {operation.turn.id: operation.text for operation in operations}
        for turn in brief.new:
            label = labels.get(key_of(turn.transcript, turn.uuid, turn.line))
            tally[label, turn.id in texts] += 1
            if (label, turn.id in texts) in (("durable", False), ("none", True)):
                print(f"{label}: {turn.text[:200]!r} -> {texts.get(turn.id)}")
    right, missed, wrong = tally["durable", True], tally["durable", False], tally["none", True]
    print(f"recall {right}/{right + missed}, precision {right}/{right + wrong}; {dict(trust)}")


if __name__ == "__main__":
    with scratch_workspace() as scratch:
        {"write": write, "score": score}[sys.argv[1]](
            scratch, *(Path(a).resolve() for a in sys.argv[2:])
        )
