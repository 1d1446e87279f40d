"""What has a vector: the common tokens and runs of tokens, each with a row."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.models.lm.tokens import BEGIN, MARKS, UNKNOWN, between_marks
from malmoi.support.arrays import Array, bounds_of, count_distinct, top


class Bags(NamedTuple):
    """The rows of text `i` are `rows[bounds[i]:bounds[i + 1]]`, where -1 is an n-gram
    without a vector."""

    rows: Array
    bounds: Array


@dataclass(frozen=True)
class Features:
    tokens: pa.Array  # the first rows: the marks, then the tokens
    # The later rows, ascending: (the row of all but the last token) << 32 | the last token's.
    keys: Array
    longest: int

    @classmethod
    def learn(
        cls, tokens: pa.Array, token: Array, begins: Array, settings: ClassifierSettings
    ) -> Self:
        """From texts whose `token` holds places in `tokens`, and that begin where
        `begins` is true."""
        counts = np.bincount(token, minlength=len(tokens))
        marks = pa.array(MARKS)
        is_mark = pc.is_in(tokens, marks).to_numpy(zero_copy_only=False)
        counts[is_mark] = 0
        known = pa.concat_arrays([marks, tokens.take(_common(counts, settings))])

        keys = np.zeros(0, np.int64)
        unigrams = cls(known, keys, longest=1)
        stream = unigrams._stream(tokens, token, begins)
        rows = stream  # by position: the row of the longest n-gram so far that ends there
        for length in range(2, settings.ngrams + 1):
            found = _keys(rows, stream)
            distinct, counts = count_distinct(found[found >= 0])
            keys = np.append(keys, distinct[_common(counts, settings)])
            if length < settings.ngrams:
                rows = _rows(found, keys, len(known))
        return cls(known, keys, settings.ngrams)

    def __len__(self) -> int:
        return len(self.tokens) + len(self.keys)

    def bags(self, tokens: pa.Array, token: Array, begins: Array) -> Bags:
        """Of texts given as to `learn`."""
        stream = self._stream(tokens, token, begins)
        by_length = [stream]
        for _ in range(1, self.longest):
            by_length.append(_rows(_keys(by_length[-1], stream), self.keys, len(self.tokens)))
        rows = np.stack(by_length, axis=1).ravel()  # `longest` of them for each position
        bounds = bounds_of(stream == BEGIN) * self.longest
        return Bags(rows, bounds)

    def _stream(self, tokens: pa.Array, token: Array, begins: Array) -> Array:
        """The tokens' rows, with marks around each text: how a text begins and ends says much."""
        rows = np.array([self._row_of.get(text, UNKNOWN) for text in tokens.to_pylist()], np.int32)
        return between_marks(rows[token], begins)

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


def _common(counts: Array, settings: ClassifierSettings) -> Array:
    commonest = np.sort(top(counts, settings.max_ngrams))
    kept: Array = commonest[counts[commonest] >= settings.min_count]
    return kept


def _keys(rows: Array, stream: Array) -> Array:
    """Of the n-grams that are one token longer than those in `rows`, by where they end.

    Negative for none.
    """
    keys = np.full(len(stream), -1, np.int64)
    keys[1:] = rows[:-1]
    keys <<= 32
    keys |= stream
    keys[stream == BEGIN] = -1
    return keys


def _rows(found: Array, keys: Array, first_row: int) -> Array:
    """The row of each found key, or -1. `keys[0]` has `first_row`."""
    if 20 * len(found) < len(keys):  # too few to pay for a hash table
        at = np.minimum(np.searchsorted(keys, found), len(keys) - 1)
        return np.where(keys[at] == found, at + first_row, -1).astype(np.int32)
    missing = -1 - first_row  # becomes -1 below
    places = pc.index_in(found, value_set=pa.array(keys)).fill_null(missing)
    rows: Array = places.to_numpy() + first_row
    return rows
