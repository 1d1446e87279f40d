"""The terms as integer ids (rows of `vocabulary`), which is how every model counts them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, count_distinct, positions_of_shards

# Put this on an integer column, and `build.table` shows terms in place of the ids.
IS_TERM_ID = {"rows_of": "vocabulary.term"}


def term_id_field(name: str) -> pa.Field:
    return pa.field(name, pa.int32(), metadata=IS_TERM_ID)


@dataclass(frozen=True)
class TermIds:
    doc: Array
    sentence: Array
    term: Array

    def without(self, rows: Array) -> "TermIds":
        if not len(rows):
            return self
        return TermIds(
            *(np.delete(column, rows) for column in (self.doc, self.sentence, self.term))
        )


def term_id_shards(tables: Tables) -> Iterator[TermIds]:
    def term_columns() -> Iterator[pa.ChunkedArray]:
        return (shard["term"] for shard in tables["terms"].shards("term"))

    vocabulary = tables["vocabulary"].read("term")["term"]
    terms = positions_of_shards(term_columns, vocabulary)
    for shard, term in zip(tables["terms"].shards("doc", "sentence"), terms, strict=True):
        yield TermIds(shard["doc"].to_numpy(), shard["sentence"].to_numpy(), term)


Counts = tuple[Array, Array, Array]  # document, term and count, sorted by document and then term


def term_counts(shard: TermIds) -> Counts:
    # A pair is one integer: the document in the high half, the term in the low half.
    pairs, count = count_distinct(shard.doc.astype(np.int64) << 32 | shard.term)
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32), count.astype(np.int32)
