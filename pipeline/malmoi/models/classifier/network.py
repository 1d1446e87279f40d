"""The network's arithmetic.

One thread takes the texts one by one, so every sum has a fixed order.
"""

import math
from typing import NamedTuple

import numpy as np

from malmoi.models.classifier.features import Bags
from malmoi.models.vectors.rows import prefetch_row
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import (
    LANES,
    PER_CACHE_LINE,
    inline,
    load,
    multiply,
    multiply_add,
    prefetch,
    registers,
    spread,
    store,
    store_totals,
    zero_rows,
)

_AHEAD = 4  # texts whose rows are being fetched
_STRIP = 32  # columns that one pass over some rows takes
_GROUPS = _STRIP // LANES
_UNITS = 8  # that are scored at once


class Network(NamedTuple):
    vectors: Array  # a row per feature, padded to whole strips
    weights: Array  # a row per unit, padded likewise: the hidden layers' units, then one per label
    biases: Array
    layer_bounds: Array  # the units of layer `i` are `layer_bounds[i]` to `layer_bounds[i + 1]`


def network_of(vectors: Array, weights: Array, biases: Array, layer_bounds: Array) -> Network:
    return Network(
        vectors=_padded(vectors),
        weights=_padded(weights),
        biases=biases.astype(np.float32),
        layer_bounds=layer_bounds.astype(np.int64),
    )


def _padded(matrix: Array) -> Array:
    rows, columns = matrix.shape
    padded = zero_rows(rows, math.ceil(columns / _STRIP) * _STRIP)
    padded[:, :columns] = matrix
    return padded


@jit
def probabilities(network: Network, bags: Bags) -> Array:
    """A row per text and a column per label."""
    texts = len(bags.bounds) - 1
    labels = network.layer_bounds[-1] - network.layer_bounds[-2]
    result = np.empty((texts, labels), np.float32)
    inputs = _layer_buffer(network)
    for text in range(texts):
        rows = bags.rows[bags.bounds[text] : bags.bounds[text + 1]]
        _forward(network, rows, inputs, result[text])
    return result


@jit
def descend(
    network: Network,
    bags: Bags,
    labels: Array,
    texts: Array,
    rates: Array,
    dropout: float,
    seed: int,
) -> None:
    """A gradient step on the cross-entropy of each of `texts`, which are distinct.

    `rates` are the vectors' and the layers'.
    """
    inputs = _layer_buffer(network)
    errors = _layer_buffer(network)
    output = np.empty(network.layer_bounds[-1] - network.layer_bounds[-2], np.float32)
    active = np.empty(len(network.biases), np.uint32)  # unsigned indexes need no test for a sign
    rows, bounds = _after_dropout(bags, texts, dropout, seed)
    for at, text in enumerate(texts):
        kept = rows[bounds[at] : bounds[at + 1]]
        for row in rows[bounds[at + 1] : bounds[min(at + 2, len(texts))]]:  # the next text's
            prefetch_row(network.vectors, row)
        if len(kept):
            _forward(network, kept, inputs, output)
            output[labels[text]] -= 1  # now the loss's gradient by each label's score
            _backward(network, kept, inputs, output, errors, active, rates)


@jit
def _layer_buffer(network: Network) -> Array:
    """A row for what goes into each layer."""
    return np.zeros((len(network.layer_bounds) - 1, network.vectors.shape[1]), np.float32)


@jit
def _after_dropout(bags: Bags, texts: Array, dropout: float, random: int) -> tuple[Array, Array]:
    """The bags of `texts` in that order, with only the rows that survive."""
    threshold = int(dropout * 0x10000)
    kept = np.empty(len(bags.rows), np.int32)
    bounds = np.zeros(len(texts) + 1, np.int64)
    count = 0
    for at, text in enumerate(texts):
        soon = texts[min(at + _AHEAD, len(texts) - 1)]
        for place in range(bags.bounds[soon], bags.bounds[soon + 1], PER_CACHE_LINE):
            prefetch(bags.rows, 0, place)
        for row in bags.rows[bags.bounds[text] : bags.bounds[text + 1]]:
            random = random * 6364136223846793005 + 1442695040888963407  # Knuth's generator
            draw = (random >> 48) & 0xFFFF
            # Always write, and advance only to keep it: a branch here could not be predicted.
            kept[count] = row
            count += draw >= threshold
        bounds[at + 1] = count
    return kept, bounds


@inline
def _forward(network: Network, rows: Array, inputs: Array, output: Array) -> None:
    vectors, weights, biases, bounds = network
    _mean(vectors, rows, inputs)
    sums = registers(_UNITS)
    totals = registers(1)
    for layer in range(len(inputs)):
        start = bounds[layer]
        stop = bounds[layer + 1]
        is_last = layer + 1 == len(inputs)
        scores = output if is_last else inputs[layer + 1]
        lowest = np.float32(-np.inf if is_last else 0)  # the ReLU
        for first in range(start, stop, _UNITS):
            _clear(sums)
            for column in range(0, weights.shape[1], LANES):
                lanes = load(inputs, layer, column)
                for u in range(_UNITS):
                    weight = load(weights, min(first + u, stop - 1), column)
                    store(sums, u, 0, multiply_add(weight, lanes, load(sums, u, 0)))
            store_totals(totals, 0, sums)
            for u in range(min(_UNITS, stop - first)):
                score = totals[0, u] + biases[np.uint64(first + u)]
                scores[np.uint64(first - start + u)] = max(score, lowest)
    _softmax(output)


@inline
def _mean(vectors: Array, rows: Array, inputs: Array) -> None:
    share = spread(1 / len(rows))
    sums = registers(_GROUPS)
    for strip in range(0, vectors.shape[1], _STRIP):
        _clear(sums)
        for row in rows:
            for g in range(_GROUPS):
                lanes = load(vectors, row, strip + g * LANES)
                store(sums, g, 0, multiply_add(lanes, share, load(sums, g, 0)))
        for g in range(_GROUPS):
            store(inputs, 0, strip + g * LANES, load(sums, g, 0))


@inline
def _clear(sums: Array) -> None:
    for row in range(len(sums)):
        store(sums, row, 0, spread(0))


@inline
def _softmax(scores: Array) -> None:
    highest = scores[0]
    for score in scores:
        highest = max(highest, score)
    summed = np.float32(0)
    for label in range(len(scores)):
        # Any less than -30 gives slow subnormal numbers.
        exponent = max(scores[label] - highest, np.float32(-30))
        scores[label] = np.exp(exponent)
        summed += scores[label]
    for label in range(len(scores)):
        scores[label] /= summed


@inline
def _backward(
    network: Network,
    rows: Array,
    inputs: Array,
    output: Array,
    errors: Array,
    active: Array,
    rates: Array,
) -> None:
    """`errors` takes the loss's gradient by each layer's input."""
    vectors, weights, biases, bounds = network
    rate = rates[1]
    steps = registers(_GROUPS)
    sums = registers(_GROUPS)
    for layer in range(len(inputs) - 1, -1, -1):
        is_last = layer + 1 == len(inputs)
        unit_errors = output if is_last else errors[layer + 1]
        first = bounds[layer]
        count = 0
        for place in range(bounds[layer + 1] - first):
            active[count] = place
            count += is_last or inputs[layer + 1, place] > 0  # a ReLU that is off learns nothing
        for place in active[:count]:
            biases[first + place] -= rate * unit_errors[place]
        for strip in range(0, weights.shape[1], _STRIP):
            _clear(sums)
            for g in range(_GROUPS):
                store(steps, g, 0, multiply(spread(-rate), load(inputs, layer, strip + g * LANES)))
            for place in active[:count]:
                error = spread(unit_errors[place])
                unit = first + place
                for g in range(_GROUPS):
                    column = strip + g * LANES
                    weight = load(weights, unit, column)
                    store(sums, g, 0, multiply_add(error, weight, load(sums, g, 0)))
                    store(weights, unit, column, multiply_add(error, load(steps, g, 0), weight))
            for g in range(_GROUPS):
                store(errors, layer, strip + g * LANES, load(sums, g, 0))
    step = spread(-rates[0] / len(rows))
    for strip in range(0, vectors.shape[1], _STRIP):
        for g in range(_GROUPS):
            store(steps, g, 0, multiply(step, load(errors, 0, strip + g * LANES)))
        for row in rows:
            for g in range(_GROUPS):
                column = strip + g * LANES
                moved = multiply_add(spread(1), load(steps, g, 0), load(vectors, row, column))
                store(vectors, row, column, moved)
