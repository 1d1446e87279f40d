"""Chooses the documents to drop as duplicates, a block at a time.

Going from the earliest document to the latest, it keeps each that is near no kept one.
So the result depends neither on the order of the input nor on the size of the blocks.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.duplicates.grams import Grams, compared_letters
from malmoi.corpus.duplicates.join import NONE, Lookup, keepers
from malmoi.corpus.duplicates.order import precedence
from malmoi.store.machine import give_back_memory
from malmoi.store.stage import Context
from malmoi.store.stash import Stash
from malmoi.support.arrays import Array

_THRESHOLDS = {"exact": 1.0, "near": 0.8}
_PARTS = 4096
_SAMPLE_PER_PART = 8
_BLOCKS_IN_MEMORY = 60  # a block's sets, index and copies take several times its size

# Working columns.
_LETTERS = " letters"
_PRECEDENCE = " precedence"


def with_originals(
    shards: Iterable[pa.Table], kind: str, context: Context
) -> Iterator[tuple[pa.Table, pa.Array]]:
    """All documents, and for each the id of the one that is kept in its place, or null."""
    threshold = _THRESHOLDS[kind]
    grams = Grams(threshold)
    documents = context.stash(_prepared(shard, grams) for shard in shards)

    kept = context.stash([])  # the ids and sets of the earlier blocks
    for block in context.tracked(_earliest_first(documents, context), sum(documents.sizes), len):
        if context.machine.is_short_of_memory():
            give_back_memory()  # numba cannot use what Arrow has freed
        ids = block["id"].combine_chunks()
        sets = grams.sets(block[_LETTERS].combine_chunks())
        originals = _originals_among(kept, sets, threshold)

        is_new = originals.is_null()
        new = pa.table({"id": ids, "set": sets}).filter(is_new)
        within = _ids_at(new["id"], keepers(new["set"].combine_chunks(), threshold))
        originals = pc.replace_with_mask(originals, is_new, within)

        kept.append(new.filter(within.is_null()))
        yield block.drop_columns([_LETTERS, _PRECEDENCE]), originals


def _prepared(shard: pa.Table, grams: Grams) -> pa.Table:
    letters = compared_letters(shard["text"])
    grams.count(letters)
    return shard.append_column(_LETTERS, letters).append_column(_PRECEDENCE, precedence(shard))


def _earliest_first(documents: Stash, context: Context) -> Iterator[pa.Table]:
    """Sorted blocks that fit in memory. A sample of the keys tells where to cut them."""
    step = sum(documents.sizes) // (_PARTS * _SAMPLE_PER_PART) + 1
    sample = [shard[_PRECEDENCE][::step].to_numpy() for shard in documents]
    keys = np.sort(np.concatenate(sample))
    cuts = keys[np.arange(1, _PARTS) * len(keys) // _PARTS]

    spill = context.spill(_PARTS)
    for shard in documents:
        spill.add(shard, np.searchsorted(cuts, shard[_PRECEDENCE].to_numpy()))
    for block in spill.groups(context.machine.memory // _BLOCKS_IN_MEMORY):
        yield block.sort_by(_PRECEDENCE)


def _originals_among(kept: Stash, sets: pa.LargeListArray, threshold: float) -> pa.Array:
    """For each set, the id of the earliest kept document that is near it, or null."""
    originals = pa.nulls(len(sets), pa.large_string())
    if not kept.sizes:
        return originals
    lookup = Lookup(sets, threshold)
    for earlier in kept:
        rows = lookup.first_near(earlier["set"].combine_chunks())
        originals = pc.coalesce(originals, _ids_at(earlier["id"], rows))
    return originals


def _ids_at(ids: pa.ChunkedArray, rows: Array) -> pa.Array:
    return ids.take(pa.array(rows, mask=rows == NONE)).combine_chunks()
