"""Sentences that many documents repeat, such as a sponsor's notice. Each is to count once."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.term_ids import TermIds
from malmoi.support.arrays import Array, bounds_of, changes, offsets_of, ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Many people write a shorter sentence on their own: 재구매 의사 있어요.
_LEAST_TERMS = 4
_LEAST_DOCUMENTS = 5


class Repeats:
    """The arrays have a row for each copy of such a sentence, in the order of the text."""

    def __init__(self, shards: Callable[[], Iterable[TermIds]]) -> None:
        repeated = _repeated_hashes(shards())
        terms: dict[int, Array] = {}
        copies = [np.zeros((3, 0), np.int64)]
        first_row = 0
        for shard in shards() if len(repeated) else ():
            start, length, hashes = _sentences(shard)
            is_copy = np.isin(hashes, repeated)
            start, length = start[is_copy], length[is_copy]
            number = np.searchsorted(repeated, hashes[is_copy])
            for copy in np.unique(number, return_index=True)[1]:
                terms[number[copy]] = shard.term[start[copy] :][: length[copy]].copy()
            copies.append(np.stack([shard.doc[start], first_row + start, number]))
            first_row += len(shard.term)
        self._doc, self._row, self._number = np.hstack(copies)
        self.sentences = [terms[number] for number in range(len(repeated))]  # as term ids

    def surplus_rows(self, group_of: Array | None = None) -> Array:
        """The rows of `terms` that lie in a copy after its group's first."""
        is_surplus = self._is_surplus(group_of)
        lengths = np.array([len(terms) for terms in self.sentences], np.int64)
        return ranges(self._row[is_surplus], lengths[self._number[is_surplus]])

    def surplus(self, group_of: Array) -> "csr_array":
        """How many such copies of each sentence (a column) each document (a row) has."""
        from malmoi.support.matrices import count_matrix

        is_surplus = self._is_surplus(group_of)
        shape = (len(group_of), len(self.sentences))
        return count_matrix(self._doc[is_surplus], self._number[is_surplus], shape)

    def counts(self, terms: int) -> "csr_array":
        """How often each sentence (a row) holds each term."""
        from scipy import sparse

        term = np.concatenate([np.zeros(0, np.int32), *self.sentences])
        bounds = offsets_of(np.array([len(sentence) for sentence in self.sentences], np.int64))
        shape = (len(self.sentences), terms)
        return sparse.csr_array((np.ones(len(term), np.int32), term, bounds), shape)

    def _is_surplus(self, group_of: Array | None) -> Array:
        group = 0 if group_of is None else group_of[self._doc].astype(np.int64)
        _, firsts = np.unique(group * len(self.sentences) + self._number, return_index=True)
        is_surplus = np.ones(len(self._number), bool)
        is_surplus[firsts] = False
        return is_surplus


def _repeated_hashes(shards: Iterable[TermIds]) -> Array:
    """In order."""
    parts = [np.zeros(0, np.uint64)]
    for shard in shards:
        start, _, hashes = _sentences(shard)
        # The same sentence twice in one document is one document's.
        _, firsts = np.unique(hashes + shard.doc[start].astype(np.uint64), return_index=True)
        parts.append(hashes[firsts])
    hashes = np.concatenate(parts)
    del parts
    hashes.sort()
    later = hashes[_LEAST_DOCUMENTS - 1 :]
    return np.unique(later[later == hashes[: len(later)]])


def _sentences(shard: TermIds) -> tuple[Array, Array, Array]:
    """The first row, the length and a hash of each sentence that is long enough."""
    bounds = bounds_of(changes(shard.doc, shard.sentence))
    start, length = bounds[:-1], np.diff(bounds)
    position = np.arange(len(shard.term)) - start.repeat(length)
    mixed = (position << 32 | shard.term).view(np.uint64) + np.uint64(1)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(31)
    is_long = length >= _LEAST_TERMS
    return start[is_long], length[is_long], np.add.reduceat(mixed, start)[is_long]
