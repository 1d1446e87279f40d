"""The vectors as gensim's `KeyedVectors`."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from malmoi.models.vectors.ngram_vectors import NgramVectors
from malmoi.support.arrays import Array


class SubwordKeyedVectors(KeyedVectors):  # type: ignore[misc]
    """gensim's own class for fastText knows no jamo, and gives a vector even where no
    n-gram was trained."""

    ngrams: NgramVectors

    def __contains__(self, key: Any) -> bool:
        if self.has_index_for(key):
            return True
        return isinstance(key, str) and self.ngrams.find(key) is not None

    def get_vector(self, key: Any, norm: bool = False) -> Any:
        if isinstance(key, str) and not self.has_index_for(key):
            vector = self.ngrams.find(key)
            if vector is not None:
                return vector / np.linalg.norm(vector) if norm else vector
        return super().get_vector(key, norm)


def keyed_vectors(
    terms: list[str], matrix: Array, counts: Array, ngrams: NgramVectors | None
) -> Any:
    keyed_class = SubwordKeyedVectors if ngrams else KeyedVectors
    keyed = keyed_class(matrix.shape[1])
    keyed.add_vectors(terms, matrix.copy())
    keyed.expandos["count"] = counts.copy()
    if ngrams:
        keyed.ngrams = ngrams
    return keyed
