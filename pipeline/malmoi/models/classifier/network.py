"""The network's arithmetic.

One thread takes the texts one by one, so every sum has a fixed order.
"""

from typing import NamedTuple

import numpy as np

from malmoi.models.classifier.features import Bags
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, load, multiply_add, prefetch, spread, store, total, zero_rows


class Network(NamedTuple):
    vectors: Array  # a row per feature, padded to whole lanes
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
    padded = zero_rows(rows, columns)
    padded[:, :columns] = matrix
    return padded


@jit
def probabilities(network: Network, bags: Bags) -> Array:
    """A row per text and a column per label."""
    texts = len(bags.bounds) - 1
    labels = network.layer_bounds[-1] - network.layer_bounds[-2]
    result = np.empty((texts, labels), np.float32)
    inputs = _layer_buffer(network)
    kept = np.empty(np.diff(bags.bounds).max(), np.int32)
    for text in range(texts):
        rows = bags.rows[bags.bounds[text] : bags.bounds[text + 1]]
        count, _ = _dropout(network.vectors, rows, 0.0, 0, kept)  # drops only the -1s
        _forward(network, kept[:count], inputs, result[text])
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
    """A gradient step on the cross-entropy of each of `texts`.

    `rates` are the vectors' and the layers'.
    """
    inputs = _layer_buffer(network)
    errors = _layer_buffer(network)
    kept = np.empty(np.diff(bags.bounds).max(), np.int32)
    output = np.empty(network.layer_bounds[-1] - network.layer_bounds[-2], np.float32)
    for text in texts:
        rows = bags.rows[bags.bounds[text] : bags.bounds[text + 1]]
        count, seed = _dropout(network.vectors, rows, dropout, seed, kept)
        if count:
            _forward(network, kept[:count], inputs, output)
            output[labels[text]] -= 1  # now the loss's gradient by each label's score
            _backward(network, kept[:count], inputs, output, errors, rates)


@jit
def _layer_buffer(network: Network) -> Array:
    """A row for what goes into each layer."""
    return np.zeros((len(network.layer_bounds) - 1, network.vectors.shape[1]), np.float32)


@jit
def _dropout(
    vectors: Array, rows: Array, dropout: float, random: int, kept: Array
) -> tuple[int, int]:
    """Put the rows that survive dropout into `kept`.

    Gives their number and the generator's next state.
    """
    threshold = int(dropout * 0x10000)
    count = 0
    for row in rows:
        random = random * 6364136223846793005 + 1442695040888963407  # Knuth's generator
        draw = (random >> 48) & 0xFFFF
        # Always write, and advance only to keep it: a branch here could not be predicted.
        kept[count] = row
        count += (row >= 0) & (draw >= threshold)
    for row in kept[:count]:
        for column in range(0, vectors.shape[1], LANES):
            prefetch(vectors, row, column)
    return count, random


@jit
def _forward(network: Network, rows: Array, inputs: Array, output: Array) -> None:
    vectors, weights, biases, bounds = network
    share = spread(np.float32(1 / len(rows)))
    for column in range(0, vectors.shape[1], LANES):
        mean = spread(0)
        for row in rows:
            mean = multiply_add(load(vectors, row, column), share, mean)
        store(inputs, 0, column, mean)
    for layer in range(len(inputs)):
        for unit in range(bounds[layer], bounds[layer + 1]):
            products = spread(0)
            for column in range(0, weights.shape[1], LANES):
                weight = load(weights, unit, column)
                products = multiply_add(weight, load(inputs, layer, column), products)
            score = total(products) + biases[unit]
            if layer + 1 < len(inputs):
                inputs[layer + 1, unit - bounds[layer]] = max(score, np.float32(0))
            else:
                output[unit - bounds[layer]] = score
    _softmax(output)


@jit
def _softmax(scores: Array) -> None:
    highest = scores.max()
    for label in range(len(scores)):
        # Any less than -30 gives slow subnormal numbers.
        exponent = max(scores[label] - highest, np.float32(-30))
        scores[label] = np.exp(exponent)
    scores /= scores.sum()


@jit
def _backward(
    network: Network, rows: Array, inputs: Array, output: Array, errors: Array, rates: Array
) -> None:
    """`errors` takes the loss's gradient by each layer's input."""
    vectors, weights, biases, bounds = network
    errors[:] = 0
    for layer in range(len(inputs) - 1, -1, -1):
        for unit in range(bounds[layer], bounds[layer + 1]):
            place = unit - bounds[layer]
            if layer + 1 == len(inputs):
                error = output[place]
            else:
                is_active = np.float32(inputs[layer + 1, place] > 0)  # the ReLU's slope
                error = errors[layer + 1, place] * is_active
            biases[unit] -= rates[1] * error
            back = spread(error)
            step = spread(-rates[1] * error)
            for column in range(0, weights.shape[1], LANES):
                weight = load(weights, unit, column)
                input_error = multiply_add(back, weight, load(errors, layer, column))
                store(errors, layer, column, input_error)
                new_weight = multiply_add(step, load(inputs, layer, column), weight)
                store(weights, unit, column, new_weight)
    step = spread(np.float32(-rates[0] / len(rows)))
    for column in range(0, vectors.shape[1], LANES):
        gradient = load(errors, 0, column)
        for row in rows:
            store(vectors, row, column, multiply_add(step, gradient, load(vectors, row, column)))
