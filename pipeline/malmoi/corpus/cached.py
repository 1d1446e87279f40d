"""Finds the texts that the cache lacks, and reads every text's analysis from it, shard by shard."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.worker import FIELDS
from malmoi.store.cache import Cache
from malmoi.store.join import PARTS, positions_among
from malmoi.store.spill import Spill
from malmoi.store.stage import Context, StartAgain
from malmoi.store.stash import Stash
from malmoi.support.arrays import Array, offsets_of

_CACHE_LOST = "A part of the cache is missing or damaged. Its texts are analysed again."


def missing_from(cache: Cache, texts: Stash, context: Context) -> Array:
    """By document: whether it is the first with a text that the cache lacks."""
    sizes: dict[Path, int] = {}
    cached_then_own = chain(cache.keys(sizes), _keys(texts))
    first = positions_among(_keys(texts), cached_then_own, context.spill(PARTS))
    cached = sum(sizes.values())
    is_missing: Array = first == np.arange(cached, cached + len(first), dtype=np.int32)
    return is_missing


def analyses_of(texts: Stash, cache: Cache, context: Context) -> Iterator[pa.Table]:
    """For each shard, a row per morpheme. `doc` counts from the start of the shard."""
    by_shard = _by_shard(texts, cache, context)
    return context.machine.map(_flattened, by_shard.groups(one_by_one=True))


def _keys(texts: Stash) -> Iterator[pa.ChunkedArray]:
    return (shard["key"] for shard in texts)


def _by_shard(texts: Stash, cache: Cache, context: Context) -> Spill:
    """Each document's analysis, sorted into the shards in one pass over the cache."""
    sizes: dict[Path, int] = {}
    # Each document's row in the cache, counted through all batches.
    rows = positions_among(_keys(texts), cache.keys(sizes), context.spill(PARTS))
    if rows.min() < 0:
        raise StartAgain(_CACHE_LOST)
    docs_by_row = np.argsort(rows, kind="stable")
    batch_starts = offsets_of(np.array(list(sizes.values()))).astype(rows.dtype)
    bounds = np.searchsorted(rows, batch_starts, sorter=docs_by_row)
    shard_ends = np.cumsum(texts.sizes)

    spill = context.spill(len(shard_ends))
    for number, path in enumerate(sizes):
        docs = np.sort(docs_by_row[bounds[number] : bounds[number + 1]]).astype(np.int32)
        if not len(docs):
            continue
        batch = cache.read(path, *FIELDS)
        if batch is None:
            raise StartAgain(_CACHE_LOST)
        analyses = _with_plain_forms(batch.take(rows[docs] - batch_starts[number]))
        spill.add(analyses.append_column("doc", [docs]), np.searchsorted(shard_ends, docs, "right"))
    return spill


def _with_plain_forms(analyses: pa.Table) -> pa.Table:
    """Coded ones would take the whole dictionary along into every shard."""
    forms = analyses["form"].cast(pa.list_(pa.string()))
    return analyses.set_column(analyses.column_names.index("form"), "form", forms)


def _flattened(analyses: pa.Table) -> pa.Table:
    analyses = analyses.combine_chunks().sort_by("doc")
    columns = {name: pc.list_flatten(analyses[name]) for name in FIELDS}
    columns["form"] = columns["form"].combine_chunks().dictionary_encode()
    sizes = pc.list_value_length(analyses["start"]).to_numpy()
    doc = np.repeat(np.arange(len(analyses), dtype=np.int32), sizes)
    return pa.table({"doc": doc, **columns})
