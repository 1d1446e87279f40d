"""The network's arithmetic.

One thread takes the texts one by one, so every sum has a fixed order.
"""

from typing import NamedTuple

import numpy as np

from malmoi.models.classifier.features import Bags
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, load, multiply_add, prefetch, spread, store, total, zero_rows

_AHEAD = 4  # texts whose rows are being fetched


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
    active = np.empty(len(network.biases), np.int64)
    rows, bounds = _after_dropout(bags, texts, dropout, seed)
    for at, text in enumerate(texts):
        kept = rows[bounds[at] : bounds[at + 1]]
        for row in rows[bounds[at + 1] : bounds[min(at + 2, len(texts))]]:  # the next text's
            for column in range(0, network.vectors.shape[1], LANES):
                prefetch(network.vectors, row, column)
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
        for place in range(bags.bounds[soon], bags.bounds[soon + 1], LANES):
            prefetch(bags.rows, 0, place)
        for row in bags.rows[bags.bounds[text] : bags.bounds[text + 1]]:
            random = random * 6364136223846793005 + 1442695040888963407  # Knuth's generator
            draw = (random >> 48) & 0xFFFF
            # Always write, and advance only to keep it: a branch here could not be predicted.
            kept[count] = row
            count += draw >= threshold
        bounds[at + 1] = count
    return kept, bounds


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
        for column in range(0, weights.shape[1], LANES):
            step = multiply_add(spread(-rate), load(inputs, layer, column), spread(0))
            input_error = spread(0)
            for place in active[:count]:
                error = spread(unit_errors[place])
                weight = load(weights, first + place, column)
                input_error = multiply_add(error, weight, input_error)
                store(weights, first + place, column, multiply_add(error, step, weight))
            store(errors, layer, column, input_error)
    step = spread(np.float32(-rates[0] / len(rows)))
    for column in range(0, vectors.shape[1], LANES):
        gradient = load(errors, 0, column)
        for row in rows:
            store(vectors, row, column, multiply_add(step, gradient, load(vectors, row, column)))
