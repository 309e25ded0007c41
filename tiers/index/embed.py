"""Sentence vectors from an ONNX model, cached by text and model. Never on the hook path."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tiers.index.index import Index
from tiers.notes.kinds import Tier
from tiers.state.connection import open_database
from tiers.state.sql import PATIENCE, transaction

Vectors = NDArray[np.float32]
_SCHEMA = "CREATE TABLE vectors (key BLOB PRIMARY KEY, vector BLOB)"
_BATCH = 64
_MOST_CHARS = 1000
_MOST_WORDS = 25_000


class Embedder:
    def __init__(self, cache: str, name: str, weights: Path, tokenizer: Path) -> None:
        self.identity = f"{name} {weights.stat().st_size}"
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            str(weights), providers=["CPUExecutionProvider"]
        )
        self._db = open_database(cache, (_SCHEMA,), PATIENCE, is_cache=True)
        self._sections: dict[tuple[str, ...], tuple[object, list[int], Vectors]] = {}

    def close(self) -> None:
        self._db.close()

    def vectors(self, texts: Sequence[str], keep: bool = True) -> Vectors:
        """Unit vectors, one row a text. Queries are not worth keeping."""
        found = {text: vector for text in set(texts) if (vector := self.cached(text)) is not None}
        # Texts of like length pad less.
        missing = sorted(set(texts) - found.keys(), key=len)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            found.update(zip(batch, self._encode(batch), strict=True))
            rows = [(self._key(text), found[text].astype(np.float16).tobytes()) for text in batch]
            if keep:
                with transaction(self._db):
                    self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.array([found[text] for text in texts], dtype=np.float32)

    def cached(self, text: str) -> Vectors | None:
        row = self._db.execute(
            "SELECT vector FROM vectors WHERE key = ?", (self._key(text),)
        ).fetchone()
        if row:
            return np.frombuffer(row[0], np.float16).astype(np.float32)
        return None

    def cosines(self, text: str, others: Sequence[str]) -> list[float]:
        if not others:
            return []
        return list(map(float, self.vectors(others) @ self.vectors([text], keep=False)[0]))

    def nearest_sections(
        self, index: Index, text: str, tiers: tuple[Tier, ...], limit: int
    ) -> list[tuple[int, float]]:
        generation = index.get("generation")
        if tiers not in self._sections or self._sections[tiers][0] != generation:
            query = "SELECT row, text FROM sections WHERE tier = ?"
            found = [pair for tier in tiers for pair in index.db.execute(query, (tier,))]
            matrix = self.vectors([section for _, section in found])
            self._sections[tiers] = (generation, [row for row, _ in found], matrix)
        _, rows, matrix = self._sections[tiers]
        if not rows:
            return []
        similarity = matrix @ self.vectors([text], keep=False)[0]
        return [(rows[n], float(similarity[n])) for n in np.argsort(-similarity)[:limit]]

    def nearest_words(self, text: str, limit: int, least: float) -> list[str]:
        """The words of the model's own vocabulary that are closest to a text."""
        words, matrix = self._vocabulary
        similarity = matrix @ self.vectors([text])[0]
        return [words[n] for n in np.argsort(-similarity)[:limit] if similarity[n] >= least]

    @cached_property
    def _vocabulary(self) -> tuple[list[str], Vectors]:
        numbered = self._tokenizer.get_vocab()
        pieces = (piece.lstrip("▁Ġ") for piece in sorted(numbered, key=numbered.__getitem__))
        words = [word for word in pieces if len(word) > 2 and word.isalpha() and word.isascii()]
        return words[:_MOST_WORDS], self.vectors(words[:_MOST_WORDS])

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.identity}\n{text}".encode("utf-8", "replace")).digest()[:16]

    def _encode(self, texts: list[str]) -> Vectors:
        encoded = [
            self._tokenizer.encode(text[:_MOST_CHARS], padding=None).ids[:256] for text in texts
        ]
        ids = np.zeros((len(texts), max(map(len, encoded))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(encoded):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        hidden: Any = self._session.run(
            None, {i.name: given[i.name] for i in self._session.get_inputs()}
        )[0]
        if hidden.ndim == 3:
            pooled = (hidden * mask[:, :, None]).sum(axis=1)
        else:
            pooled = hidden
        return np.asarray(pooled / np.linalg.norm(pooled, axis=1, keepdims=True), dtype=np.float32)
