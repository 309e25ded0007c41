import shutil
from pathlib import Path

import pytest

from tiers.worker.run import upkeep

pytestmark = pytest.mark.model
embed = pytest.importorskip("tiers.index.embed", reason="`make model` installs the embed extra")


@pytest.fixture
def embedded(shop, embed_model):
    shop.run("init", "--embed", embed_model)
    return shop


def test_a_paraphrase_reinforces_but_a_reversal_still_replaces(embedded):
    embedded.run("remember", "the events table is partitioned by event_date")
    assert embedded.json("remember", "event_date is the partition key on events")["op"] == "NOOP"
    embedded.run("remember", "Use pnpm, not npm.")
    assert embedded.json("remember", "Use npm, not pnpm.")["op"] == "UPDATE"


def test_search_and_recall_find_by_meaning_and_hooks_stay_lexical(embedded, monkeypatch):
    # Embedding the whole vocabulary would be the slowest step of the suite.
    monkeypatch.setattr(embed, "_MOST_WORDS", 2000)
    embedded.note("a.md", "Physicians must sign every prescription.")
    upkeep(embedded.project)
    assert "Physicians" in embedded.json("search", "doctor")["results"][0]["text"]
    assert not embedded.json("search", "volcano")["results"]
    assert "Physicians" in embedded.prompt("let a doctor approve the medical treatment")


def test_vectors_are_cached_by_text_and_model(tmp_path, embed_model):
    files = (Path(embed_model, "onnx/model.onnx"), Path(embed_model, "tokenizer.json"))
    first, same, other = (embed.Embedder(str(tmp_path / "v.db"), n, *files) for n in "aab")
    first.vectors(["hello"])
    assert same.cached("hello") is not None
    assert other.cached("hello") is None


def test_a_model_given_by_name_is_loaded_from_the_cache(shop, home, embed_model):
    shutil.copytree(embed_model, home / ".cache/tiers/models/Xenova--all-MiniLM-L6-v2")
    shop.run("init", "--embed", HF_HUB_OFFLINE="1")
    assert "Xenova/all-MiniLM-L6-v2" in (shop.history / "settings.toml").read_text()


def test_if_the_model_cannot_load_all_works_lexically_and_doctor_says_so(shop, tmp_path):
    shop.configure(embed_model=str(tmp_path / "nothing"))
    shop.run("remember", "Use tabs.")
    upkeep(shop.project)
    assert shop.knowledge() == ["Use tabs."]
    assert "holds no model.onnx" in shop.run("doctor", code=1).stdout
