"""BM25 and query likelihood, over the index."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from malmoi.corpus.index import Index, Slot
from malmoi.models.tfidf.accumulate import Accumulator
from malmoi.support.arrays import Array

K1, B = 1.2, 0.75  # BM25's saturation and length normalisation, as Lucene sets them


class Ranker:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._accumulator = Accumulator(index.documents)
        self._total = index.lengths.sum()
        # Dirichlet smoothing adds as many terms of the whole collection to a document as it has on average.
        self._prior = self._total / index.documents
        self._saturation = K1 * (1 - B + B * index.lengths / self._prior)
        self._length_penalty = np.log(self._prior / (index.lengths + self._prior))
        self._values = lru_cache(maxsize=4096)(self._values_of)

    def best(
        self,
        terms: Sequence[str],
        k: int,
        method: str = "bm25",
        alternatives: Mapping[str, list[str]] | None = None,
    ) -> tuple[Array, Array]:
        """The best documents that hold any of the terms, and their scores."""
        found = [
            values
            for slot in self._index.slots(terms, alternatives)
            if len((values := self._values(slot, method))[0])
        ]
        times = len(found) if method == "likelihood" else 0
        docs, scores = self._accumulator.best(
            [(docs, values) for docs, values, _ in found], k, self._length_penalty, times
        )
        return docs, scores + sum(constant for _, _, constant in found)

    def _values_of(self, slot: Slot, method: str) -> tuple[Array, Array, float]:
        """What a term adds to the score of each document that holds it, and to that of every document."""
        docs, counts = self._index.postings(slot)
        counts = counts.astype(np.float64)
        if method == "bm25":
            idf = np.log(1 + (self._index.documents - len(docs) + 0.5) / (len(docs) + 0.5))
            return docs, idf * counts / (counts + self._saturation[docs]), 0.0
        background = max(counts.sum(), 0.5) / self._total
        return docs, np.log1p(counts / (self._prior * background)), float(np.log(background))
