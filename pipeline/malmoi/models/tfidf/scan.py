"""Stands in for the index where tokenised text is too large for one: each term is looked for shard by shard."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from malmoi.corpus.postings import Postings, counted
from malmoi.corpus.slots import Slot
from malmoi.store.tables import Tables
from malmoi.support.arrays import codes_and_values


class Scan:
    def __init__(self, tables: Tables) -> None:
        self._terms = tables["terms"]
        self.documents = tables["documents"].rows
        self.lengths = np.zeros(self.documents)
        for shard in self._terms.shards("doc"):
            np.add.at(self.lengths, shard["doc"].to_numpy(), 1.0)

    def slots(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> list[Slot]:
        """In tokenised text a term has no other forms."""
        return list(map(Slot, terms))

    def postings(self, slot: Slot) -> Postings:
        docs = []
        for shard in self._terms.shards("doc", "term"):
            codes, distinct = codes_and_values(shard["term"])
            docs.append(shard["doc"].to_numpy()[codes == pc.index(distinct, slot.term).as_py()])
        return counted(np.concatenate(docs))
