"""Queries with a count each, found by how they begin, whatever their spacing."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import initials
from malmoi.queries.completion.typed import LOOSE_CONSONANT, Beginning
from malmoi.support.arrays import Array, bounds_of, offsets_of, top


class Catalogue:
    """An entry is all the spacings of one query. It has their total count, and the commonest one's spelling."""

    def __init__(self, texts: pa.Array, counts: Array, space_weight: float = 1) -> None:
        """Each space in an entry multiplies its score by `space_weight`."""
        keys = pc.utf8_lower(pc.replace_substring(texts, " ", ""))
        table = pa.table({"key": keys, "count": counts})
        order = pc.sort_indices(table, [("key", "ascending"), ("count", "descending")]).to_numpy()
        keys = keys.take(order)
        is_first = np.ones(len(keys), bool)
        is_first[1:] = pc.not_equal(keys[1:], keys[:-1]).to_numpy(zero_copy_only=False)
        bounds = bounds_of(is_first)

        self._keys = _as_list(keys.take(bounds[:-1]))
        self._texts = texts.take(order[bounds[:-1]])
        self.counts: Array = np.diff(offsets_of(counts[order])[bounds])
        spaces = pc.count_substring(self._texts, " ").to_numpy()
        self._scores: Array = self.counts * space_weight**spaces
        self.entry_of_row = np.empty(len(order), np.int32)
        self.entry_of_row[order] = np.cumsum(is_first) - 1

    def text(self, entry: int) -> str:
        return str(self._texts[entry].as_py())

    def matching(self, beginnings: Sequence[Beginning]) -> Array:
        """The entries that begin in any of these ways."""
        return np.concatenate([self._matching(beginning) for beginning in beginnings])

    def best(self, beginnings: Sequence[Beginning], most: int, least: int = 0) -> list[int]:
        """The best of those whose count is at least `least`."""
        entries = self.matching(beginnings)
        if len(entries):
            entries = entries[self.counts[entries] >= least]
            entries = entries[top(self._scores[entries], most)]
        return list(entries.tolist())

    def _matching(self, beginning: Beginning) -> Array:
        if LOOSE_CONSONANT.search(beginning.stem):
            return self._matching_initials(beginning)
        return np.arange(*_span(self._keys, beginning))

    def _matching_initials(self, beginning: Beginning) -> Array:
        keys, order = self._by_initials
        as_initials = initials(beginning.stem + beginning.first)
        entries = order[slice(*_span(keys, Beginning(as_initials)))]
        if not len(entries) or beginning.is_only_initials:
            return entries
        fits = beginning.pattern.match
        return np.array([entry for entry in entries.tolist() if fits(self._keys[entry])], np.int64)

    @cached_property
    def _by_initials(self) -> tuple[list[str], Array]:
        keys = pa.array(list(map(initials, self._keys)), pa.string())
        order = pc.sort_indices(keys).to_numpy().astype(np.int64)
        return _as_list(keys.take(order)), order


def _span(keys: list[str], beginning: Beginning) -> tuple[int, int]:
    low, high = beginning.bounds
    return bisect_left(keys, low), bisect_left(keys, high)


def _as_list(texts: pa.Array) -> list[str]:
    """Several times quicker than `to_pylist`."""
    return list(texts.to_numpy(zero_copy_only=False))
