"""Counts the n-grams of each order, by sorting integers: a range of contexts at a time, on several threads."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from malmoi.models.lm.tokens import END
from malmoi.support.arrays import Array, bounds_of, changes, slices_by_size

_AT_ONCE = 1_500_000  # occurrences in a range; each takes about 50 bytes while it is sorted
_MOST_RANGES = 64  # each costs a pass over the text


@dataclass
class Ngrams:
    """The distinct n-grams of one order, sorted by context and then token."""

    context: Array  # the n-gram without its last token, as a row of the order below
    token: Array
    suffix: Array  # the n-gram without its first token, likewise
    count: Array


def count_ngrams(stream: Array, vocabulary: int, order: int, threads: int) -> list[Ngrams]:
    root, counts = np.zeros(vocabulary, dtype=np.int32), np.zeros(vocabulary, dtype=np.int32)
    np.add.at(counts, stream, np.int32(1))
    orders = [Ngrams(root, np.arange(vocabulary, dtype=np.int32), root, counts)]
    row_at = stream  # by position: the row of the n-gram that ends there, or -1
    with ThreadPoolExecutor(threads) as pool:
        for n in range(2, order + 1):
            next_row_at = np.full(len(stream) if n < order else 0, -1, np.int32)
            ranges = slices_by_size(orders[-1].count, max(_AT_ONCE, len(stream) // _MOST_RANGES))
            pieces, rows = [[root[:0]] * 4], 0
            for columns, ends, row in pool.map(
                partial(_extend, stream, row_at, vocabulary, n < order), ranges
            ):
                next_row_at[ends] = row + np.int32(rows)
                pieces.append(columns)
                rows += len(columns[0])
            row_at = next_row_at
            orders.append(Ngrams(*map(np.concatenate, zip(*pieces, strict=True))))
    return orders


def _extend(
    stream: Array, row_at: Array, vocabulary: int, wants_rows: bool, contexts: slice
) -> tuple[list[Array], Array, Array]:
    """The n-grams with these contexts; and, if wanted, where each occurrence ends and which of them it is."""
    starts = np.flatnonzero((row_at >= contexts.start) & (row_at < contexts.stop) & (stream != END))
    keys = (row_at[starts] - np.int64(contexts.start)) * vocabulary + stream[1:][starts]
    keys, order = _sorted(keys)
    is_new = changes(keys)
    bounds = bounds_of(is_new)
    example = starts[order[bounds[:-1]]]
    columns = [
        row_at[example],
        stream[1:][example],
        row_at[1:][example],
        np.diff(bounds).astype(np.int32),
    ]
    if not wants_rows:
        return columns, starts[:0], stream[:0]
    row = np.empty(len(starts), np.int32)
    row[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return columns, starts + 1, row


def _sorted(keys: Array) -> tuple[Array, Array]:
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], order
    # Sorting plain integers is several times as fast as argsort.
    keys <<= bits
    keys |= np.arange(len(keys))
    keys.sort()
    return keys >> bits, keys & ((1 << bits) - 1)
