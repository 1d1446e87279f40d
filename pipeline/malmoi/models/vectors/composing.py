"""Trains subwords at the price of words: a term is composed once a round, and its
change then goes to its parts."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from malmoi.models.vectors.subwords import SubwordIndex
from malmoi.models.vectors.threads import Threads
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, load, multiply_add, spread, store, zero_rows

_SETTLED = 10  # occurrences in one round after which a term has moved about as far as it will
# Settled terms whose changes an n-gram takes in full; above 2, they can swing ever wider.
_OVERLAP = 2


class Composer:
    def __init__(
        self, index: SubwordIndex, parts: Array, per_round: Array, threads: Threads
    ) -> None:
        """`parts` has the index's rows, and `per_round` tells how often each term is
        expected in a round."""
        self._index = index
        self._parts = parts
        self._threads = threads
        self._inputs = zero_rows(len(per_round), parts.shape[1])
        self._before = zero_rows(len(per_round), parts.shape[1])  # the inputs as composed
        # Terms that share an n-gram do not see each other's changes within a round,
        # and together would overshoot.
        pull = np.repeat(np.minimum(1, per_round / _SETTLED), np.diff(index.bounds))
        pull_on_row = np.bincount(index.rows, pull, index.size)
        self._damping = np.minimum(1, _OVERLAP / pull_on_row).astype(np.float32)
        owners = np.arange(index.size, dtype=np.int32) % threads.count
        self._owned = [owners == thread for thread in range(threads.count)]

    @contextmanager
    def composed(self, text: Array) -> Iterator[Array]:
        """Inputs for the terms of `text`, to be trained."""
        is_present = np.zeros(len(self._inputs), dtype=bool)
        is_present[text] = True
        terms = np.flatnonzero(is_present)
        self._compose(terms)
        yield self._inputs
        self._hand_back(terms)

    def _compose(self, terms: Array) -> None:
        """Set these terms' inputs to the mean of their parts."""
        index = self._index

        def compose_share(share: Array) -> None:
            _compose(share, index.bounds, index.rows, self._parts, self._inputs, self._before)

        self._threads.each(compose_share, np.array_split(terms, self._threads.count))

    def _hand_back(self, terms: Array) -> None:
        """Add to the parts what the inputs have gained since."""
        index = self._index

        def hand_back_share(owned: Array) -> None:
            _hand_back(
                terms,
                index.bounds,
                index.rows,
                self._parts,
                self._inputs,
                self._before,
                self._damping,
                owned,
            )

        self._threads.each(hand_back_share, self._owned)


@jit
def _compose(
    terms: Array, bounds: Array, rows: Array, parts: Array, inputs: Array, before: Array
) -> None:
    for term in terms:
        share = spread(1 / (bounds[term + 1] - bounds[term]))
        for column in range(0, parts.shape[1], LANES):
            mean = spread(0)
            for at in range(bounds[term], bounds[term + 1]):
                mean = multiply_add(share, load(parts, rows[at], column), mean)
            store(inputs, term, column, mean)
            store(before, term, column, mean)


@jit
def _hand_back(
    terms: Array,
    bounds: Array,
    rows: Array,
    parts: Array,
    inputs: Array,
    before: Array,
    damping: Array,
    owned: Array,
) -> None:
    """A row has one owner, who adds to it in the order of the terms: so the number of
    threads does not matter."""
    for term in terms:
        for at in range(bounds[term], bounds[term + 1]):
            row = rows[at]
            if owned[row]:
                share = spread(damping[row])
                for column in range(0, parts.shape[1], LANES):
                    old = load(before, term, column)
                    new = load(inputs, term, column)
                    gain = multiply_add(spread(-1), old, new)
                    store(parts, row, column, multiply_add(share, gain, load(parts, row, column)))
