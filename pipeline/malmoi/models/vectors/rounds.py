"""Lays out a stretch of text as a round of work, in which no two threads touch the same row.

The terms are dealt into partitions, and each (input, output) pair goes to the cell of its two
partitions. Cells on one diagonal of that grid have no row in common. A cell draws its negatives
from its output partition, so the terms are dealt anew for every round: with fixed partitions,
terms of different partitions would never be told apart.
"""

from typing import NamedTuple

import numpy as np

from malmoi.models.vectors.corpus import SENTENCE_END, Corpus
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.jit import jit

_MOST_PARTITIONS = 16
BATCH = 8  # pairs that share their negatives


class Round(NamedTuple):
    partitions: int
    pairs: Array  # (input, output), cell by cell
    cell_bounds: Array
    noise: Array  # terms drawn to serve as negatives, partition by partition
    noise_bounds: Array
    seeds: Array  # one per cell
    terms: Array  # the distinct terms of the pairs

    def diagonal(self, shift: int, threads: int) -> list[Array]:
        """Cells that can be trained at the same time, in a share for each thread."""
        inputs = np.arange(self.partitions)
        outputs = (inputs + shift) % self.partitions
        return np.array_split(inputs * self.partitions + outputs, threads)


class PairSampler:
    def __init__(self, corpus: Corpus, *, window: int, negative: int, sample: float) -> None:
        self._window = window
        self._negative = negative
        self.keep_chance = np.ones(len(corpus.counts))
        if sample:
            rarity = sample * corpus.counts.sum() / corpus.counts
            self.keep_chance = np.minimum(1, np.sqrt(rarity) + rarity)
        weights = corpus.counts**0.75
        self._noise_share = weights / weights.sum()
        # No term may dominate its partition's negatives.
        self.partitions = int(np.clip(0.25 / self._noise_share.max(), 1, _MOST_PARTITIONS))

    def deal(self, tokens: Array, random: np.random.Generator) -> Round:
        survives = random.random(len(tokens)) < self.keep_chance[tokens]  # subsampling
        tokens = tokens[survives | (tokens == SENTENCE_END)]
        reach = random.integers(1, self._window + 1, len(tokens), dtype=np.uint8)
        partition_of = random.integers(self.partitions, size=len(self.keep_chance), dtype=np.uint8)
        pairs, cell_bounds = self._pairs(tokens, reach, partition_of)
        present = np.zeros(len(partition_of), dtype=bool)
        present[tokens[tokens != SENTENCE_END]] = True
        noise, noise_bounds = self._noise(len(pairs), partition_of, random)
        seeds = random.integers(2**64, size=self.partitions**2, dtype=np.uint64)
        terms = np.flatnonzero(present)
        return Round(self.partitions, pairs, cell_bounds, noise, noise_bounds, seeds, terms)

    def _pairs(self, tokens: Array, reach: Array, partition_of: Array) -> tuple[Array, Array]:
        """A counting sort: one pass sizes the cells, and one fills them."""
        partition = partition_of[tokens]
        sizes = np.zeros(self.partitions**2, dtype=np.int64)
        no_pairs = np.empty((0, 2), dtype=np.int32)
        _place_pairs(tokens, reach, partition, self.partitions, sizes, no_pairs)
        bounds = offsets_of(sizes)
        pairs = np.empty((bounds[-1], 2), dtype=np.int32)
        _place_pairs(tokens, reach, partition, self.partitions, bounds[:-1].copy(), pairs)
        return pairs, bounds

    def _noise(
        self, pairs: int, partition_of: Array, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """Rounding at random gives even the rarest term its exact share in the long run."""
        wanted = max(1024, pairs * self._negative // BATCH // 4)
        copies = (self._noise_share * wanted + random.random(len(partition_of))).astype(np.int64)
        noise = np.repeat(np.arange(len(copies), dtype=np.int32), copies)
        sizes = np.bincount(partition_of, copies, self.partitions).astype(np.int64)
        by_partition = np.argsort(partition_of[noise], kind="stable")
        return noise[by_partition], offsets_of(sizes)


@jit
def _place_pairs(
    tokens: Array, reach: Array, partition: Array, partitions: int, ends: Array, pairs: Array
) -> None:
    """Advance each pair's cell in `ends`, and write the pair there unless `pairs` is empty."""
    start = stop = 0  # of the sentence
    for centre in range(len(tokens)):
        if centre >= stop:
            start = stop = centre
            while stop < len(tokens) and tokens[stop] != SENTENCE_END:
                stop += 1
        window_start = max(start, centre - reach[centre])
        window_stop = min(stop, centre + reach[centre] + 1)
        for near in range(window_start, window_stop):
            if near != centre:
                # With an unsigned index, numba leaves out its test for a negative one.
                cell = np.uint64(partition[near] * partitions + partition[centre])
                if len(pairs):
                    at = np.uint64(ends[cell])
                    pairs[at, 0] = tokens[near]
                    pairs[at, 1] = tokens[centre]
                ends[cell] += 1
