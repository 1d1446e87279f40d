"""BM25 and query likelihood, over the index."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from malmoi.corpus.slots import Slot, Slots
from malmoi.models.tfidf.accumulate import Accumulator
from malmoi.models.tfidf.scan import Scan
from malmoi.support.arrays import Array

# BM25's parameters, as Lucene sets them.
K1 = 1.2  # saturation
B = 0.75  # length normalisation


def idf_of(holding: int, documents: int) -> float:
    return math.log(1 + (documents - holding + 0.5) / (holding + 0.5))


def saturations(lengths: Array) -> Array:
    """For each document: the count at which a term gets half of its greatest BM25 score."""
    found: Array = K1 * (1 - B + B * lengths / (lengths.mean() or 1))
    return found


class Ranker:
    def __init__(self, index: Slots | Scan) -> None:
        self._index = index
        self._accumulator = Accumulator(index.documents)
        self._total = index.lengths.sum()
        # Dirichlet smoothing adds as many terms of the whole collection to a document
        # as it has on average.
        self._prior = max(self._total, 1) / index.documents
        self._saturation = saturations(index.lengths)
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
        postings = []
        constants = []
        for slot in self._index.slots(terms, alternatives):
            docs, values, constant = self._values(slot, method)
            if len(docs):
                postings.append((docs, values))
                constants.append(constant)
        # Query likelihood charges the length penalty once for each term.
        times = len(postings) if method == "likelihood" else 0
        docs, scores = self._accumulator.best(postings, k, self._length_penalty, times)
        return docs, scores + sum(constants)

    def _values_of(self, slot: Slot, method: str) -> tuple[Array, Array, float]:
        """What a term adds to the score of each document that holds it, and to that of
        every document."""
        docs, counts = self._index.postings(slot)
        counts = counts.astype(np.float64)
        if method == "bm25":
            idf = idf_of(len(docs), self._index.documents)
            return docs, idf * counts / (counts + self._saturation[docs]), 0.0
        background = max(counts.sum(), 0.5) / self._total
        return docs, np.log1p(counts / (self._prior * background)), float(np.log(background))
