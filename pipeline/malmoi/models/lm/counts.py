"""Counts the n-grams of each order, by sorting integers.

It takes a range of contexts at a time, on several threads.
"""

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
    orders = [_unigrams(stream, vocabulary)]
    range_size = max(_AT_ONCE, len(stream) // _MOST_RANGES)
    row_at = stream  # by position: the row of the n-gram that ends there, or -1
    with ThreadPoolExecutor(threads) as pool:
        for n in range(2, order + 1):
            wants_rows = n < order  # only the next order needs them
            next_row_at = np.full(len(stream) if wants_rows else 0, -1, np.int32)
            ranges = slices_by_size(orders[-1].count, range_size)
            pieces = []
            first_row = 0
            for piece, ends, row in pool.map(
                partial(_extend, stream, row_at, vocabulary, wants_rows), ranges
            ):
                next_row_at[ends] = row + np.int32(first_row)
                pieces.append(piece)
                first_row += len(piece.token)
            row_at = next_row_at
            orders.append(_concatenated(pieces))
    return orders


def _unigrams(stream: Array, vocabulary: int) -> Ngrams:
    count = np.zeros(vocabulary, dtype=np.int32)
    np.add.at(count, stream, np.int32(1))
    root = np.zeros(vocabulary, dtype=np.int32)  # the order below has one row: the empty n-gram
    return Ngrams(
        context=root, token=np.arange(vocabulary, dtype=np.int32), suffix=root, count=count
    )


def _concatenated(pieces: list[Ngrams]) -> Ngrams:
    empty = np.zeros(0, np.int32)  # there may be no pieces
    return Ngrams(
        context=np.concatenate([empty, *(piece.context for piece in pieces)]),
        token=np.concatenate([empty, *(piece.token for piece in pieces)]),
        suffix=np.concatenate([empty, *(piece.suffix for piece in pieces)]),
        count=np.concatenate([empty, *(piece.count for piece in pieces)]),
    )


def _extend(
    stream: Array, row_at: Array, vocabulary: int, wants_rows: bool, contexts: slice
) -> tuple[Ngrams, Array, Array]:
    """The n-grams with these contexts.

    And, if wanted, where each occurrence ends and which of them it is.
    """
    next_token = stream[1:]
    next_row = row_at[1:]
    context_ends = np.flatnonzero(
        (row_at >= contexts.start) & (row_at < contexts.stop) & (stream != END)
    )
    keys = (row_at[context_ends] - np.int64(contexts.start)) * vocabulary + next_token[context_ends]
    keys, order = _sorted(keys)
    is_new = changes(keys)
    bounds = bounds_of(is_new)
    example = context_ends[order[bounds[:-1]]]  # one occurrence of each n-gram
    ngrams = Ngrams(
        context=row_at[example],
        token=next_token[example],
        suffix=next_row[example],
        count=np.diff(bounds).astype(np.int32),
    )
    if not wants_rows:
        return ngrams, np.zeros(0, np.int64), np.zeros(0, np.int32)
    row = np.empty(len(context_ends), np.int32)
    row[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return ngrams, context_ends + 1, row


def _sorted(keys: Array) -> tuple[Array, Array]:
    """The keys in order, and where each came from. It may overwrite `keys`."""
    index_bits = len(keys).bit_length()
    key_bits = int(keys.max(initial=0)).bit_length()
    if key_bits + index_bits > 63:
        order = np.argsort(keys)
        return keys[order], order
    # Sorting plain integers is several times as fast as argsort, so each key carries its index.
    keys <<= index_bits
    keys |= np.arange(len(keys))
    keys.sort()
    index_mask = (1 << index_bits) - 1
    return keys >> index_bits, keys & index_mask
