"""The morphemes of the labelled documents, as numbers in a scratch file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.lm.tokens import token_column
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, codes_and_values, numbered, slices_by_size
from malmoi.support.scratch_array import ScratchArray

BLOCK = 400_000  # tokens that are in memory at once


class Morphemes:
    def __init__(self, tables: Tables, is_labelled: Array, scratch: Path) -> None:
        self.sizes = np.zeros(len(is_labelled), np.int32)  # for each document
        self._numbers = ScratchArray(scratch)
        number_of: dict[str, int] = {}  # the tokens, in the order in which they are met
        for shard in tables["morphemes"].shards("doc", "form", "tag"):
            labelled = shard.filter(is_labelled[shard["doc"].to_numpy()])
            if len(labelled):
                codes, distinct = codes_and_values(token_column(labelled))
                self._numbers.append(numbered(distinct.to_pylist(), number_of)[codes])
                doc = labelled["doc"].to_numpy()
                self.sizes[doc[0] : doc[-1] + 1] = np.bincount(doc - doc[0])
        met = pa.array(list(number_of), pa.string())
        self.tokens = met.sort()  # distinct, in alphabetical order
        self._place_of_number = pc.index_in(met, value_set=self.tokens).to_numpy()
        self._blocks = list(slices_by_size(self.sizes, BLOCK))

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Some documents, and the place in `tokens` of each of their morphemes."""
        start = 0
        for docs in self._blocks:
            stop = start + int(self.sizes[docs].sum())
            yield docs, self._place_of_number.take(self._numbers.read(start, stop))
            start = stop
