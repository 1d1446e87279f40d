"""Turns trained rows into the vectors that are stored.

Each step makes cosines say more about meaning.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from malmoi.models.vectors.settings import VectorSettings
from malmoi.models.vectors.subwords import SubwordIndex
from malmoi.support.arrays import Array

_BLAS = threading.Lock()  # its thread limit holds for the whole process
_BLOCK = 100_000  # rows
_SYLLABLE_WEIGHT = 2  # one syllable is often a whole root: 학 in 학교, 학생 and 입학


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads."""
    with _BLAS, threadpool_limits(1):
        yield


def unit(vectors: Array) -> Array:
    """Scaled to length 1. Zeros stay zeros."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    scaled: Array = vectors / np.maximum(lengths[..., None], 1e-30)
    return scaled


def balanced(parts: Array, index: SubwordIndex) -> Array:
    """Give a term's parts an equal say, however long training made them, and single
    syllables a double one."""
    parts = unit(parts)
    if index.scheme.letters == "syllables":
        is_syllable = [len(ngram) == 1 for ngram in index.ngrams]
        parts[index.ngram_rows[is_syllable]] *= _SYLLABLE_WEIGHT
    return parts


class Finish:
    """Removes the direction that all terms share, and shrinks those in which they vary most."""

    def __init__(self, terms: Array, settings: VectorSettings) -> None:
        self._settings = settings
        self._whitening = None
        # With fewer terms than dimensions, whitening would push them all equally far apart.
        if settings.whiten and len(terms) > settings.dim:
            self._whitening = _whitening_matrix(terms)

    def apply(self, vectors: Array, *, around: Array) -> Array:
        """In place, block by block: the vectors may fill most of the memory."""
        if self._settings.center:
            vectors -= _mean(around)
        if self._whitening is not None:
            with one_thread():
                for block in _blocks(vectors):
                    block[:] = block @ self._whitening
        return vectors


def _blocks(vectors: Array) -> Iterator[Array]:
    return (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))


def _whitening_matrix(terms: Array) -> Array:
    mean = _mean(terms)
    scatter = np.zeros((len(mean), len(mean)))
    with one_thread():
        for block in _blocks(terms):
            centred = block - mean
            scatter += centred.T @ centred
        variances, directions = np.linalg.eigh(scatter)
    whitening: Array = directions / np.sqrt(1 + variances / variances.mean())
    return whitening.astype(np.float32)


def _mean(vectors: Array) -> Array:
    mean: Array = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    return mean
