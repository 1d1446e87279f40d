"""The features of the matrix, where those are single terms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from malmoi.corpus.term_ids import term_counts
from malmoi.models.shards import tracked_shards
from malmoi.models.tfidf.settings import TfidfSettings
from malmoi.store.stage import Context
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array


class Cells(NamedTuple):
    """An entry for each feature of each document of a shard. A document's are in the order of their columns."""

    doc: Array
    column: Array  # -1 if the feature is not kept
    times: Array
    df: Array


class Terms:
    def __init__(self, tables: Tables, settings: TfidfSettings, context: Context) -> None:
        self._tables = tables
        self._context = context
        self._df = tables["vocabulary"].read("df")["df"].to_numpy()
        self._is_kept = settings.keeps(self._df, tables["documents"].rows)

    def kept(self) -> Iterator[tuple[pa.Array, Array]]:
        """The text and the df of the features, in the order of their columns."""
        texts = self._tables["vocabulary"].read("term")["term"]
        yield texts.filter(self._is_kept), self._df[self._is_kept]

    def cells(self) -> Iterator[Cells]:
        column_of = columns_of(self._is_kept, first=0)
        shards = tracked_shards(self._tables, self._context)
        for doc, term, count in self._context.machine.map(term_counts, shards):
            yield Cells(doc, column_of[term], count, self._df[term])


def columns_of(is_kept: Array, first: int) -> Array:
    return np.where(is_kept, np.cumsum(is_kept) + (first - 1), -1).astype(np.int32)
