"""Stochastic gradient descent, with a rate that falls to zero."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from malmoi.errors import InputError
from malmoi.models.classifier.features import Bags
from malmoi.models.classifier.network import Network, descend, network_of
from malmoi.models.classifier.settings import ClassifierSettings, epochs_for
from malmoi.store.stage import Context
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.scratch_array import ScratchArray

# Of the vectors' rate: a layer takes a step for every text, and a vector for few.
_LAYERS_RATE = 0.003


class _SavedBlocks:
    """Bags and their labels, in a scratch file."""

    def __init__(self, blocks: Iterable[tuple[Bags, Array]], scratch: Path) -> None:
        self._file = ScratchArray(scratch)
        self._spans = []
        self.texts = 0
        for bags, labels in blocks:
            self._spans.append([self._file.append(array) for array in (*bags, labels)])
            self.texts += len(labels)

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, number: int) -> tuple[Bags, Array]:
        rows, bounds, labels = (self._file.read(*span) for span in self._spans[number])
        return Bags(rows, bounds), labels


def train(
    vectors: Array,
    blocks: Iterable[tuple[Bags, Array]],
    label_count: int,
    settings: ClassifierSettings,
    context: Context,
) -> Network:
    """Each epoch shuffles the blocks, and the texts within each."""
    random = np.random.default_rng(settings.seed)
    layer_sizes = [settings.dim] * settings.layers + [label_count]
    bounds = offsets_of(np.array(layer_sizes))
    weights = random.normal(0, np.sqrt(2 / settings.dim), (bounds[-1], settings.dim))
    # A small bias lets the units pass a gradient while the vectors are still zero.
    network = network_of(vectors, weights, np.full(bounds[-1], 0.1), bounds)

    saved = _SavedBlocks(blocks, context.scratch)
    epochs = epochs_for(settings, saved.texts)
    steps = epochs * saved.texts
    done = 0
    for _ in range(epochs):
        for number in random.permutation(len(saved)):
            bags, labels = saved[number]
            texts = random.permutation(len(labels))
            rate = settings.learning_rate * (1 - done / steps)
            rates = np.array([rate, rate * _LAYERS_RATE], np.float32)
            seed = int(random.integers(2**63))
            descend(network, bags, labels, texts, rates, settings.dropout, seed)
            done += len(texts)
            context.progress(done, steps)
    if not np.isfinite(network.weights).all():
        raise InputError(
            f"The classifier diverged. Set classifier.learning_rate below {settings.learning_rate}."
        )
    return network
