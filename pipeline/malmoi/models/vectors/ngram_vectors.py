"""Vectors for unknown words, from the table of trained n-grams."""

import numpy as np
import pyarrow as pa

from malmoi.models.vectors.subwords import Scheme, buckets_of
from malmoi.store.shelf import Shelf
from malmoi.store.tables import Table
from malmoi.support.arrays import Array


def matrix_of(table: pa.Table) -> Array:
    matrix: Array = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return matrix


def with_vectors(table: pa.Table, vectors: Array) -> pa.Table:
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    return table.append_column("vector", column)


class NgramVectors:
    def __init__(self, stored: Table, shelf: Shelf) -> None:
        table = stored.read(*(name for name in stored.columns if name != "vector"))
        # Every row repeats these settings.
        self.scheme = Scheme(
            letters=table["letters"][0].as_py(),
            min_n=table["min_n"][0].as_py(),
            max_n=table["max_n"][0].as_py(),
        )
        self.buckets: int = table["buckets"][0].as_py()
        (self._matrix,) = shelf.arrays("subwords", lambda: [matrix_of(stored.read("vector"))])
        self._trained = set(table["subword"].to_pylist())
        self._row_of_bucket = np.full(self.buckets, -1, dtype=np.int32)
        self._row_of_bucket[table["bucket"].to_numpy()] = np.arange(len(table))

    def find(self, word: str) -> Array | None:
        """The mean over the word's n-grams as the fastText program takes it, if any of
        them was trained."""
        ngrams = self.scheme.ngrams(word)
        if self._trained.isdisjoint(ngrams):
            return None
        return self.total(ngrams) / len(ngrams)

    def total(self, ngrams: list[str]) -> Array:
        rows = self._row_of_bucket[buckets_of(ngrams, self.buckets)]
        return np.asarray(self._matrix[rows[rows >= 0]].sum(axis=0))

    def in_buckets(self, buckets: Array) -> Array:
        """A row for each bucket: zeros where nothing was trained."""
        rows = self._row_of_bucket[buckets]
        is_trained = rows >= 0
        vectors = np.zeros((len(buckets), self._matrix.shape[1]), np.float32)
        vectors[is_trained] = self._matrix[rows[is_trained]]
        return vectors
