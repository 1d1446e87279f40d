"""Skip-gram with negative sampling: the gradient steps.

A batch of pairs shares its negatives, so each negative's row is read and written once for all
of them.
"""

import numpy as np
from numba import carray

from malmoi.models.vectors.rounds import BATCH, Round
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, load, multiply_add, prefetch, registers, spread, store, total

# The sigmoid is tabulated from -8 to 8, in steps of 1/128.
_EDGE = 8
_STEPS = 128
_SCORES = np.linspace(-_EDGE, _EDGE, 2 * _EDGE * _STEPS + 1)
_SIGMOID = (1 / (1 + np.exp(-_SCORES))).astype(np.float32)

# Knuth's linear congruential generator.
_MULTIPLIER = np.uint64(6364136223846793005)
_INCREMENT = np.uint64(1442695040888963407)


@jit
def train_cells(
    inputs: Array, outputs: Array, work: Round, negative: int, rate: float, cells: Array
) -> None:
    """For each pair, pull its input towards its output, and push it away from the negatives."""
    batch = np.empty((BATCH, 2), dtype=np.int64)
    drawn = np.empty(negative, dtype=np.int64)
    # A row per negative; the last is the outputs'.
    gradients = np.empty((negative + 1, BATCH), dtype=np.float32)
    for cell in cells:
        start = work.cell_bounds[cell]
        stop = work.cell_bounds[cell + 1]
        partition = cell % work.partitions
        noise = work.noise[work.noise_bounds[partition] : work.noise_bounds[partition + 1]]
        negatives = drawn if len(noise) else drawn[:0]  # none, if there is nothing to draw from
        random = work.seeds[cell]
        for first in range(start, stop, BATCH):
            for n in range(len(negatives)):
                random = random * _MULTIPLIER + _INCREMENT
                # Scales the high 32 bits to an index, without a division.
                at = (random >> np.uint64(32)) * np.uint64(len(noise)) >> np.uint64(32)
                negatives[n] = noise[at]
            for p in range(BATCH):
                pair = min(first + p, stop - 1)  # a short batch repeats its last pair
                batch[p, 0] = work.pairs[pair, 0]
                batch[p, 1] = work.pairs[pair, 1]
                next_pair = min(first + p + BATCH, stop - 1)
                next_input = work.pairs[next_pair, 0]
                next_output = work.pairs[next_pair, 1]
                for column in range(0, inputs.shape[1], LANES):
                    prefetch(inputs, next_input, column)
                    prefetch(outputs, next_output, column)
            _score(inputs, outputs, batch, negatives, gradients)
            _scores_to_gradients(batch, negatives, gradients, np.float32(rate), stop - first)
            _step(inputs, outputs, batch, negatives, gradients)


@jit
def _score(inputs: Array, outputs: Array, batch: Array, negatives: Array, scores: Array) -> None:
    """The dot product of each input with its output and with each negative."""
    for p in range(BATCH):
        own = spread(0)
        for column in range(0, inputs.shape[1], LANES):
            input_lanes = load(inputs, batch[p, 0], column)
            output_lanes = load(outputs, batch[p, 1], column)
            own = multiply_add(input_lanes, output_lanes, own)
        scores[-1, p] = total(own)
    sums = carray(registers(BATCH), (BATCH, LANES))
    for n in range(len(negatives)):
        for p in range(BATCH):
            store(sums, p, 0, spread(0))
        for column in range(0, inputs.shape[1], LANES):
            negative = load(outputs, negatives[n], column)
            for p in range(BATCH):
                input_lanes = load(inputs, batch[p, 0], column)
                store(sums, p, 0, multiply_add(input_lanes, negative, load(sums, p, 0)))
        for p in range(BATCH):
            scores[n, p] = total(load(sums, p, 0))


@jit
def _scores_to_gradients(
    batch: Array, negatives: Array, scores: Array, rate: np.float32, pairs: int
) -> None:
    """Only the first `pairs` of the batch count, and no output serves as its own negative."""
    for p in range(BATCH):
        step = rate * np.float32(p < pairs)  # a factor of 0 or 1 saves a branch
        scores[-1, p] = step * _sigmoid(-scores[-1, p])
        for n in range(len(negatives)):
            is_other = np.float32(negatives[n] != batch[p, 1])
            scores[n, p] = -step * _sigmoid(scores[n, p]) * is_other


@jit
def _sigmoid(score: np.float32) -> np.float32:
    edge = np.float32(_EDGE)
    score = score if score > -edge else -edge  # also catches NaN, which must not become an index
    score = score if score < edge else edge
    index = np.uint32(score * np.float32(_STEPS) + np.float32(_EDGE * _STEPS + 0.5))
    value: np.float32 = _SIGMOID[index]
    return value


@jit
def _step(inputs: Array, outputs: Array, batch: Array, negatives: Array, gradients: Array) -> None:
    """Add to both rows of every product the other row times the gradient."""
    before = carray(registers(BATCH), (BATCH, LANES))  # the inputs
    change = carray(registers(BATCH), (BATCH, LANES))  # what they gain
    for column in range(0, inputs.shape[1], LANES):
        for p in range(BATCH):
            output = load(outputs, batch[p, 1], column)
            gradient = spread(gradients[-1, p])
            store(before, p, 0, load(inputs, batch[p, 0], column))
            store(change, p, 0, multiply_add(gradient, output, spread(0)))
            store(outputs, batch[p, 1], column, multiply_add(gradient, load(before, p, 0), output))
        for n in range(len(negatives)):
            negative = load(outputs, negatives[n], column)
            moved = negative
            for p in range(BATCH):
                gradient = spread(gradients[n, p])
                store(change, p, 0, multiply_add(gradient, negative, load(change, p, 0)))
                moved = multiply_add(gradient, load(before, p, 0), moved)
            store(outputs, negatives[n], column, moved)
        for p in range(BATCH):
            current = load(inputs, batch[p, 0], column)  # a term can be in the batch twice
            store(inputs, batch[p, 0], column, multiply_add(spread(1), load(change, p, 0), current))
