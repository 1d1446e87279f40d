"""Saves a long training between epochs, so that a killed run goes on from there."""

import time
from collections.abc import Sequence

import pyarrow as pa

from malmoi.models.vectors.corpus import Corpus
from malmoi.store.cache import Cache
from malmoi.store.digest import fingerprint
from malmoi.support.arrays import Array

SECONDS_BETWEEN = 60.0


class Checkpoint:
    """A stage has one, whatever its input: so that of an abandoned run goes when the
    next training ends."""

    def __init__(self, cache: Cache, corpus: Corpus, choices: object) -> None:
        self._cache = cache
        self._key = fingerprint([corpus.digest, corpus.terms, choices]).encode()
        self._saved = time.monotonic()

    def restore(self, matrices: Sequence[Array]) -> int:
        """Fill the matrices from a run with the same text and choices.

        Gives the epochs that it finished, or 0.
        """
        for saved in self._cache.batches():
            # Another processor may pad the rows differently.
            fits = len(saved) == sum(matrix.size for matrix in matrices)
            if fits and saved.schema.metadata[b"key"] == self._key:
                start = 0
                for matrix in matrices:
                    values = saved["value"].slice(start, matrix.size)
                    matrix[:] = values.to_numpy().reshape(matrix.shape)
                    start += matrix.size
                return int(saved.schema.metadata[b"epochs"])
        return 0

    def save_if_due(self, matrices: Sequence[Array], epochs: int) -> None:
        if time.monotonic() - self._saved >= SECONDS_BETWEEN:
            values = pa.chunked_array([matrix.ravel() for matrix in matrices])
            metadata = {"key": self._key, "epochs": str(epochs)}
            self._cache.replace(pa.table({"value": values}, metadata=metadata))
            self._saved = time.monotonic()

    def remove(self) -> None:
        self._cache.clear()
