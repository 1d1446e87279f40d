"""Stochastic gradient descent, with a rate that falls to zero."""

from collections.abc import Callable

import numpy as np

from malmoi.errors import InputError
from malmoi.models.classifier.features import Bags
from malmoi.models.classifier.network import Network, descend, network_of
from malmoi.models.classifier.settings import ClassifierSettings, epochs_for
from malmoi.support.arrays import Array, offsets_of

# Of the vectors' rate: a layer takes a step for every text, and a vector for few.
_LAYERS_RATE = 0.003
_STRETCH = 20_000  # texts between changes of the rate


def train(
    vectors: Array,
    bags: Bags,
    labels: Array,
    label_count: int,
    settings: ClassifierSettings,
    progress: Callable[[float, float], None],
) -> Network:
    random = np.random.default_rng(settings.seed)
    layer_sizes = [settings.dim] * settings.layers + [label_count]
    bounds = offsets_of(np.array(layer_sizes))
    weights = random.normal(0, np.sqrt(2 / settings.dim), (bounds[-1], settings.dim))
    # A small bias lets the units pass a gradient while the vectors are still zero.
    network = network_of(vectors, weights, np.full(bounds[-1], 0.1), bounds)

    epochs = epochs_for(settings, len(labels))
    steps = epochs * len(labels)
    stretches = 1 + len(labels) // _STRETCH
    done = 0
    for _ in range(epochs):
        for texts in np.array_split(random.permutation(len(labels)), stretches):
            rate = settings.learning_rate * (1 - done / steps)
            rates = np.array([rate, rate * _LAYERS_RATE], np.float32)
            seed = int(random.integers(2**63))
            descend(network, bags, labels, texts, rates, settings.dropout, seed)
            done += len(texts)
            progress(done, steps)
    if not np.isfinite(network.weights).all():
        raise InputError(
            f"The classifier diverged. Set classifier.learning_rate below {settings.learning_rate}."
        )
    return network
