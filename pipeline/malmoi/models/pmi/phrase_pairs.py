"""The pairs of a phrase that is no term. They are counted when they are asked for."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.phrase import Phrase
from malmoi.models.pmi.pairs import Pairs
from malmoi.models.pmi.settings import PmiSettings
from malmoi.models.pmi.stage import measured
from malmoi.support.arrays import Array, changes, count_distinct, ranges

if TYPE_CHECKING:
    from malmoi.corpus.index import Index


class PhrasePairs:
    def __init__(self, index: "Index", lexicon: Lexicon, settings: PmiSettings) -> None:
        self._index = index
        self._lexicon = lexicon
        self._settings = settings
        self._terms = index.stream.term
        keys = [index.stream.doc]
        if settings.scope != "document":
            keys.append(index.stream.sentence)
        self._unit = np.cumsum(changes(*keys)) - 1  # of each term: its sentence or its document

    def __call__(self, phrase: Phrase) -> pa.Table:
        """As the stage would give them if the phrase were term 0, without its own terms."""
        first, stop = self._spans(phrase)
        own = np.unique(self._terms[ranges(first, stop - first)])
        if self._settings.scope == "window":
            near = self._in_windows(first, stop)
            events = len(near)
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

    def _spans(self, phrase: Phrase) -> tuple[Array, Array]:
        """Its runs of terms, and the longer terms that hold it."""
        wholes = [
            (self._lexicon.terms[term],) for term in self._lexicon.wholes.get(phrase.letters, [])
        ]
        runs = {run: self._index.runs(run) for run in (*self._index.spellings(phrase), *wholes)}
        first = np.concatenate([np.zeros(0, np.int32), *runs.values()])
        stop = np.concatenate([first[:0], *(rows + len(run) for run, rows in runs.items())])
        return first, stop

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
            units = (
                self._index.documents if self._settings.scope == "document" else self._unit[-1] + 1
            )
            return np.bincount(self._distinct_in_units(slice(None)), minlength=size), float(units)
        events = np.zeros(size)
        for distance in range(1, self._settings.window + 1):
            a = self._terms[:-distance]
            b = self._terms[distance:]
            together = (self._unit[:-distance] == self._unit[distance:]) & (a != b)
            events += np.bincount(np.append(a[together], b[together]), minlength=size)
        return events, float(events.sum())
