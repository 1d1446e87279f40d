"""Which documents hold a term: as itself, inside a joined term, or with other spacing."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.postings import Postings, all_of, either, tidied
from malmoi.corpus.term_ids import term_counts, term_id_shards
from malmoi.store.tables import Tables
from malmoi.support.arrays import ranges

_PART_WEIGHT = 0.5  # 왕만두 counts as half a 만두
_OTHER_READING_WEIGHT = 0.25


class Slot(NamedTuple):
    """A term of a query, with what may stand in for it there."""

    term: str
    joined: tuple[
        str, ...
    ] = ()  # the term with its neighbour: 게스트하우스 in the query 게스트 하우스
    other_reading: tuple[str, ...] = ()


class Index:
    def __init__(self, tables: Tables, lexicon: Lexicon, *, matches_variants: bool) -> None:
        self._lexicon = lexicon
        self._matches_variants = matches_variants
        self.documents = tables["documents"].rows
        nothing = (np.zeros(0, np.int32),) * 3
        doc, term, count = map(
            np.concatenate, zip(nothing, *term_counts(term_id_shards(tables)), strict=True)
        )
        self.lengths = np.bincount(doc, count, self.documents)
        rows = np.searchsorted(doc, np.arange(self.documents + 1, dtype=np.int32)).astype(np.int32)
        matrix = sparse.csr_array(
            (count.astype(np.float32), term, rows), (self.documents, len(lexicon.terms))
        ).tocsc()
        self._starts, self._docs, self._counts = (
            matrix.indptr,
            matrix.indices.astype(np.int32),
            matrix.data,
        )
        self.postings = lru_cache(maxsize=1 << 15)(self._postings)

    def slots(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> list[Slot]:
        if not self._matches_variants:
            return list(map(Slot, terms))
        ids, readings = self._lexicon.ids, alternatives or {}
        pairs = ["", *(first + second for first, second in pairwise(terms)), ""]
        return [
            Slot(
                term,
                tuple([pair for pair in pairs[i : i + 2] if pair in ids]),
                tuple(readings.get(term, ())),
            )
            for i, term in enumerate(terms)
        ]

    def holding(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> Postings:
        """The documents that hold every one of some terms."""
        return all_of(list(map(self.postings, self.slots(terms, alternatives))))

    def hits(
        self, terms: Sequence[str], alternatives: Mapping[str, list[str]] | None = None
    ) -> int:
        return len(self.holding(terms, alternatives).docs) if terms else 0

    def _postings(self, slot: Slot) -> Postings:
        lexicon, term = self._lexicon, slot.term
        if slot.joined or slot.other_reading:
            forms = [
                self.postings(Slot(term)),
                *(self._exact(lexicon.ids[form]) for form in slot.joined),
            ]
            return either([*forms, *self._spaced(slot.other_reading, _OTHER_READING_WEIGHT)])
        forms = [self._exact(lexicon.ids[term])] if term in lexicon.ids else []
        if self._matches_variants:
            forms += self._spaced(lexicon.split(term), _PART_WEIGHT)
            if wholes := lexicon.wholes.get(term):
                starts, stops = self._starts[wholes], self._starts[1:][wholes]
                rows = ranges(starts, stops - starts)
                forms.append(tidied(Postings(self._docs[rows], self._counts[rows] * _PART_WEIGHT)))
        return either(forms)

    def _spaced(self, parts: Sequence[str], weight: float) -> Iterator[Postings]:
        if parts:
            docs, counts = all_of([self._exact(self._lexicon.ids[part]) for part in parts])
            yield Postings(docs, counts * weight)

    def _exact(self, term: int) -> Postings:
        rows = slice(self._starts[term], self._starts[term + 1])
        return Postings(self._docs[rows], self._counts[rows])
