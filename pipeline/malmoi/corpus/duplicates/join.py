"""Finds the sets whose Jaccard similarity reaches a threshold, and misses none.

It is a prefix filter: two sets can only be that similar if they share one of their first few grams.
Those are their rarest, so an index of them gives few candidates. Each is then compared in full.
"""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from malmoi.corpus.duplicates.grams import values_and_bounds
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

NONE = -1
_ROUNDING = 1e-9  # so that 4 of 5 reaches 0.8
_ENTRY = np.dtype(
    [
        ("row", np.int32),
        ("size", np.int32),  # of that row's set
        ("rest", np.int32),  # how many of its grams there are from this one on
        ("next", np.int32),  # the entry that came before in this slot
        ("skip", np.int32),  # the next one that may be of another component
    ]
)


class _Index(NamedTuple):
    """A hash table from a gram to the rows that have it in their prefix, as linked lists."""

    grams: Array
    bounds: Array
    threshold: float
    heads: Array  # each slot's latest entry
    entries: Array
    first_entries: Array  # by row
    compared_with: Array  # by row: the last query, so that no pair is compared twice


def components(sets: pa.LargeListArray, threshold: float) -> Array:
    """A number for each set, which it shares with all to which a chain of near sets leads."""
    # A set shares more with a near one that is no smaller. So in this order less of it is indexed.
    smallest_first = np.argsort(np.diff(sets.offsets), kind="stable")
    least_shared = 2 * threshold / (1 + threshold)
    labels = np.empty(len(sets), np.int64)
    labels[smallest_first] = _components(
        _empty_index(sets.take(smallest_first), threshold, least_shared)
    )
    return labels


def keepers(sets: pa.LargeListArray, threshold: float) -> Array:
    """Going down the rows, keeps each set that is near no kept one.

    For the others it gives the first kept set that is near, and for the kept ones `NONE`.
    """
    return _keepers(_empty_index(sets, threshold, least_shared=threshold))


class Lookup:
    """Compares its sets with others, which come in several batches."""

    def __init__(self, sets: pa.LargeListArray, threshold: float) -> None:
        self._index = _empty_index(sets, threshold, least_shared=threshold)
        _add_all(self._index)

    def first_near(self, others: pa.LargeListArray) -> Array:
        """For each of its sets, the first of the others that is near it, or `NONE`."""
        self._index.compared_with[:] = NONE
        return _first_near(self._index, *values_and_bounds(others))


def _empty_index(sets: pa.LargeListArray, threshold: float, least_shared: float) -> _Index:
    """`least_shared` is the share of an indexed set that every near query holds."""
    grams, bounds = values_and_bounds(sets)
    first_entries = _first_entries(bounds, least_shared)
    entries = int(first_entries[-1])
    return _Index(
        grams,
        bounds,
        threshold,
        heads=np.full(2 ** (2 * entries).bit_length(), NONE, np.int32),
        entries=np.empty(entries, _ENTRY),
        first_entries=first_entries,
        compared_with=np.full(len(sets), NONE, np.int32),
    )


@jit
def _prefix_size(size: int, least_shared: float) -> int:
    """One more than the grams that a near set may lack."""
    return min(size, size - math.ceil(least_shared * size - _ROUNDING) + 1)


@jit
def _first_entries(bounds: Array, least_shared: float) -> Array:
    firsts = np.zeros(len(bounds), np.int64)
    for row in range(len(bounds) - 1):
        firsts[row + 1] = firsts[row] + _prefix_size(bounds[row + 1] - bounds[row], least_shared)
    return firsts


@jit
def _set(index: _Index, row: int) -> Array:
    return index.grams[index.bounds[row] : index.bounds[row + 1]]


@jit
def _slot(heads: Array, gram: np.uint64) -> np.uint64:
    return gram & np.uint64(len(heads) - 1)


@jit
def _add(index: _Index, row: int) -> None:
    grams = _set(index, row)
    for at, number in enumerate(range(index.first_entries[row], index.first_entries[row + 1])):
        slot = _slot(index.heads, grams[at])
        entry = index.entries[number]
        entry["row"] = row
        entry["size"] = len(grams)
        entry["rest"] = len(grams) - at
        entry["next"] = entry["skip"] = index.heads[slot]
        index.heads[slot] = number


@jit
def _add_all(index: _Index) -> None:
    for row in range(len(index.bounds) - 1):
        _add(index, row)


@jit
def _overlap_needed(size: int, other_size: int, threshold: float) -> int:
    return max(1, math.ceil((size + other_size) * threshold / (1 + threshold) - _ROUNDING))


@jit
def _overlap_reaches(first: Array, second: Array, needed: int) -> bool:
    """Merges two sorted sets, until one has too few grams left."""
    i = j = 0
    while 0 < needed <= min(len(first) - i, len(second) - j):
        a, b = first[i], second[j]
        needed -= a == b
        i += a <= b
        j += b <= a
    return needed == 0


@jit
def _near_rows(index: _Index, grams: Array, query: int, found: Array) -> Array:
    """The rows in the index that are near a set. `found` is room for them."""
    count = 0
    for at in range(_prefix_size(len(grams), index.threshold)):
        number = index.heads[_slot(index.heads, grams[at])]
        while number != NONE:
            entry = index.entries[number]
            number = entry["next"]
            row = entry["row"]
            needed = _overlap_needed(len(grams), entry["size"], index.threshold)
            if min(len(grams) - at, entry["rest"]) < needed or index.compared_with[row] == query:
                continue
            index.compared_with[row] = query
            if _overlap_reaches(grams, _set(index, row), needed):
                found[count] = row
                count += 1
    return found[:count]


@jit
def _keepers(index: _Index) -> Array:
    keepers = np.full(len(index.bounds) - 1, NONE)
    found = np.empty_like(keepers)
    for row in range(len(keepers)):
        near = _near_rows(index, _set(index, row), row, found)
        if len(near):
            keepers[row] = near.min()
        else:
            _add(index, row)
    return keepers


@jit
def _first_near(index: _Index, grams: Array, bounds: Array) -> Array:
    firsts = np.full(len(index.bounds) - 1, NONE)
    found = np.empty_like(firsts)
    for other in range(len(bounds) - 1):
        for row in _near_rows(index, grams[bounds[other] : bounds[other + 1]], other, found):
            if firsts[row] == NONE:
                firsts[row] = other
    return firsts


@jit
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@jit
def _components(index: _Index) -> Array:
    """Union-find. A row skips its own component, so a thousand near copies are not a million pairs."""
    parents = np.arange(len(index.bounds) - 1)
    for row in range(len(parents)):
        _join_near_rows(index, row, parents)
        _add(index, row)
        for entry in index.entries[index.first_entries[row] : index.first_entries[row + 1]]:
            if entry["next"] != NONE:
                earlier = index.entries[entry["next"]]
                if _root(parents, earlier["row"]) == _root(parents, row):
                    entry["skip"] = earlier["skip"]
    for row in range(len(parents)):
        parents[row] = _root(parents, row)
    return parents


@jit
def _join_near_rows(index: _Index, query: int, parents: Array) -> None:
    grams = _set(index, query)
    root = query
    for at in range(_prefix_size(len(grams), index.threshold)):
        number = index.heads[_slot(index.heads, grams[at])]
        while number != NONE:
            entry = index.entries[number]
            if entry["size"] < index.threshold * len(grams) - _ROUNDING:
                break  # the others are smaller still
            row = entry["row"]
            if root != query and _root(parents, row) == root:
                number = entry["skip"]
                continue
            number = entry["next"]
            needed = _overlap_needed(len(grams), entry["size"], index.threshold)
            if min(len(grams) - at, entry["rest"]) < needed or index.compared_with[row] == query:
                continue
            index.compared_with[row] = query
            if _overlap_reaches(grams, _set(index, row), needed):
                other_root = _root(parents, row)
                parents[max(root, other_root)] = min(root, other_root)
                root = min(root, other_root)
