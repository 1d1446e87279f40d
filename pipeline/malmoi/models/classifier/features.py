"""What has a vector: the common tokens and runs of tokens, each with a row."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.classifier.ngrams import hash_table, longer_keys_in, rows_in
from malmoi.models.lm.tokens import UNKNOWN, between_marks
from malmoi.support.arrays import Array


class Bags(NamedTuple):
    """The rows of text `i` are `rows[bounds[i]:bounds[i + 1]]`."""

    rows: Array
    bounds: Array


@dataclass(frozen=True)
class Features:
    tokens: pa.Array  # the first rows: the marks, then the tokens
    # The later rows, ascending: (the row of all but the last token) << 32 | the last token's.
    keys: Array
    longest: int

    def __len__(self) -> int:
        return len(self.tokens) + len(self.keys)

    def rows_of(self, tokens: list[str]) -> Array:
        return np.array([self._row_of.get(token, UNKNOWN) for token in tokens], np.int32)

    def bags(self, token_rows: Array, begins: Array) -> Bags:
        """Of texts that begin where `begins` is true."""
        stream = between_marks(token_rows, begins)  # how a text begins and ends says much
        return Bags(*rows_in(stream, self._table, self.longest))

    def longer_keys(self, token_rows: Array, begins: Array) -> Array:
        """Of the texts' n-grams that are one token longer than a longest one with a row."""
        return longer_keys_in(between_marks(token_rows, begins), self._table, self.longest)

    @cached_property
    def _table(self) -> Array:
        return hash_table(self.keys, len(self.tokens))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {text: row for row, text in enumerate(self.tokens.to_pylist())}

    def to_table(self) -> pa.Table:
        prefix = np.append(np.full(len(self.tokens), -1), self.keys >> 32)
        last = pa.concat_arrays([self.tokens, self.tokens.take(self.keys & 0xFFFFFFFF)])
        return pa.table({"prefix": prefix, "token": last})

    @classmethod
    def from_table(cls, table: pa.Table, longest: int) -> Self:
        prefix = table["prefix"].to_numpy().astype(np.int64)
        tokens = table["token"].filter(prefix < 0).combine_chunks()
        last = pc.index_in(table["token"], value_set=tokens).to_numpy()
        keys = prefix << 32 | last
        return cls(tokens, keys[len(tokens) :], longest)
