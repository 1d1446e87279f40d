"""The documents that hold the terms of a query, each in any of the forms that may stand for it there."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.postings import Postings, all_of, either

_OTHER_READING_WEIGHT = 0.25


class Slot(NamedTuple):
    """A term of a query, with what may stand in for it there."""

    term: str
    # The term with its neighbour: 게스트하우스 in the query 게스트 하우스.
    joined: tuple[str, ...] = ()
    other_reading: tuple[str, ...] = ()


class Slots:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self._index = index
        self._lexicon = lexicon
        self.documents = index.documents
        self.lengths = index.lengths
        self.postings = lru_cache(maxsize=1 << 12)(self._postings)

    def slots(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> list[Slot]:
        if self._index.is_tokenised:
            return list(map(Slot, terms))
        readings = alternatives or {}
        # Padded, so that pairs i and i + 1 are the two that hold term i.
        pairs = ["", *(first + second for first, second in pairwise(terms)), ""]
        slots = []
        for i, term in enumerate(terms):
            joined = [pair for pair in pairs[i : i + 2] if pair in self._lexicon.ids]
            slots.append(Slot(term, tuple(joined), tuple(readings.get(term, ()))))
        return slots

    def holding(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> Postings:
        """The documents that hold every one of some terms."""
        return all_of([self.postings(slot) for slot in self.slots(terms, alternatives)])

    def hits(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> int:
        return len(self.holding(terms, alternatives).docs) if terms else 0

    def _postings(self, slot: Slot) -> Postings:
        forms = [self._index.postings(term) for term in (slot.term, *slot.joined)]
        if slot.other_reading:
            docs, counts = all_of([self._index.postings(term) for term in slot.other_reading])
            forms.append(Postings(docs, counts * np.float32(_OTHER_READING_WEIGHT)))
        return either(forms)
