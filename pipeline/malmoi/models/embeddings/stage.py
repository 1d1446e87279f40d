"""The embeddings stage: a vector for each document."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from malmoi.models.embeddings.negated import COLUMNS, negated_in
from malmoi.models.embeddings.settings import EmbeddingsSettings
from malmoi.models.shards import tracked_shards
from malmoi.models.vectors.ngram_vectors import with_vectors
from malmoi.store.cache import KEYS_TABLE
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

KEYS = f"embeddings_{KEYS_TABLE}"
_BATCH = 20_000  # documents


def _run(tables: Tables, settings: EmbeddingsSettings, context: Context) -> Batches:
    if settings.encoder:
        from malmoi.models.embeddings.cached import cached_vectors

        keys, batches = cached_vectors(tables["documents"], settings, context)
        yield KEYS, pa.table({"key": keys})
    else:
        batches = _own_vectors(tables, context)
    first = 0
    for vectors in batches:
        docs = np.arange(first, first + len(vectors))
        first += len(vectors)
        yield "embeddings", with_vectors(pa.table({"doc": docs}), vectors)


def _own_vectors(tables: Tables, context: Context) -> Iterator[Array]:
    from malmoi.models.embeddings.own import OwnEncoder
    from malmoi.support.matrices import count_matrix

    encoder = OwnEncoder(tables)
    vocabulary = tables["vocabulary"].read("term")["term"].combine_chunks()
    negated = (pair for shard in tables["morphemes"].shards(*COLUMNS) for pair in negated_in(shard))
    waiting = next(negated, None)
    done = 0
    for shard in tracked_shards(tables, context):
        while done <= shard.doc[-1]:
            stop = min(done + _BATCH, int(shard.doc[-1]) + 1)
            rows = slice(*np.searchsorted(shard.doc, [done, stop]))
            ids, column = np.unique(shard.term[rows], return_inverse=True)
            counts = count_matrix(shard.doc[rows] - done, column, (stop - done, len(ids)))
            own = []
            while waiting and waiting[0] < stop:
                own.append((waiting[0] - done, waiting[1]))
                waiting = next(negated, None)
            yield encoder.encode(counts, vocabulary.take(ids).to_pylist(), ids, own)
            done = stop
    if termless := tables["documents"].rows - done:
        yield np.zeros((termless, encoder.dim), np.float32)


def _reads(settings: EmbeddingsSettings) -> dict[str, tuple[str, ...]]:
    if settings.encoder:
        return {"documents": ("text",)}
    return {
        "morphemes": COLUMNS,
        "terms": ("doc", "sentence", "term"),
        "vocabulary": ("term", "count"),
        "word2vec": ("vector",),
    }


EMBEDDINGS = Stage(
    name="embeddings",
    version=2,
    settings=EmbeddingsSettings,
    reads={"documents": ("doc",)},
    also_reads=_reads,
    # `vector`, a fixed_size_list<float32>, follows `doc`.
    writes={"embeddings": pa.schema({"doc": pa.int32()}), KEYS: pa.schema({"key": pa.uint64()})},
    is_made_on_demand=True,
    is_opt_in=True,
    run=_run,
)
