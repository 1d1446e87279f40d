"""Which documents hold a term: as itself, inside a joined term, or with other spacing."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.postings import Postings, all_of, either, tidied
from malmoi.corpus.term_ids import Counts, term_counts, term_id_shards
from malmoi.store.tables import Tables
from malmoi.support.arrays import ranges

_PART_WEIGHT = 0.5  # 왕만두 counts as half a 만두
_OTHER_READING_WEIGHT = 0.25


class Slot(NamedTuple):
    """A term of a query, with what may stand in for it there."""

    term: str
    # The term with its neighbour: 게스트하우스 in the query 게스트 하우스.
    joined: tuple[str, ...] = ()
    other_reading: tuple[str, ...] = ()


class Index:
    def __init__(self, tables: Tables, lexicon: Lexicon, *, matches_variants: bool) -> None:
        self._lexicon = lexicon
        self._matches_variants = matches_variants
        self.documents = tables["documents"].rows
        doc, term, count = _all_term_counts(tables)
        self.lengths = np.bincount(doc, weights=count, minlength=self.documents)

        # The counts come by document. A sparse matrix regroups them by term.
        all_docs = np.arange(self.documents + 1, dtype=np.int32)
        doc_starts = np.searchsorted(doc, all_docs).astype(np.int32)
        shape = (self.documents, len(lexicon.terms))
        by_term = sparse.csr_array((count.astype(np.float32), term, doc_starts), shape).tocsc()
        self._starts = by_term.indptr
        self._docs = by_term.indices.astype(np.int32)
        self._counts = by_term.data
        self.postings = lru_cache(maxsize=1 << 15)(self._postings)

    def slots(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> list[Slot]:
        if not self._matches_variants:
            return list(map(Slot, terms))
        ids = self._lexicon.ids
        readings = alternatives or {}
        # Padded, so that pairs i and i + 1 are the two that hold term i.
        pairs = ["", *(first + second for first, second in pairwise(terms)), ""]
        slots = []
        for i, term in enumerate(terms):
            joined = [pair for pair in pairs[i : i + 2] if pair in ids]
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
        lexicon = self._lexicon
        term = slot.term
        if slot.joined or slot.other_reading:
            forms = [self.postings(Slot(term))]
            forms += [self._exact(lexicon.ids[form]) for form in slot.joined]
            forms += self._spaced(slot.other_reading, _OTHER_READING_WEIGHT)
            return either(forms)

        forms = []
        if term in lexicon.ids:
            forms.append(self._exact(lexicon.ids[term]))
        if self._matches_variants:
            forms += self._spaced(lexicon.split(term), _PART_WEIGHT)
            if wholes := lexicon.wholes.get(term):
                forms.append(self._inside(wholes))
        return either(forms)

    def _inside(self, wholes: list[int]) -> Postings:
        """The postings of a part, from the ids of the joined terms that hold it."""
        starts = self._starts[wholes]
        stops = self._starts[1:][wholes]
        rows = ranges(starts, stops - starts)
        return tidied(Postings(self._docs[rows], self._counts[rows] * _PART_WEIGHT))

    def _spaced(self, parts: Sequence[str], weight: float) -> Iterator[Postings]:
        if parts:
            docs, counts = all_of([self._exact(self._lexicon.ids[part]) for part in parts])
            yield Postings(docs, counts * weight)

    def _exact(self, term: int) -> Postings:
        rows = slice(self._starts[term], self._starts[term + 1])
        return Postings(self._docs[rows], self._counts[rows])


def _all_term_counts(tables: Tables) -> Counts:
    empty = np.zeros(0, np.int32)  # there may be no shard at all
    shards = [(empty, empty, empty), *term_counts(term_id_shards(tables))]
    docs, terms, counts = zip(*shards, strict=True)
    return np.concatenate(docs), np.concatenate(terms), np.concatenate(counts)
