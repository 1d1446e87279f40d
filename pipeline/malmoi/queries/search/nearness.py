"""How near a few documents are to a query in meaning, by the collection's word vectors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.index import Index
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.jit import jit

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_MOST_TERMS = 40  # of a document


class Nearness:
    def __init__(self, index: Index, vectors: "Vectors") -> None:
        self._terms = index.stream.term
        self._starts = offsets_of(index.lengths.astype(np.int64))
        self._rows = vectors.rows
        self._unit = vectors.unit_matrix

    def of(self, docs: Array, weights: Sequence[tuple[str, float]]) -> Array:
        """From 0 to 1, for a query of terms with weights."""
        query = np.zeros(self._unit.shape[1], np.float32)
        for term, weight in weights:
            if term in self._rows:
                query += weight * self._unit[self._rows[term]]
        cosines = _cosines(docs, self._starts, self._terms, self._unit, query)
        nearness: Array = np.maximum(cosines, 0)
        return nearness


@jit
def _cosines(docs: Array, starts: Array, terms: Array, vectors: Array, query: Array) -> Array:
    """Of the query with the sum of each document's vectors."""
    cosines = np.zeros(len(docs))
    total = np.empty(len(query), np.float32)
    for i, doc in enumerate(docs):
        total[:] = 0
        for term in terms[starts[doc] : min(starts[doc + 1], starts[doc] + _MOST_TERMS)]:
            if term < len(vectors):  # rare terms come last, and have none
                for j in range(len(total)):
                    total[j] += vectors[term, j]
        lengths = np.sqrt(np.dot(total, total) * np.dot(query, query))
        cosines[i] = np.dot(total, query) / lengths if lengths else 0.0
    return cosines
