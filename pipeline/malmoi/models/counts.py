"""How often each term occurs in groups of documents. A repeated sentence counts once in each group."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from malmoi.corpus.repeats import Repeats
from malmoi.corpus.term_ids import TermIds, term_id_shards
from malmoi.models.shards import can_be_held
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array
from malmoi.support.matrices import count_matrix


class Block(NamedTuple):
    docs: slice
    counts: sparse.csr_array  # a row per document, and a column per term


class GroupCounts(NamedTuple):
    """Each has a row per group, and a column per term."""

    occurrences: sparse.csr_array
    documents: sparse.csr_array


class TermCounts:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._is_held = can_be_held(tables["terms"].rows)
        self.repeats = Repeats(self._shards)
        self._terms = tables["vocabulary"].rows

    def blocks(self) -> Iterable[Block]:
        """Every occurrence, repeated or not."""
        return self._held_blocks if self._is_held else map(self._block, self._shards())

    def counted_once(self, group_of: Array) -> Iterator[Block]:
        """Without the copies of a repeated sentence after its group's first."""
        copies = self.repeats.surplus(group_of)
        for docs, counts in self.blocks():
            yield Block(docs, counts - copies[docs] @ self._of_sentences)

    def by_group(self, group_of: Array, groups: int) -> GroupCounts:
        """A document in group -1 is left out."""
        occurrences = documents = sparse.csr_array((groups, self._terms), dtype=np.int64)
        for docs, counts in self.counted_once(group_of):
            members = membership(group_of[docs], groups)
            occurrences = occurrences + members @ counts
            documents = documents + members @ counts.sign()
        return GroupCounts(occurrences, documents)

    @cached_property
    def _of_sentences(self) -> sparse.csr_array:
        return self.repeats.counts(self._terms)

    def _shards(self) -> Iterable[TermIds]:
        return self._held_shards if self._is_held else term_id_shards(self._tables)

    @cached_property
    def _held_shards(self) -> list[TermIds]:
        return list(term_id_shards(self._tables))

    @cached_property
    def _held_blocks(self) -> list[Block]:
        return list(map(self._block, self._held_shards))

    def _block(self, shard: TermIds) -> Block:
        first, last = int(shard.doc[0]), int(shard.doc[-1])
        counts = count_matrix(shard.doc - first, shard.term, (last + 1 - first, self._terms))
        return Block(slice(first, last + 1), counts)


def membership(group_of: Array, groups: int) -> sparse.csr_array:
    """A row per group, with a 1 for each of its members."""
    members = np.flatnonzero(group_of >= 0)
    return count_matrix(group_of[members], members, (groups, len(group_of)))
