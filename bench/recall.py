"""Does a prompt bring a relevant note, or silence?"""

import json
import time
from pathlib import Path

from published import OWN_DATA, read_lines
from scratch import scratch_workspace
from table import percent, table
from updates import SETS as PAIRS

from tiers.index.catalog import section_note
from tiers.index.expand import expand_knowledge
from tiers.index.ranking import ranked_sections
from tiers.semantic.recall import for_prompt

SETS = ("knowledge.json", "knowledge-ml.json", "knowledge-mobile.json")


def distractors():
    """Statements about other projects. Even one that bears on a prompt counts as wrong."""
    pairs = [pair for name in PAIRS for pair in read_lines(OWN_DATA / name)]
    written = [
        row["text"] for row in read_lines(OWN_DATA / "prompts.jsonl") if row["label"] == "durable"
    ]
    texts = [pair[side] for pair in pairs for side in ("old", "new")] + written
    return [{"id": f"x{n}", "text": text} for n, text in enumerate(texts)]


def store(workspace, notes):
    for note in notes:
        path = Path(workspace.project.folder("knowledge", "shared"), f"{note['id']}.md")
        header = f"id: {note['id']}\ntriggers: {json.dumps(note.get('triggers', []))}"
        path.write_text(f"---\n{header}\n---\n{note['text']}\n")
    time.sleep(0.05)
    workspace.refresh()
    if workspace.embedder:
        expand_knowledge(workspace.index, workspace.embedder)


def scores(queries, shown):
    answers = [
        (set(query["relevant"]), set(ids)) for query, ids in zip(queries, shown, strict=True)
    ]
    hits = [bool(wanted & ids) for wanted, ids in answers if wanted]
    silences = [not ids for wanted, ids in answers if not wanted]
    return f"{percent(sum(hits), len(hits))} / {percent(sum(silences), len(silences))}"


def recalled(workspace, queries):
    return [
        [key for key, _ in for_prompt(workspace.index, q["prompt"], "main", set())[0]]
        for q in queries
    ]


def by_bm25(workspace, queries, bar=None):
    """With no `bar`, the one that gives 90% silence here; it is then kept as the store grows."""
    tops = [ranked_sections(workspace.index, "semantic", query["prompt"], 3) for query in queries]
    noise = sorted(
        top[0][1] if top else 0 for top, q in zip(tops, queries, strict=True) if not q["relevant"]
    )
    bar = noise[int(len(noise) * 0.9) - 1] if bar is None else bar
    return [
        [section_note(workspace.index, row).id for row, s in top if s > bar] for top in tops
    ], bar


def with_triggers(name, notes):
    rows = read_lines(OWN_DATA / "triggers.jsonl")
    triggers = {row["id"]: row["triggers"] for row in rows if row["set"] == name}
    return [note | {"triggers": triggers[note["id"]]} for note in notes]


def rows(model):
    for name in SETS:
        data = json.loads((OWN_DATA / name).read_bytes())
        methods = {
            "Tiers": ("", data["notes"]),
            "with a model's triggers": ("", with_triggers(name, data["notes"])),
            "with embeddings": (model, data["notes"]),
        }
        queries, results = data["queries"], {method: [] for method in (*methods, "BM25")}
        for method, (embed_model, own) in methods.items():
            with scratch_workspace(embed_model) as workspace:
                bar = None
                for notes in (own, distractors()[: 1000 - len(own)]):
                    store(workspace, notes)
                    results[method].append(scores(queries, recalled(workspace, queries)))
                    if method == "Tiers":
                        shown, bar = by_bm25(workspace, queries, bar)
                        results["BM25"].append(scores(queries, shown))
        yield from (
            (name * (method == "Tiers"), method, *figures) for method, figures in results.items()
        )


def report(model):
    table(
        "Prompt recall (relevant note / silence)",
        ("Set", "Method", "80 notes", "1,000 notes"),
        rows(model),
    )
