"""A named encoder's vectors. They are saved by text, so that no night and no resumed run encodes a text twice."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from malmoi.korean.normalize import normalize
from malmoi.models.embeddings.encoder import Encoder
from malmoi.models.embeddings.settings import EmbeddingsSettings
from malmoi.models.vectors.ngram_vectors import matrix_of, with_vectors
from malmoi.store.cache import Cache
from malmoi.store.stage import Context, StartAgain
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, hashes_of, ranges
from malmoi.support.batches import batches_by_size

_BATCH = 20_000  # documents
_SAVED_AT_ONCE = 30_000  # characters, which is some seconds of work


def cached_vectors(
    documents: Table, settings: EmbeddingsSettings, context: Context
) -> tuple[Array, Iterator[Array]]:
    """The documents' keys in the cache, and their vectors in batches."""
    saved = context.cache({"encoder": settings.revision})
    keys = np.concatenate([hashes_of(shard["text"]) for shard in documents.shards("text")])
    _encode_new(documents, keys, saved, settings, context)
    vectors = _gathered(keys, saved, context.scratch)
    return keys, (
        np.array(vectors[start : start + _BATCH]) for start in range(0, len(keys), _BATCH)
    )


def _encode_new(
    documents: Table, keys: Array, saved: Cache, settings: EmbeddingsSettings, context: Context
) -> None:
    known = [batch["key"].to_numpy() for batch in saved.batches("key")]
    is_new = np.zeros(len(keys), bool)
    is_new[np.unique(keys, return_index=True)[1]] = True
    is_new &= ~np.isin(keys, np.concatenate([keys[:0], *known]))
    if not is_new.any():
        return

    context.notes.append(f"{np.count_nonzero(is_new):,} new texts were encoded.")
    encoder = Encoder(str(settings.encoder), str(settings.revision))
    texts = (text for shard in documents.shards("text") for text in shard["text"].to_pylist())
    new = ((key, text) for key, text, wanted in zip(keys, texts, is_new, strict=True) if wanted)
    batches = batches_by_size(new, lambda pair: len(pair[1]), _SAVED_AT_ONCE)
    for batch in context.tracked(batches, int(is_new.sum()), len):
        vectors = encoder.encode([normalize(text).text for _, text in batch])
        saved.add(with_vectors(pa.table({"key": np.array([key for key, _ in batch])}), vectors))


def _gathered(keys: Array, saved: Cache, scratch: Path) -> Array:
    """A row for each key, in a file, since they may not fit in memory."""
    order = np.argsort(keys)
    in_order = keys[order]
    is_found = np.zeros(len(keys), bool)
    vectors = None
    for batch in saved.batches():
        own = batch["key"].to_numpy()
        matrix = matrix_of(batch)
        if vectors is None:
            shape = (len(keys), matrix.shape[1])
            vectors = np.memmap(scratch / "vectors", np.float32, "w+", shape=shape)
        first = np.searchsorted(in_order, own)
        copies = np.searchsorted(in_order, own, side="right") - first
        rows = order[ranges(first, copies)]
        vectors[rows] = matrix.repeat(copies, axis=0)
        is_found[rows] = True
    if vectors is None or not is_found.all():
        raise StartAgain("Some saved embeddings were damaged. Their texts are encoded again.")
    return vectors
