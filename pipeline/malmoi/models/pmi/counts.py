"""Counts the pairs of different terms that occur together. No pair spans two documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import TermIds
from malmoi.store.spill import Spill
from malmoi.support.arrays import Array, changes, count_distinct, slices_by_size, sum_by_key

if TYPE_CHECKING:
    from scipy.sparse import csr_array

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
    as_a = np.zeros(terms)
    as_b = np.zeros(terms)
    for shard in shards:
        keys, count = count_distinct(_window_keys(shard, window, ordered=ordered))
        as_a += np.bincount(keys >> 32, count, terms)
        as_b += np.bincount(keys & 0xFFFFFFFF, count, terms)
        part = (keys >> 32).astype(np.uint8)
        spill.add(pa.table({"pair": keys, "count": count.astype(np.int32)}), part)

    keys, count = _frequent_pairs(spill, min_count)
    a = keys >> 32
    b = keys & 0xFFFFFFFF
    if ordered:
        return Pairs(a, b, count, as_a, as_b, as_a.sum())
    # Add each pair's mirror image, and sort by the first term again.
    order = np.argsort(np.append(b, a), kind="stable")
    on_either_side = as_a + as_b
    return Pairs(
        a=np.append(b, a)[order],
        b=np.append(a, b)[order],
        count=np.tile(count, 2)[order],
        as_a=on_either_side,
        as_b=on_either_side,
        total=on_either_side.sum(),
    )


def _window_keys(shard: TermIds, window: int, *, ordered: bool) -> Array:
    """`a << 32 | b` for each event. Without order, `a` is the lower id."""
    sentence = np.cumsum(changes(shard.doc, shard.sentence))
    term = shard.term.astype(np.int64)
    keys = []
    for distance in range(1, window + 1):
        a = term[:-distance]
        b = term[distance:]
        together = (sentence[:-distance] == sentence[distance:]) & (a != b)
        if ordered:
            keys.append((a << 32 | b)[together])
        else:
            keys.append((np.minimum(a, b) << 32 | np.maximum(a, b))[together])
    return np.concatenate(keys)


def _frequent_pairs(spill: Spill, min_count: int) -> tuple[Array, Array]:
    """Their keys, in order, and their counts over all shards."""
    kept_keys = [np.zeros(0, np.int64)]  # the spill may be empty
    kept_counts = [np.zeros(0, np.int64)]
    for group in spill.groups():
        keys, count = sum_by_key(
            group["pair"].to_numpy(), group["count"].to_numpy().astype(np.int64)
        )
        is_frequent = count >= min_count
        kept_keys.append(keys[is_frequent])
        kept_counts.append(count[is_frequent])
    return sum_by_key(np.concatenate(kept_keys), np.concatenate(kept_counts))


def within_units(
    shards: Iterable[TermIds], terms: int, documents: int | None, min_count: int
) -> Pairs:
    """An event is one of `documents` documents or, without that, a sentence.

    A term counts once in each.
    """
    holds = _incidence_matrix(shards, terms, by_document=bool(documents))
    units = holds.sum(axis=0)  # by term: how many hold it
    holds.data *= units[holds.indices] >= min_count  # a rarer term is in no frequent pair
    holds.eliminate_zeros()

    by_term = holds.T.tocsr()
    products = by_term @ np.diff(holds.indptr).astype(np.int64)  # what each term's row costs
    kept_keys = []
    kept_counts = []
    for rows in slices_by_size(products, _PRODUCTS_AT_ONCE):
        cells = (by_term[rows] @ holds).tocoo()
        a = cells.row + rows.start
        b = cells.col
        kept = (cells.data >= min_count) & (a != b)
        keys, count = sum_by_key(a[kept].astype(np.int64) << 32 | b[kept], cells.data[kept])
        kept_keys.append(keys)
        kept_counts.append(count)
    keys = np.concatenate(kept_keys)
    count = np.concatenate(kept_counts)
    total = documents or holds.shape[0]
    return Pairs(keys >> 32, keys & 0xFFFFFFFF, count, units, units, total)


def _incidence_matrix(shards: Iterable[TermIds], terms: int, *, by_document: bool) -> "csr_array":
    """A row for each document or sentence, with a 1 for each term that it holds."""
    from scipy import sparse

    blocks = []
    for shard in shards:
        begins = changes(shard.doc) if by_document else changes(shard.doc, shard.sentence)
        unit = np.cumsum(begins) - 1
        present = np.ones(len(unit), bool)  # as booleans, repeats do not add up
        blocks.append(sparse.csr_array((present, (unit, shard.term)), (unit[-1] + 1, terms)))
    return sparse.vstack(blocks, format="csr").astype(np.int32)
