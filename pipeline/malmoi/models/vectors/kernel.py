"""The gradient step of negative sampling.

A batch of pairs shares its negatives, so each negative's row is read and written once for all
of them.
"""

from typing import Any

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from malmoi.models.vectors.sampling import draw
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import (
    LANES,
    clip,
    divide,
    inline,
    load,
    multiply,
    multiply_add,
    registers,
    spread,
    store,
    store_totals,
)

BATCH = 8  # pairs that share their negatives
_EDGE = 8  # beyond it, the sigmoid counts as flat

type Rows = tuple[int, ...]  # one for each pair of a batch


@jit
def room_for_gradients(negative: int) -> Array:
    """A row for the outputs, then one for each negative, and a spare one to fill the last lanes."""
    return np.zeros((negative + 2, BATCH), np.float32)


@inline
def draw_negatives(noise: Array, state: np.uint64, negatives: Array) -> np.uint64:
    """Fill `negatives` from `noise`. Gives the generator's next state."""
    for n in range(len(negatives)):
        state, at = draw(state, len(noise))
        negatives[n] = noise[np.uint64(at)]
    return state


@inline
def train_batch(
    inputs: Array,
    gains: Array,
    outputs: Array,
    batch: Array,
    negatives: Array,
    gradients: Array,
    rate: float,
    pairs: int,
) -> None:
    """Pull each input of `batch[0]` towards its output in `batch[1]`, and push it away from the
    negatives. Only the first `pairs` count.

    An input's change is added to its row of `gains`, which may be `inputs` itself.
    """
    # Unlike an array's values, a tuple's need not be read again after every store.
    sources = to_fixed_tuple(batch[0], BATCH)
    targets = to_fixed_tuple(batch[1], BATCH)
    _score(inputs, outputs, sources, targets, negatives, gradients)
    _scores_to_gradients(targets, negatives, gradients, np.float32(rate), pairs)
    _step(inputs, gains, outputs, sources, targets, negatives, gradients)


@inline
def sigmoid(scores: Any) -> Any:
    """Of lanes. It is ½ + tanh(x / 2) / 2, by Lambert's continued fraction, to within 0.00001."""
    x = clip(scores, spread(-_EDGE), spread(_EDGE))
    square = multiply(x, x)
    above = multiply_add(spread(1), square, spread(1512))
    above = multiply_add(above, square, spread(277_200))
    above = multiply_add(above, square, spread(8_648_640))
    below = multiply_add(spread(112), square, spread(50_400))
    below = multiply_add(below, square, spread(3_991_680))
    below = multiply_add(below, square, spread(34_594_560))
    return multiply_add(x, divide(above, below), spread(0.5))


@inline
def _score(
    inputs: Array, outputs: Array, sources: Rows, targets: Rows, negatives: Array, scores: Array
) -> None:
    """The dot product of each input with its output and with each negative."""
    sums = registers(BATCH)
    for p in range(BATCH):
        store(sums, p, 0, spread(0))
    for column in range(0, inputs.shape[1], LANES):
        for p in range(BATCH):
            input_lanes = load(inputs, sources[p], column)
            output_lanes = load(outputs, targets[p], column)
            store(sums, p, 0, multiply_add(input_lanes, output_lanes, load(sums, p, 0)))
    store_totals(scores, 0, sums)
    for n in range(len(negatives)):
        for p in range(BATCH):
            store(sums, p, 0, spread(0))
        for column in range(0, inputs.shape[1], LANES):
            negative = load(outputs, negatives[n], column)
            for p in range(BATCH):
                input_lanes = load(inputs, sources[p], column)
                store(sums, p, 0, multiply_add(input_lanes, negative, load(sums, p, 0)))
        store_totals(scores, 1 + n, sums)


@inline
def _scores_to_gradients(
    targets: Rows, negatives: Array, scores: Array, rate: np.float32, pairs: int
) -> None:
    rows = 1 + len(negatives)
    for at in range(0, rows * BATCH, LANES):
        store(scores, 0, at, multiply(spread(-rate), sigmoid(load(scores, 0, at))))
    for p in range(BATCH):
        scores[0, p] += rate
    for n in range(len(negatives)):
        negative = negatives[n]
        for p in range(BATCH):
            if negative == targets[p]:  # no output serves as its own negative
                scores[1 + n, p] = 0
    for p in range(pairs, BATCH):
        for row in range(rows):
            scores[row, p] = 0


@inline
def _step(
    inputs: Array,
    gains: Array,
    outputs: Array,
    sources: Rows,
    targets: Rows,
    negatives: Array,
    gradients: Array,
) -> None:
    """Add to both rows of every product the other row times the gradient."""
    before = registers(BATCH)  # the inputs
    change = registers(BATCH)  # what they gain
    for column in range(0, inputs.shape[1], LANES):
        for p in range(BATCH):
            output = load(outputs, targets[p], column)
            gradient = spread(gradients[0, p])
            store(before, p, 0, load(inputs, sources[p], column))
            store(change, p, 0, multiply(gradient, output))
            store(outputs, targets[p], column, multiply_add(gradient, load(before, p, 0), output))
        for n in range(len(negatives)):
            row = negatives[n]
            negative = load(outputs, row, column)
            moved = negative
            for p in range(BATCH):
                gradient = spread(gradients[np.uint64(1 + n), p])
                store(change, p, 0, multiply_add(gradient, negative, load(change, p, 0)))
                moved = multiply_add(gradient, load(before, p, 0), moved)
            store(outputs, row, column, moved)
        for p in range(BATCH):
            current = load(gains, sources[p], column)  # a term can be in the batch twice
            store(gains, sources[p], column, multiply_add(spread(1), load(change, p, 0), current))
