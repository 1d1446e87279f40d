"""Counts the terms that share a unit, which is a sentence or a document.

The counts are the product of the matrix of units and terms with itself. A long document has millions of pairs,
too many to spill. So the matrix waits on disk in blocks of units, and the product is made a few terms at a time.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import TermIds
from malmoi.models.pmi.pairs import Pairs
from malmoi.models.tally import KEYS_AT_ONCE
from malmoi.store.stage import Context
from malmoi.store.stash import Stash
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, slices_by_size
from malmoi.support.batches import batches_by_size

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TERMS_IN_A_BLOCK = 3_000_000
CELLS_AT_ONCE = 4_000_000  # of the product


def within_units(
    tables: Tables,
    shards: Iterable[TermIds],
    min_count: int,
    context: Context,
    *,
    by_document: bool,
) -> Iterator[Pairs]:
    """An event is a unit. A term counts once in each."""
    terms = tables["vocabulary"].rows
    by_unit = Stash(context.scratch)
    by_term = Stash(context.scratch)
    units = np.zeros(terms, np.int64)  # by term: how many hold it
    neighbours = np.zeros(terms, np.int64)  # by term: the sizes of those together
    blocks = batches_by_size(shards, lambda shard: len(shard.term), TERMS_IN_A_BLOCK)
    for holds in context.machine.map(partial(_incidence, terms, by_document=by_document), blocks):
        held_by = holds.T.tocsr()
        units += np.diff(held_by.indptr)
        neighbours += held_by @ np.diff(holds.indptr).astype(np.int64)
        by_unit.append(_as_lists(holds))
        by_term.append(_as_lists(held_by))
    total = tables["documents"].rows if by_document else sum(by_unit.sizes)

    is_frequent = units >= min_count  # a rarer term is in no frequent pair
    spans = list(slices_by_size(np.minimum(neighbours, terms) * is_frequent, CELLS_AT_ONCE))
    factors = (
        _factors(of_terms["ids"][span].filter(is_frequent[span]), of_units["ids"])
        for span in spans
        for of_terms, of_units in zip(by_term, by_unit, strict=True)
    )
    products = context.machine.map(partial(_product, terms), factors)
    for span in spans:
        cells = _sum(islice(products, len(by_unit.sizes)))
        a, b, count = _frequent(cells, span.start + np.flatnonzero(is_frequent[span]), min_count)
        for start in range(0, len(a), KEYS_AT_ONCE):
            rows = slice(start, start + KEYS_AT_ONCE)
            yield Pairs(a[rows], b[rows], count[rows], units, units, total)


def _incidence(terms: int, shards: list[TermIds], *, by_document: bool) -> "csr_array":
    """A row for each unit, true for each term that it holds."""
    from scipy import sparse

    blocks = []
    for shard in shards:
        begins = changes(shard.doc) if by_document else changes(shard.doc, shard.sentence)
        unit = np.cumsum(begins, dtype=np.int32) - 1
        present = np.ones(len(unit), bool)  # as booleans, repeats do not add up
        blocks.append(sparse.csr_array((present, (unit, shard.term)), (unit[-1] + 1, terms)))
    return sparse.vstack(blocks, format="csr")


def _factors(
    units_of_terms: pa.ChunkedArray, terms_of_units: pa.ChunkedArray
) -> tuple[pa.Array, pa.Array]:
    """Some terms' rows of one factor, and only those rows of the other that they meet."""
    left = units_of_terms.combine_chunks()
    renumbered = left.flatten().dictionary_encode()
    right = terms_of_units.chunk(0).take(renumbered.dictionary)
    return pa.ListArray.from_arrays(left.offsets, renumbered.indices), right


def _product(terms: int, factors: tuple[pa.Array, pa.Array]) -> "csr_array":
    left, right = factors
    return _as_matrix(left, len(right)) @ _as_matrix(right, terms)


def _sum(matrices: Iterable["csr_array"]) -> "csr_array":
    """Adds those of like size first. One running sum would be copied again for every small one."""
    sums: list[csr_array] = []
    for matrix in matrices:
        sums.append(matrix)
        while len(sums) > 1 and 2 * sums[-1].nnz >= sums[-2].nnz:
            sums.append(sums.pop() + sums.pop())
    return sum(reversed(sums[:-1]), sums[-1])


def _frequent(cells: "csr_array", terms: Array, min_count: int) -> tuple[Array, Array, Array]:
    """`a`, `b` and the count, in order. The rows of `cells` stand for `terms`."""
    cells.data *= cells.data >= min_count
    cells.eliminate_zeros()
    cells.sort_indices()
    a = terms.repeat(np.diff(cells.indptr))
    differ = a != cells.indices
    return a[differ], cells.indices[differ], cells.data[differ]


def _as_lists(matrix: "csr_array") -> pa.Table:
    offsets, ids = (pa.array(values, pa.int32()) for values in (matrix.indptr, matrix.indices))
    return pa.table({"ids": pa.ListArray.from_arrays(offsets, ids)})


def _as_matrix(lists: pa.Array, width: int) -> "csr_array":
    from scipy import sparse

    ids = lists.values.to_numpy()
    ones = np.ones(len(ids), np.int32)
    return sparse.csr_array((ones, ids, lists.offsets.to_numpy()), (len(lists), width))
