"""What Tiers needs of SQLite, and which of a model's files it fetches."""

import sqlite3
from fnmatch import fnmatch

import pytest

from tiers.index import embed_model, sqlite_support
from tiers.setup.install import install
from tiers.system.errors import TiersError


def test_an_old_sqlite_is_named_before_anything_is_written(bare, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(TiersError, match=r"needs SQLite 3\.32"):
        install(bare.project, ["claude"], for_user=False)
    assert not bare.store.exists()


def test_a_missing_module_is_named(bare, monkeypatch):
    monkeypatch.setitem(sqlite_support._PROBES, "FTS5", "CREATE VIRTUAL TABLE a USING absent (b)")
    with pytest.raises(TiersError, match="lacks FTS5"):
        bare.knowledge()


def test_a_large_model_comes_with_its_weights_at_the_revision_asked_for(monkeypatch):
    offered = ["onnx/model.onnx", "onnx/model.onnx_data", "onnx/model_q4.onnx", "tokenizer.json"]
    revisions = []

    def download(model, revision, allow_patterns, local_dir):
        revisions.append(revision)
        (local_dir / "onnx").mkdir(parents=True, exist_ok=True)
        for name in offered:
            if any(fnmatch(name, pattern) for pattern in allow_patterns):
                (local_dir / name).write_text("location model.onnx_data")

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    folder = embed_model._folder("big/model@v2")
    assert {path.name for path in folder.glob("onnx/*")} == {"model.onnx", "model.onnx_data"}
    assert embed_model._folder("big/model@v2") == folder
    assert revisions == ["v2"] * 2
