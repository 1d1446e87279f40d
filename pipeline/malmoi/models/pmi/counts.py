"""Counts the pairs of different terms that occur together. No pair spans two documents."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import TermIds
from malmoi.store.spill import Spill
from malmoi.support.arrays import Array, changes, count_distinct, slices_by_size, sum_by_key

PARTS = 256  # by the last byte of the first term's id
_PRODUCTS_AT_ONCE = 20_000_000


@dataclass(frozen=True)
class Pairs:
    a: Array
    b: Array
    count: Array
    as_a: Array  # by term: how many of all `total` events have it on that side
    as_b: Array
    total: float


def within_window(
    shards: Iterable[TermIds],
    terms: int,
    window: int,
    min_count: int,
    spill: Spill,
    *,
    ordered: bool,
) -> Pairs:
    """An event is a pair of positions. Without order, each pair stands for both of its orders."""
    as_a, as_b = np.zeros(terms), np.zeros(terms)
    for shard in shards:
        sentence, term, keys = (
            np.cumsum(changes(shard.doc, shard.sentence)),
            shard.term.astype(np.int64),
            [],
        )
        for distance in range(1, window + 1):
            a, b = term[:-distance], term[distance:]
            together = (sentence[:-distance] == sentence[distance:]) & (a != b)
            keys.append(
                (a << 32 | b if ordered else np.minimum(a, b) << 32 | np.maximum(a, b))[together]
            )
        pairs, count = count_distinct(np.concatenate(keys))
        as_a += np.bincount(pairs >> 32, count, terms)
        as_b += np.bincount(pairs & 0xFFFFFFFF, count, terms)
        spill.add(
            pa.table({"pair": pairs, "count": count.astype(np.int32)}),
            (pairs >> 32).astype(np.uint8),
        )
    found = [(np.zeros(0, np.int64),) * 2]
    for group in spill.groups():
        pairs, count = sum_by_key(
            group["pair"].to_numpy(), group["count"].to_numpy().astype(np.int64)
        )
        found.append((pairs[count >= min_count], count[count >= min_count]))
    pairs, count = sum_by_key(*map(np.concatenate, zip(*found, strict=True)))
    a, b = pairs >> 32, pairs & 0xFFFFFFFF
    if ordered:
        return Pairs(a, b, count, as_a, as_b, as_a.sum())
    both, order = as_a + as_b, np.argsort(np.append(b, a), kind="stable")
    return Pairs(
        np.append(b, a)[order],
        np.append(a, b)[order],
        np.tile(count, 2)[order],
        both,
        both,
        both.sum(),
    )


def within_units(
    shards: Iterable[TermIds], terms: int, documents: int | None, min_count: int
) -> Pairs:
    """An event is one of `documents` documents or, without that, a sentence. A term counts once in each."""
    from scipy import sparse

    blocks = []
    for shard in shards:
        unit = (
            np.cumsum(changes(shard.doc) if documents else changes(shard.doc, shard.sentence)) - 1
        )
        blocks.append(
            sparse.csr_array((np.ones(len(unit), bool), (unit, shard.term)), (unit[-1] + 1, terms))
        )
    holds = sparse.vstack(blocks, format="csr").astype(np.int32)
    units = holds.sum(axis=0)
    holds.data *= units[holds.indices] >= min_count
    holds.eliminate_zeros()
    by_term, found = holds.T.tocsr(), []
    for rows in slices_by_size(by_term @ np.diff(holds.indptr).astype(np.int64), _PRODUCTS_AT_ONCE):
        cells = (by_term[rows] @ holds).tocoo()
        a = cells.row + rows.start
        kept = (cells.data >= min_count) & (a != cells.col)
        found.append(sum_by_key(a[kept].astype(np.int64) << 32 | cells.col[kept], cells.data[kept]))
    pairs, count = map(np.concatenate, zip(*found, strict=True))
    return Pairs(pairs >> 32, pairs & 0xFFFFFFFF, count, units, units, documents or holds.shape[0])
