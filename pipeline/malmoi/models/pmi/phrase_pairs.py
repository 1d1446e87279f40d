"""The pairs of a phrase that is no term, or in a subset. They are counted when they are asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.phrase import Phrase
from malmoi.corpus.repeats import Repeats
from malmoi.models.pmi.pairs import Pairs
from malmoi.models.pmi.settings import PmiSettings
from malmoi.models.pmi.stage import measured
from malmoi.support.arrays import Array, changes, count_distinct, ranges

if TYPE_CHECKING:
    from malmoi.corpus.index import Index


class PhrasePairs:
    def __init__(
        self,
        index: "Index",
        lexicon: Lexicon,
        settings: PmiSettings,
        repeats: Repeats,
        is_chosen: Array,
    ) -> None:
        self._index = index
        self._lexicon = lexicon
        self._settings = settings
        self._documents = np.count_nonzero(is_chosen)
        stream = index.stream
        self._is_counted = is_chosen[stream.doc]  # for each row of the stream
        self._is_counted[repeats.surplus_rows(is_chosen)] = False
        self._rows = np.flatnonzero(self._is_counted)
        self._terms = stream.term[self._rows]
        keys = [stream.doc[self._rows]]
        if settings.scope != "document":
            keys.append(stream.sentence[self._rows])
        self._unit = np.cumsum(changes(*keys)) - 1  # of each term: its sentence or its document

    def of_term(self, term: str) -> pa.Table:
        return self._pairs([(term,)])

    def of_phrase(self, phrase: Phrase) -> pa.Table:
        """It is its runs of terms, and the longer terms that hold it."""
        wholes = [
            (self._lexicon.terms[term],) for term in self._lexicon.wholes.get(phrase.letters, [])
        ]
        return self._pairs([*self._index.spellings(phrase), *wholes])

    def _pairs(self, runs: list[tuple[str, ...]]) -> pa.Table:
        """As the stage would give them if the runs were term 0, without their own terms."""
        first, stop = self._spans(runs)
        own = np.unique(self._terms[ranges(first, stop - first)])
        if self._settings.scope == "window":
            near = self._in_windows(first, stop)
            events = len(near) - int(np.isin(near, own).sum())
        else:
            units = np.unique(self._unit[first])
            near = self._distinct_in_units(np.isin(self._unit, units))
            events = len(units)
        terms, counts = count_distinct(near[~np.isin(near, own)])
        is_kept = counts >= self._settings.min_count
        margins, total = self._margins
        a = np.zeros(np.count_nonzero(is_kept), np.int32)
        pairs = Pairs(a, terms[is_kept], counts[is_kept], np.array([events]), margins, total)
        return measured(pairs, self._settings.smoothing)

    def _spans(self, runs: list[tuple[str, ...]]) -> tuple[Array, Array]:
        """Where the runs begin and end among the terms that are counted."""
        firsts = [np.zeros(0, np.int64)]
        stops = firsts.copy()
        for run in dict.fromkeys(runs):
            rows = self._index.runs(run)
            firsts.append(np.searchsorted(self._rows, rows[self._is_counted[rows]]))
            stops.append(firsts[-1] + len(run))
        return np.concatenate(firsts), np.concatenate(stops)

    def _in_windows(self, first: Array, stop: Array) -> Array:
        near = []
        for distance in range(1, self._settings.window + 1):
            for rows in (first - distance, stop - 1 + distance):
                is_inside = (rows >= 0) & (rows < len(self._terms))
                rows = rows[is_inside]
                near.append(self._terms[rows[self._unit[rows] == self._unit[first[is_inside]]]])
        return np.concatenate(near)

    def _distinct_in_units(self, rows: Array | slice) -> Array:
        keys, _ = count_distinct(self._unit[rows] << 32 | self._terms[rows])
        return keys & 0xFFFFFFFF

    @cached_property
    def _margins(self) -> tuple[Array, float]:
        """In how many events each term is, and how many there are."""
        size = len(self._lexicon.terms)
        if self._settings.scope != "window":
            is_by_document = self._settings.scope == "document"
            units = self._documents if is_by_document else self._unit.max(initial=0) + 1
            return np.bincount(self._distinct_in_units(slice(None)), minlength=size), float(units)
        events = np.zeros(size)
        for distance in range(1, self._settings.window + 1):
            a = self._terms[:-distance]
            b = self._terms[distance:]
            together = (self._unit[:-distance] == self._unit[distance:]) & (a != b)
            events += np.bincount(np.append(a[together], b[together]), minlength=size)
        return events, float(events.sum())
