"""Adds up the scores that a query's terms give their documents, and keeps the best."""

import heapq
import threading
from collections.abc import Sequence

import numpy as np

from malmoi.support.arrays import Array
from malmoi.support.jit import jit


class Accumulator(threading.local):
    """Costs in proportion to the postings, not to the collection: each thread keeps its
    zeroed scores."""

    def __init__(self, documents: int) -> None:
        self._scores = np.zeros(documents)

    def best(
        self, postings: Sequence[tuple[Array, Array]], k: int, offsets: Array, times: float = 0.0
    ) -> tuple[Array, Array]:
        """Documents and scores, best first.

        All values are positive; a score also gets `times` its offset.
        """
        k = min(k, sum(len(docs) for docs, _ in postings))
        if k < 1:
            return np.zeros(0, np.int64), np.zeros(0)
        best_scores = np.full(k, -np.inf)
        best_docs = np.full(k, -1, np.int64)
        for docs, values in postings:
            _add(self._scores, docs, values)
        for docs, _ in postings:
            _collect(self._scores, docs, offsets, float(times), best_scores, best_docs)
        found = np.count_nonzero(best_docs >= 0)
        order = np.lexsort((best_docs, -best_scores))[:found]
        return best_docs[order], best_scores[order]


@jit
def _add(scores: Array, docs: Array, values: Array) -> None:
    for i in range(len(docs)):
        scores[docs[i]] += values[i]


@jit
def _collect(
    scores: Array, docs: Array, offsets: Array, times: float, best_scores: Array, best_docs: Array
) -> None:
    """Zeroes the scores on the way. Of equal scores, the earlier document wins."""
    # The heap drops its least entry, so documents are negated: the later one goes first.
    heap = [(best_scores[i], -best_docs[i]) for i in range(len(best_docs))]
    heapq.heapify(heap)
    floor = heap[0][0]
    for doc in docs:
        score = scores[doc]  # 0 if an earlier term has collected it
        scores[doc] = 0.0
        if times and score:
            score += times * offsets[doc]
        if score >= floor and score:
            heapq.heappushpop(heap, (score, -np.int64(doc)))
            floor = heap[0][0]
    for i, (score, negated_doc) in enumerate(heap):
        best_scores[i] = score
        best_docs[i] = -negated_doc
