"""What is to be trained, with every default settled."""

from dataclasses import dataclass

import numpy as np

from malmoi.errors import MalmoiError
from malmoi.models.vectors.corpus import Corpus
from malmoi.models.vectors.settings import VectorSettings
from malmoi.models.vectors.subwords import SubwordIndex
from malmoi.support.arrays import Array

_LARGEST_VALUE = 1000  # sound vectors stay below 10


@dataclass(frozen=True)
class Plan:
    stage: str
    corpus: Corpus
    settings: VectorSettings
    epochs: int
    rate: float  # at the start; it falls evenly to nothing
    subwords: SubwordIndex | None

    def check(self, vectors: Array) -> None:
        largest = np.maximum(vectors.max(), -vectors.min())  # `abs` would copy the matrix
        if not largest < _LARGEST_VALUE:  # also true of NaN
            raise MalmoiError(
                f"Training {self.stage} diverged: the vectors grew without bound at a learning rate of {self.rate:g}. "
                f"Lower it, as with --set {self.stage}.learning_rate={min(self.rate / 2, 0.025):g}."
            )
