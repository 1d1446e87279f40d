"""A shard's texts as they are analysed, and the way back to offsets in the texts as given."""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.analysis import KEY
from malmoi.korean.analyzer import AnalyzerName
from malmoi.korean.normalize import Normalized, may_change, normalize
from malmoi.support.arrays import Array, offsets_of


def normalized_shard(analyzer: AnalyzerName, given: pa.Table) -> pa.Table:
    """`text`, its `key` in the cache, and the `starts` and `ends` of `Normalized`, which most lack."""
    texts = given["text"].combine_chunks()
    is_changed = may_change(given["text"]) if analyzer == "kiwi" else np.zeros(len(texts), bool)
    changed = list(map(normalize, texts.filter(is_changed).to_pylist()))
    new_texts = pa.array([each.text for each in changed], texts.type)
    texts = pc.replace_with_mask(texts, pa.array(is_changed), new_texts)
    keys = [
        blake2b(text, digest_size=16).digest() for text in texts.cast(pa.large_binary()).to_pylist()
    ]
    return pa.table({"text": texts, "key": pa.array(keys, KEY), **_maps(changed, is_changed)})


def _maps(changed: list[Normalized], is_changed: Array) -> dict[str, pa.Array]:
    sizes = np.zeros(len(is_changed), np.int64)
    sizes[is_changed] = [0 if each.starts is None else len(each.starts) for each in changed]
    moved = [each for each in changed if each.starts is not None]
    maps = {}
    for name in ("starts", "ends"):
        values = np.concatenate([np.zeros(0, np.int32), *(getattr(each, name) for each in moved)])
        maps[name] = pa.LargeListArray.from_arrays(offsets_of(sizes), values)
    return maps


def as_given(morphemes: pa.Table, texts: pa.Table) -> tuple[Array, Array]:
    """`Normalized.span` for all morphemes of a shard at once: their starts and lengths."""
    start = morphemes["start"].to_numpy().copy()
    length = morphemes["length"].to_numpy().copy()
    doc = morphemes["doc"].to_numpy()
    map_sizes = pc.list_value_length(texts["starts"]).to_numpy()
    moved = np.flatnonzero((map_sizes > 0)[doc])
    if not len(moved):
        return start, length

    # The texts' maps lie end to end.
    position = offsets_of(map_sizes)[doc[moved]] + start[moved]
    size = length[moved]
    start[moved] = pc.list_flatten(texts["starts"]).to_numpy()[position]
    end = pc.list_flatten(texts["ends"]).to_numpy()[position + size - 1]
    length[moved] = np.where(size > 0, end - start[moved], 0)
    return start, length
