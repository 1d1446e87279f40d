"""A text's vector from the build's own word vectors.

It has two parts. The word vectors tell what the terms mean. Their syllables, hashed, tell
rare words and names apart, which have poor vectors or none.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from scipy import sparse

from malmoi.korean.negation import NEGATIONS
from malmoi.models.vectors.finishing import unit
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array
from malmoi.support.matrices import count_matrix

_HASHED = 284  # with the default word vectors, 384 values in all
_HASHES = 2  # places for each n-gram, so that one collision does less harm
_MEANING = 0.7  # the length of the first part, where the second has 1
_RARE = 20  # occurrences; a term with fewer weighs hardly more
_COMMON = 20  # a term that is one in so many weighs little


class OwnEncoder:
    def __init__(self, tables: Tables) -> None:
        self._vectors = unit(matrix_of(tables["word2vec"].read("vector")))
        self._counts = tables["vocabulary"].read("count")["count"].to_numpy()
        self._total = self._counts.sum()
        self.dim = self._vectors.shape[1] + _HASHED

    def encode(
        self,
        counts: sparse.csr_array,
        terms: Sequence[str],
        ids: Array,
        negated: Iterable[tuple[int, str]],
    ) -> Array:
        """A unit row for each row of `counts`, or zeros. Its columns are `terms`; an unknown one has the id -1."""
        denied = counts.minimum(_counted(negated, terms, counts.shape))
        weights = sparse.diags_array(self._weights(terms, ids))
        plain, denied = (
            part.astype(np.float32).sqrt() @ weights for part in (counts - denied, denied)
        )
        has_vector = (ids >= 0) & (ids < len(self._vectors))
        meanings = self._vectors[np.where(has_vector, ids, 0)] * has_vector[:, None]
        spellings = _spellings(terms)
        parts = (
            _MEANING * _sum(plain @ meanings, denied @ meanings),
            _sum((plain @ spellings).toarray(), (denied @ spellings).toarray()),
        )
        return unit(np.hstack(parts))

    def _weights(self, terms: Sequence[str], ids: Array) -> Array:
        counts = np.where(ids >= 0, self._counts[ids], 0)
        weights: Array = np.log1p(self._total / (_COMMON * (counts + _RARE))).astype(np.float32)
        # What they mean is in the terms that they negate, so that 안 좋다 is 좋지 않다.
        weights[np.array([term in NEGATIONS for term in terms], bool)] *= 0.25
        return weights


def _sum(plain: Array, denied: Array) -> Array:
    """Negated terms are turned to another direction, in which they still resemble each other."""
    return unit(plain + np.roll(denied, denied.shape[1] // 2, axis=1))


def _counted(
    occurrences: Iterable[tuple[int, str]], terms: Sequence[str], shape: tuple[int, int]
) -> sparse.csr_array:
    column_of = {term: column for column, term in enumerate(terms)}
    cells = [(row, column_of[term]) for row, term in occurrences if term in column_of]
    rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
    return count_matrix(rows, columns, shape)


def _spellings(terms: Sequence[str]) -> sparse.csr_array:
    """A row of about length 1 for each term."""
    hashes = [_hashes(term) for term in terms]
    sizes = np.array([len(own) for own in hashes], np.int64) // 4
    values = np.frombuffer(b"".join(hashes), "<u4")
    signs = np.where(values >> 31, 1, -1) / np.sqrt(sizes).repeat(sizes)
    cells = (signs.astype(np.float32), values % _HASHED, np.append(0, sizes.cumsum()))
    return sparse.csr_array(cells, (len(terms), _HASHED))


@lru_cache(maxsize=1 << 17)
def _hashes(term: str) -> bytes:
    """Four bytes for each place: of its syllables and their pairs or, if it is Latin, of the whole."""
    stem = term.removesuffix("다") or term
    pairs = [stem[at : at + 2] for at in range(len(stem) - 1)]
    ngrams = [stem] if stem.isascii() else [*stem, *pairs]
    encoded = (ngram.encode(errors="replace") for ngram in ngrams)
    return b"".join(blake2b(ngram, digest_size=4 * _HASHES).digest() for ngram in encoded)
