"""Adds up and sorts more counts than fit in memory.

What is counted is a pair of ids, as one integer key: `first << 32 | second`.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from malmoi.store.spill import Spill
from malmoi.store.stage import Context
from malmoi.support.arrays import Array, offsets_of, sum_by_key

KEYS_AT_ONCE = 400_000
_BYTES_PER_KEY = 12  # with its count
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ divided by the golden ratio

Counted = tuple[Array, Array]  # keys and their counts


class Tally:
    def __init__(self, context: Context, most_keys: int) -> None:
        """`most_keys` is a bound on the keys of all calls to `add` together."""
        self._machine = context.machine
        self._parts = most_keys // KEYS_AT_ONCE + 1
        self._spill = context.spill(self._parts)

    def add(self, keys: Array, counts: Array) -> None:
        # A hash, because the common terms would make some parts far larger than others.
        hashes = keys.view(np.uint64) * _MIXER >> 32
        part = (hashes * self._parts >> 32).astype(np.int32)
        self._spill.add(pa.table({"key": keys, "count": counts.astype(np.int32)}), part)

    def sums(self, least: int = 1) -> Iterator[Counted]:
        """Each key that was counted so often, once, and in no order."""
        return self._machine.map(partial(_summed, least), _groups(self._spill))


def sorted_by_key(
    batches: Iterable[Counted], most_by_first: Array, context: Context
) -> Iterator[tuple[Array, Array, Array]]:
    """First id, second id and count, sorted. `most_by_first` bounds the keys that each first id has."""
    part_of = (offsets_of(most_by_first)[:-1] // KEYS_AT_ONCE).astype(np.int32)
    spill = context.spill(int(part_of[-1]) + 1)
    for keys, counts in batches:
        spill.add(pa.table({"key": keys, "count": counts}), part_of[keys >> 32])
    for keys, counts in context.machine.map(partial(_summed, 1), _groups(spill)):
        yield keys >> 32, keys & 0xFFFFFFFF, counts


def _groups(spill: Spill) -> Iterator[Counted]:
    for group in spill.groups(KEYS_AT_ONCE * _BYTES_PER_KEY):
        yield group["key"].to_numpy(), group["count"].to_numpy()


def _summed(least: int, group: Counted) -> Counted:
    keys, counts = sum_by_key(group[0], group[1].astype(np.int64))
    is_frequent = counts >= least
    return keys[is_frequent], counts[is_frequent]
