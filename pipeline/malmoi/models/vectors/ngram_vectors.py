"""Vectors for unknown words, from the table of trained n-grams."""

import numpy as np
import pyarrow as pa

from malmoi.models.vectors.subwords import Scheme, buckets_of
from malmoi.support.arrays import Array


def matrix_of(table: pa.Table) -> Array:
    matrix: Array = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return matrix


def with_vectors(table: pa.Table, vectors: Array) -> pa.Table:
    return table.append_column(
        "vector", pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    )


class NgramVectors:
    def __init__(self, table: pa.Table) -> None:
        self.scheme = Scheme(*(table[name][0].as_py() for name in ("letters", "min_n", "max_n")))
        self.buckets: int = table["buckets"][0].as_py()
        self._matrix, self._trained = matrix_of(table), set(table["subword"].to_pylist())
        self._row_of_bucket = np.full(self.buckets, -1, dtype=np.int32)
        self._row_of_bucket[table["bucket"].to_numpy()] = np.arange(len(table))

    def find(self, word: str) -> Array | None:
        """The mean over the word's n-grams as the fastText program takes it, if any of them was trained."""
        ngrams = self.scheme.ngrams(word)
        return None if self._trained.isdisjoint(ngrams) else self.total(ngrams) / len(ngrams)

    def total(self, ngrams: list[str]) -> Array:
        rows = self._row_of_bucket[buckets_of(ngrams, self.buckets)]
        return np.asarray(self._matrix[rows[rows >= 0]].sum(axis=0))

    def in_buckets(self, buckets: Array) -> Array:
        """A row for each bucket: zeros where nothing was trained."""
        rows, vectors = (
            self._row_of_bucket[buckets],
            np.zeros((len(buckets), self._matrix.shape[1]), np.float32),
        )
        vectors[rows >= 0] = self._matrix[rows[rows >= 0]]
        return vectors
