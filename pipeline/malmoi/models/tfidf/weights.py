"""The stored matrix of weights, which may be larger than memory."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from malmoi.models.counts import membership
from malmoi.models.shards import Parts
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, offsets_of, top


class _Block:
    """The rows of consecutive documents."""

    def __init__(self, table: pa.Table, features: int) -> None:
        doc, term, value, self._count = (column.to_numpy() for column in table.columns)
        first = int(doc[0])
        bounds = offsets_of(np.bincount(doc - first))  # the table is sorted by document
        self.docs = slice(first, int(doc[-1]) + 1)
        self.rows = sparse.csr_matrix((value, term, bounds), (len(bounds) - 1, features))

    def without(self, counts: sparse.csr_array) -> sparse.csr_matrix:
        """Each weight loses the share that these occurrences have in it."""
        if not counts.nnz:
            return self.rows
        own = sparse.csr_matrix((self._count, self.rows.indices, self.rows.indptr), self.rows.shape)
        left = (own - counts).maximum(0)
        return self.rows.multiply(left.multiply(own.power(-1, float))).tocsr()

    @cached_property
    def unit_by_term(self) -> sparse.csr_matrix:
        """The documents at length 1, with a row for each term."""
        lengths = np.sqrt(self.rows.power(2).sum(axis=1).A1)
        scaling = sparse.diags(1 / np.where(lengths > 0, lengths, 1))
        return (scaling @ self.rows).T.tocsr()


class Weights:
    def __init__(self, tables: Tables) -> None:
        self._table = tables["tfidf"]
        self._documents = tables["documents"].rows
        self._features = features = tables["tfidf_terms"].rows
        columns = ("doc", "term", "weight", "count")
        self._blocks = Parts(self._table, columns, lambda table: _Block(table, features))

    def whole(self, values: str) -> sparse.csr_matrix:
        """The weights or the counts, as a matrix that is the caller's own."""
        table = self._table.read("doc", "term", values)
        doc, term, value = (column.to_numpy() for column in table.columns)
        del table  # the arrays may be copies
        return sparse.csr_matrix((value, (doc, term)), (self._documents, self._features))

    def row(self, doc: int) -> sparse.csr_matrix:
        for block in self._blocks:
            if block.docs.start <= doc < block.docs.stop:
                return block.rows[doc - block.docs.start]
        return sparse.csr_matrix((1, self._features))

    def group_means(
        self, group_of: Array, groups: int, copies: sparse.csr_array, in_copies: sparse.csr_matrix
    ) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """A row for each group: the mean weights of its documents, and how many of them hold each term.

        `copies` are the sentences that each document is to be without, and `in_copies` their counts.
        """
        sums = holding = sparse.csr_matrix((groups, self._features))
        for block in self._blocks:
            rows = block.without(copies[block.docs] @ in_copies)
            members = membership(group_of[block.docs], groups)
            sums = sums + members @ rows
            holding = holding + members @ rows.sign()
        sizes = np.bincount(group_of[group_of >= 0], minlength=groups)
        return sparse.csr_matrix(sparse.diags(1 / sizes) @ sums), sparse.csr_matrix(holding)

    def nearest(self, vector: sparse.csr_matrix, k: int) -> tuple[Array, Array]:
        """Documents and cosines, best first."""
        unit = vector / (np.linalg.norm(vector.data) or 1)
        docs = []
        scores = []
        for block in self._blocks:
            cosines = unit @ block.unit_by_term
            cosines.sort_indices()
            best = top(cosines.data, k)
            docs.append(cosines.indices[best] + block.docs.start)
            scores.append(cosines.data[best])
        best = top(np.concatenate(scores), k)
        return np.concatenate(docs)[best], np.concatenate(scores)[best]
