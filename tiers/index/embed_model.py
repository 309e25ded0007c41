"""Finding the files of a sentence model, by name or in a folder."""

from __future__ import annotations

import os
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

from tiers.project.activity import report_health
from tiers.project.paths import Project, user_folder
from tiers.system.errors import TiersError
from tiers.text.width import shorten

if TYPE_CHECKING:
    from tiers.index.embed import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS = ("onnx/model.onnx", "model.onnx")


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
        cache = os.path.join(project.cache_folder, "vectors.db")
        return Embedder(cache, name, weights, folder / "tokenizer.json")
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
    if not (folder / "tokenizer.json").is_file():
        _download(name, folder)
    return folder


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
