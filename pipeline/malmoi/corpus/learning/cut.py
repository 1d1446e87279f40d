"""Some texts together with Kiwi's morphemes, which is what learning and mending both look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.support.arrays import Array, codes_and_values, offsets_of


@dataclass(frozen=True)
class Joined:
    """Texts end to end, with a line break after each."""

    text: str
    starts: Array

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Joined":
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls("\n".join([*texts, ""]), offsets_of(lengths + 1))

    @classmethod
    def of_shard(cls, shard: pa.Table) -> "Joined":
        """The same from the column `text`, without a string for each."""
        texts = shard["text"].combine_chunks()
        whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
        text = pc.binary_join(whole, pa.scalar("\n", texts.type))[0].as_py()
        return cls(text + "\n", offsets_of(pc.utf8_length(texts).to_numpy() + 1))


@dataclass(frozen=True)
class Cut:
    """A row per morpheme, in the order of the text."""

    texts: Joined
    doc: Array  # a position in `texts`
    start: Array  # in the joined text
    end: Array
    tag: Array  # a position in `tags`
    tags: Sequence[str]
    oov: Array

    @classmethod
    def of(cls, texts: Joined, morphemes: pa.Table) -> "Cut":
        doc = morphemes["doc"].to_numpy()
        start = texts.starts[doc] + morphemes["start"].to_numpy()
        end = start + morphemes["length"].to_numpy()
        tag, tags = codes_and_values(morphemes["tag"])
        return cls(texts, doc, start, end, tag, tags.to_pylist(), morphemes["oov"].to_numpy())

    def rows_from(self, positions: Array) -> Array:
        """The first morpheme that begins at or after each position."""
        return np.searchsorted(self._ascending_starts, positions)

    def reach(self, rows: Array) -> Array:
        """How far the morphemes before each row reach. Spans overlap: 했 is 하 + 었."""
        reach: Array = self._reach[rows]
        return reach

    def has_tag(self, rows: Array, prefixes: tuple[str, ...]) -> Array:
        """False for the row after the last."""
        matches = np.array([tag.startswith(prefixes) for tag in self.tags], bool)
        inside = np.minimum(rows, len(self.tag) - 1)
        found: Array = matches[self.tag[inside]] & (rows == inside)
        return found

    def begins_at(self, rows: Array, positions: Array) -> Array:
        """False for the row after the last."""
        inside = np.minimum(rows, len(self.start) - 1)
        found: Array = (self.start[inside] == positions) & (rows == inside)
        return found

    @cached_property
    def _ascending_starts(self) -> Array:
        return np.maximum.accumulate(self.start)

    @cached_property
    def _reach(self) -> Array:
        return np.append(0, np.maximum.accumulate(self.end))
