"""Turns texts into vectors with a sentence-transformers model."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from malmoi.support.arrays import Array
from malmoi.support.batches import batches_by_size, in_batches
from malmoi.support.hub import SAFE_WEIGHTS, loading, model_folder, resolve_revision, tokenizable

__all__ = ["Encoder", "resolve_revision"]

_BATCH_TOKENS = 1024  # on a CPU, a larger batch only adds padding and misses the cache
_TOKENIZED_AT_ONCE = 256  # texts


class _Piece(NamedTuple):
    row: int  # of the text that it is part of
    text: str
    tokens: int


class Encoder:
    """A text longer than the model's window gets the mean of its pieces, weighted by their tokens."""

    def __init__(self, name: str, revision: str) -> None:
        folder = model_folder(name, revision)
        from sentence_transformers import SentenceTransformer

        with loading(name):
            self._model = SentenceTransformer(
                str(folder),
                local_files_only=True,
                trust_remote_code=False,
                use_kernels=False,
                model_kwargs=dict(SAFE_WEIGHTS),
            )
        self.dim: int = self._model.get_embedding_dimension()
        self._room = _room(self._model)
        self._lock = threading.Lock()  # each call changes the tokenizer's settings

    def encode(self, texts: Sequence[str]) -> Array:
        """A unit row per document."""
        prompt = self._prompt("document", "passage", "corpus")
        return self._encode(texts, self._model.encode_document, prompt)

    def encode_queries(self, texts: Sequence[str]) -> Array:
        """The same as `encode`, unless the model declares prompts."""
        return self._encode(texts, self._model.encode_query, self._prompt("query"))

    def _prompt(self, *names: str) -> str:
        """The first of them that the model declares, or else its default one."""
        for name in (*names, self._model.default_prompt_name):
            if prompt := self._model.prompts.get(name):
                return str(prompt)
        return ""

    def _encode(self, texts: Sequence[str], encode: Callable[..., Array], prompt: str) -> Array:
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        sums = np.zeros((len(row_of), self.dim), np.float32)
        with self._lock:
            pieces: list[_Piece] = []
            for group in in_batches(row_of, _TOKENIZED_AT_ONCE):
                pieces += self._pieces(
                    [(row_of[text], tokenizable(text)) for text in group], prompt
                )
            pieces.sort(key=lambda piece: -piece.tokens)  # so that a batch needs little padding
            for batch in batches_by_size(pieces, lambda piece: piece.tokens, _BATCH_TOKENS):
                vectors = encode(
                    [piece.text for piece in batch],
                    prompt=prompt,
                    batch_size=len(batch),
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
                for piece, vector in zip(batch, vectors, strict=True):
                    sums[piece.row] += piece.tokens * vector
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        np.divide(sums, lengths, out=sums, where=lengths > 0)
        return sums[[row_of[text] for text in texts]]

    def _pieces(self, texts: list[tuple[int, str]], prompt: str) -> Iterator[_Piece]:
        """Each text comes with its row."""
        if self._room is None:
            yield from (_Piece(row, text, 1) for row, text in texts)
            return
        tokenized = self._model.tokenizer(
            [prompt + text for _, text in texts],
            add_special_tokens=False,
            return_offsets_mapping=True,
            verbose=False,
        )
        for (row, text), spans in zip(texts, tokenized["offset_mapping"], strict=True):
            if len(spans) <= self._room or len(text) < 2:
                yield _Piece(row, text, max(len(spans), 1))
            else:
                starts = [start - len(prompt) for start, end in spans if end > len(prompt)]
                room = max(self._room - (len(spans) - len(starts)), 1)
                # A part may have more tokens alone than in its text, so each is counted again.
                yield from self._pieces([(row, part) for part in _cut(text, starts, room)], prompt)


def _room(model: Any) -> int | None:
    """The tokens that fit beside the model's own marks. A static model has no window."""
    if model.max_seq_length in (None, math.inf):
        return None
    limits = [getattr(model[0], name, None) for name in ("query_length", "document_length")]
    window = min(limit for limit in (model.max_seq_length, *limits) if limit)
    marks = model.preprocess([""])["input_ids"].shape[-1]
    return int(window - marks)


def _cut(text: str, starts: list[int], room: int) -> list[str]:
    """Into nearly equal parts, at spaces where there are any. `starts` are the tokens' places."""
    count = math.ceil(len(starts) / room)
    cuts = set()
    for part in range(1, count):
        token = len(starts) * part // count
        earliest = starts[token - room // 8]
        space = text.rfind(" ", max(earliest, 0), starts[token] + 1)
        cuts.add(space if space > 0 else starts[token])
    inside = sorted(cut for cut in cuts if 0 < cut < len(text)) or [len(text) // 2]
    return [text[start:stop].strip() for start, stop in pairwise([0, *inside, len(text)])]
