"""The offline figures on bench/data, as floors. Raise one when a change earns it."""

import json
import re

import lessons
import pytest
import recall
import updates
from published import OWN_DATA, read_lines, written_prompts

from tiers.language.relation import relate
from tiers.learning.thinkers.rules import operations_for
from tiers.state.messages import Turn


def numbers(scores):
    return [int(number) for number in re.findall(r"\d+", str(scores))]


@pytest.mark.parametrize(
    ("name", "merged", "caught"),
    [("pairs.jsonl", 77, 98), ("pairs-more.jsonl", 13, 97), ("pairs-held-out.jsonl", 27, 82)],
)
def test_pairs(name, merged, caught):
    pairs = read_lines(OWN_DATA / name)
    scores = numbers(updates.scores(pairs, [relate(p["old"], p["new"]).name for p in pairs]))
    assert (scores[0], scores[1] >= merged, scores[2] >= caught) == (0, True, True), scores


@pytest.mark.parametrize(
    ("name", "has_triggers", "found", "silent"),
    [
        ("knowledge.json", False, 48, 100),
        ("knowledge-ml.json", False, 30, 100),
        ("knowledge-mobile.json", False, 32, 95),
        ("knowledge.json", True, 85, 100),
        ("knowledge-ml.json", True, 78, 100),
        ("knowledge-mobile.json", True, 78, 95),
    ],
)
def test_prompt_recall(shop, name, has_triggers, found, silent):
    data = json.loads((OWN_DATA / name).read_bytes())
    notes = recall.with_triggers(name, data["notes"]) if has_triggers else data["notes"]
    with shop.open() as workspace:
        recall.store(workspace, notes)
        shown = recall.recalled(workspace, data["queries"])
    scores = numbers(recall.scores(data["queries"], shown))
    assert (scores[0] >= found, scores[1] >= silent) == (True, True), scores


@pytest.mark.parametrize(
    ("name", "right", "noise"),
    [
        ("errors.json", 95, 0),
        ("errors-more.json", 97, 2),
        ("errors-held-out.json", 95, 2),
        ("errors-tools.json", 95, 2),
        ("errors-tools-more.json", 88, 14),
    ],
)
def test_error_matching(shop, name, right, noise):
    data = json.loads((OWN_DATA / name).read_bytes())
    with shop.open() as workspace:
        lessons.store(workspace, data["lessons"])
        shown = [lessons.matched(workspace, q["command"], q["error"]) for q in data["queries"]]
    scores = numbers(lessons.scores(data["queries"], shown))
    assert (scores[0] >= right, scores[1], scores[2] <= noise) == (True, 0, True), scores


def test_word_rules_keep_lasting_prompts_and_load_no_other():
    kinds = {"durable": [], "none": []}
    for prompt in written_prompts():
        turn = Turn(1, "k", None, "", "", "", 1, "user", "", prompt.context, prompt.text)
        kinds[prompt.label].append({op.origin for op in operations_for(turn) if op.op == "ADD"})
    kept = {label: sum(map(bool, found)) / len(found) for label, found in kinds.items()}
    loaded = sum(bool(found - {"mentioned"}) for found in kinds["none"])
    assert (kept["durable"] >= 0.6, kept["none"] <= 0.11, loaded) == (True, True, 0), (kept, loaded)
