"""Finding the files of a sentence model, by name or in a folder."""

from __future__ import annotations

import os
import re
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

from tiers.index.vectors import vectors_file
from tiers.project.activity import report_health
from tiers.project.paths import Project, user_folder
from tiers.system.errors import TiersError
from tiers.text.width import shorten

if TYPE_CHECKING:
    from tiers.index.embed import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_LARGEST_GRAPH = 10_000_000


def open_embedder(project: Project, name: str) -> Embedder | None:
    """None if the model cannot be had: all then works lexically, and `doctor` says why."""
    try:
        embedder = load_embedder(project, name)
    except TiersError as error:
        report_health(project, "embeddings", str(error))
        return None
    report_health(project, "embeddings")
    return embedder


def load_embedder(project: Project, name: str) -> Embedder:
    try:
        from tiers.index.embed import Embedder

        folder = _folder(name)
        weights = next((folder / file for file in _WEIGHTS if (folder / file).is_file()), None)
        if not weights:
            raise TiersError(f"{folder} holds no model.onnx; set embed_model to an ONNX model.")
        return Embedder(vectors_file(project), name, weights, folder / "tokenizer.json")
    except ImportError:
        raise TiersError(
            "Embeddings need their libraries; install Tiers with the `embed` extra."
        ) from None
    except (TiersError, sqlite3.DatabaseError):
        raise
    except Exception as error:  # noqa: BLE001 - the hub, the tokenizer and ONNX share no base class
        cause = shorten(str(error), 160)
        raise TiersError(f"Cannot load the model {name} ({cause}); check embed_model.") from None


def _folder(name: str) -> Path:
    given = Path(name).expanduser()
    if given.is_absolute():
        return given
    folder = Path(
        user_folder("XDG_CACHE_HOME", ".cache"), "tiers", "models", name.replace("/", "--")
    )
    if not (folder / "tokenizer.json").is_file() or _lacks_data(folder):
        _download(name, folder)
    return folder


def _lacks_data(folder: Path) -> bool:
    """Whether a model is only the graph of a large one, whose weights are in a file beside it."""
    graph = folder / _WEIGHTS[0]
    if not graph.is_file() or graph.stat().st_size > _LARGEST_GRAPH:
        return False
    names = set(re.findall(rb"model\.onnx[_.]data(?:_\d+)?", graph.read_bytes()))
    return any(not graph.with_name(name.decode()).is_file() for name in names)


def _download(name: str, folder: Path) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    model, _, revision = name.partition("@")
    # The tokenizer comes last, and so marks a download that was finished.
    for files in ([f"{weights}*" for weights in _WEIGHTS], ["tokenizer.json"]):
        snapshot_download(
            model,
            revision=revision or _REVISIONS.get(model),
            allow_patterns=files,
            local_dir=folder,
        )
