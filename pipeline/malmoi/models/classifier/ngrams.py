"""Finds the rows of a text's n-grams, through a hash table of their keys.

A `stream` holds the rows of some texts' tokens, with marks around each text.
"""

import numpy as np

from malmoi.models.lm.tokens import BEGIN
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

_NONE = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it mixes a key into the high bits


@jit
def hash_table(keys: Array, first_row: int) -> Array:
    """A key and its row in each slot. Most slots stay empty, so that a search is short."""
    table = np.full((3 * len(keys) + 1, 2), _NONE, np.int64)
    for place, key in enumerate(keys):
        slot = _slot(table, key)
        table[slot, 0] = key
        table[slot, 1] = first_row + place
    return table


@jit
def rows_in(stream: Array, table: Array, longest: int) -> tuple[Array, Array]:
    """The rows of all n-grams that have one, and the bounds of each text's."""
    by_length = _rows_by_length(stream, table, longest)
    rows = np.empty(by_length.size, np.int32)
    bounds = np.empty(len(stream) + 1, np.int32)
    count = texts = 0
    for end in range(len(stream)):
        # Always write, and advance only to keep it: a branch here could not be predicted.
        bounds[texts] = count
        texts += stream[end] == BEGIN
        for length in range(longest):
            rows[count] = by_length[length, end]
            count += by_length[length, end] != _NONE
    bounds[texts] = count
    return rows[:count], bounds[: texts + 1]


@jit
def longer_keys_in(stream: Array, table: Array, longest: int) -> Array:
    """Those of the n-grams that are one token longer than a longest one with a row."""
    _, keys = _extended(_rows_by_length(stream, table, longest)[-1], stream)
    return keys


@jit
def _rows_by_length(stream: Array, table: Array, longest: int) -> Array:
    """For each length and position: the row of the n-gram that ends there, if it has one."""
    rows = np.full((longest, len(stream)), _NONE, np.int32)
    for end in range(len(stream)):
        rows[0, end] = stream[end]
    for length in range(1, longest):
        ends, keys = _extended(rows[length - 1], stream)
        for at in range(len(keys)):
            rows[length, ends[at]] = table[_slot(table, keys[at]), 1]
    return rows


@jit
def _extended(rows: Array, stream: Array) -> tuple[Array, Array]:
    """Each n-gram in `rows` with its text's next token: where that stands, and their key."""
    ends = np.empty(len(stream), np.int32)
    keys = np.empty(len(stream), np.int64)
    count = 0
    for end in range(1, len(stream)):
        ends[count] = end
        keys[count] = np.int64(rows[end - 1]) << 32 | stream[end]
        count += (rows[end - 1] != _NONE) & (stream[end] != BEGIN)
    return ends[:count], keys[:count]


@jit
def _slot(table: Array, key: int) -> int:
    """The one that holds the key, or the empty one where it would go."""
    mixed = np.uint64(key) * _GOLDEN >> np.uint64(32)
    slot = int(np.int64(mixed * np.uint64(len(table)) >> np.uint64(32)))
    while (table[slot, 0] != key) & (table[slot, 0] != _NONE):
        slot -= 1  # a negative index goes on from the end
    return slot
