"""Skip-gram with negative sampling, laid out so that no two threads touch the same row.

The terms are dealt into partitions, and each (input, output) pair goes to the cell of its two
partitions. Cells on one diagonal of that grid have no row in common. A cell draws its negatives
from its output partition, so the terms are dealt anew for every round: with fixed partitions,
terms of different partitions would never be told apart.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from malmoi.models.vectors.kernel import BATCH, draw_negatives, room_for_gradients, train_batch
from malmoi.models.vectors.rows import prefetch_row
from malmoi.models.vectors.sampling import Sampler, Windows
from malmoi.models.vectors.threads import Threads
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.jit import jit

_MOST_PARTITIONS = 16


class Grid(NamedTuple):
    partitions: int
    pairs: Array  # (input, output), cell by cell
    cell_bounds: Array
    noise: Array  # terms drawn to serve as negatives, partition by partition
    noise_bounds: Array
    seeds: Array  # one per cell


class SkipGram:
    def __init__(self, sampler: Sampler, negative: int) -> None:
        self._sampler = sampler
        self._negative = negative
        # No term may dominate its partition's negatives.
        most = np.clip(0.25 / sampler.noise_share.max(), 1, _MOST_PARTITIONS)
        self._partitions: int = 2 ** round(np.log2(most))
        self.most_threads = self._partitions

    def deal(self, windows: Windows, random: np.random.Generator) -> Grid:
        partitions = self._partitions
        terms = len(self._sampler.noise_share)
        partition_of = random.integers(partitions, size=terms, dtype=np.uint8)
        pairs, cell_bounds = _pairs(windows, partition_of.take(windows.centres), partitions)

        copies = self._sampler.noise_copies(len(pairs) * self._negative // BATCH, random)
        by_partition = np.argsort(partition_of, kind="stable")
        noise = np.repeat(by_partition.astype(np.int32), copies[by_partition])
        noise_sizes = np.bincount(partition_of, copies, partitions).astype(np.int64)
        seeds = random.integers(2**64, size=partitions**2, dtype=np.uint64)
        return Grid(partitions, pairs, cell_bounds, noise, offsets_of(noise_sizes), seeds)

    def train(
        self, work: Grid, inputs: Array, outputs: Array, rate: float, threads: Threads
    ) -> None:
        """Diagonal `d` holds the cells (i, i XOR d).

        Each of 2ⁿ threads then keeps to the same rows for a run of diagonals, and waits for
        the others only between runs.
        """
        partitions = self._partitions
        rows = np.arange(partitions)
        diagonals = rows * partitions + (rows ^ rows[:, None])
        runs = threads.count if partitions % threads.count == 0 else partitions
        train_share = partial(train_cells, inputs, outputs, work, self._negative, rate)
        for run in np.split(diagonals, runs):
            shares = np.array_split(run, threads.count, axis=1)
            threads.each(train_share, [share.flatten() for share in shares])


@jit
def train_cells(
    inputs: Array, outputs: Array, work: Grid, negative: int, rate: float, cells: Array
) -> None:
    batch = np.empty((2, BATCH), dtype=np.int64)
    drawn = np.empty(negative, dtype=np.int64)
    gradients = room_for_gradients(negative)
    pairs = work.pairs
    for cell in cells:
        start = work.cell_bounds[cell]
        stop = work.cell_bounds[cell + 1]
        partition = cell % work.partitions
        noise = work.noise[work.noise_bounds[partition] : work.noise_bounds[partition + 1]]
        negatives = drawn if len(noise) else drawn[:0]  # none, if there is nothing to draw from
        state = work.seeds[cell]
        for first in range(start, stop, BATCH):
            state = draw_negatives(noise, state, negatives)
            for p in range(BATCH):
                # With an unsigned index, numba leaves out its test for a negative one.
                pair = np.uint64(min(first + p, stop - 1))  # a short batch repeats its last pair
                batch[0, p] = pairs[pair, 0]
                batch[1, p] = pairs[pair, 1]
                next_pair = np.uint64(min(first + p + BATCH, stop - 1))
                prefetch_row(inputs, pairs[next_pair, 0])
                prefetch_row(outputs, pairs[next_pair, 1])
            train_batch(inputs, inputs, outputs, batch, negatives, gradients, rate, stop - first)


def _pairs(windows: Windows, partition: Array, partitions: int) -> tuple[Array, Array]:
    """A counting sort: one pass sizes the cells, and one fills them."""
    sizes = np.zeros(partitions**2, dtype=np.int64)
    _place_pairs(windows, partition, partitions, sizes, np.empty((0, 2), dtype=np.int32))
    bounds = offsets_of(sizes)
    pairs = np.empty((bounds[-1], 2), dtype=np.int32)
    _place_pairs(windows, partition, partitions, bounds[:-1].copy(), pairs)
    return pairs, bounds


@jit
def _place_pairs(
    windows: Windows, partition: Array, partitions: int, ends: Array, pairs: Array
) -> None:
    """Advance each pair's cell in `ends`, and write the pair there unless `pairs` is empty."""
    centres, starts, stops = windows
    for centre in range(len(centres)):
        output = centres[centre]
        column = partition[centre]
        for place in range(starts[centre], stops[centre] - 1):
            near = np.uint64(place + (place >= centre))  # passes over the centre without a branch
            cell = np.uint64(partition[near] * partitions + column)
            at = ends[cell]
            ends[cell] = at + 1
            if len(pairs):
                pairs[np.uint64(at), 0] = centres[near]
                pairs[np.uint64(at), 1] = output
