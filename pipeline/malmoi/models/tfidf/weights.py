"""The stored matrix of weights, which may be larger than memory."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from malmoi.models.shards import Parts
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, offsets_of, top


class _Block:
    """The rows of consecutive documents."""

    def __init__(self, table: pa.Table, features: int) -> None:
        doc, term, value = (column.to_numpy() for column in table.columns)
        first = int(doc[0])
        bounds = offsets_of(np.bincount(doc - first))  # the table is sorted by document
        self.docs = slice(first, int(doc[-1]) + 1)
        self.rows = sparse.csr_matrix((value, term, bounds), (len(bounds) - 1, features))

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
        columns = ("doc", "term", "weight")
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

    @cached_property
    def mean(self) -> Array:
        total = np.zeros(self._features)
        for block in self._blocks:
            np.add.at(total, block.rows.indices, block.rows.data)
        return total / self._documents

    def group_means(self, group_of: Array, groups: int) -> sparse.csr_matrix:
        """A row for each group: the mean weights of its documents."""
        sizes = np.bincount(group_of[group_of >= 0])
        means = sparse.csr_matrix((groups, self._features))
        for block in self._blocks:
            docs = np.flatnonzero(group_of[block.docs] >= 0)
            group = group_of[block.docs][docs]
            shape = (groups, block.rows.shape[0])
            means += sparse.csr_matrix((1 / sizes[group], (group, docs)), shape) @ block.rows
        return means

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
