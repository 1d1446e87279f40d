"""Answers from the stored pairs."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.corpus.subsets import Where
from malmoi.errors import InputError, hint
from malmoi.korean.tags import is_noun_or_latin
from malmoi.models.model import Built
from malmoi.models.new_words import new_words
from malmoi.models.pmi.phrase_pairs import PhrasePairs
from malmoi.models.pmi.stage import MEASURES, PAIRS
from malmoi.models.shards import Parts
from malmoi.support.arrays import top


class Pmi:
    """`by` names the measure to rank by.

    By default that is npmi × ln(1 + count): PMI alone favours rare pairs.
    """

    def __init__(self, build: Built) -> None:
        self._build = build
        self._tables = build.tables
        self._queries = build.queries
        self._counter_in = lru_cache(maxsize=1)(self._new_counter)

    def associations(
        self, word: str, k: int = 10, *, by: str | None = None, where: Where | None = None
    ) -> pd.DataFrame:
        """The terms that occur with a word or phrase more often than chance: term, count and the measures."""
        term = self._queries.term(word)
        pairs: Iterable[pd.DataFrame]
        if term not in self._queries.lexicon.ids or " " in word.strip():
            phrase = self._queries.phrase(word)
            self._build.index.require(phrase, word)
            pairs = [self._counter(where).of_phrase(phrase).to_pandas()]
        elif where:
            pairs = [self._counter(where).of_term(term).to_pandas()]
        else:
            pairs = self._pairs_of(self._queries.lexicon.ids[term])
        return self._strongest(pairs, k, by).drop(columns="a").rename(columns={"b": "term"})

    def collocations(
        self, word: str | None = None, k: int = 20, *, by: str | None = None
    ) -> pd.DataFrame:
        """The strongest pairs of adjacent terms, or those that hold a word: a, b, count
        and the measures."""
        if word is None:
            return self._strongest(self._adjacent, k, by)
        term = self._queries.term_id(word)
        holding = (pairs[(pairs["a"] == term) | (pairs["b"] == term)] for pairs in self._adjacent)
        return self._strongest(holding, k, by)

    def phrases(self, k: int = 200) -> pd.DataFrame:
        """The collocations of nouns that are strong enough to be one term (`terms.phrases`)."""
        is_noun = np.array([is_noun_or_latin(pos) for pos in self._queries.lexicon.pos])
        strong = (
            pairs[is_noun[pairs["a"]] & is_noun[pairs["b"]] & (pairs["npmi"] >= 0.5)]
            for pairs in self._adjacent
        )
        return self._strongest(strong, k, by=None)

    def edges(self, k: int = 500, *, by: str | None = None) -> pd.DataFrame:
        """The strongest pairs as an edge list: source, target, weight (the npmi, or the
        measure named), count."""
        # Each pair is stored both ways.
        positive = (part[(part["a"] < part["b"]) & (part["npmi"] > 0)] for part in self._pairs)
        pairs = self._strongest(positive, k, by)
        columns = {"source": "a", "target": "b", "weight": by or "npmi", "count": "count"}
        return pd.DataFrame({name: pairs[column] for name, column in columns.items()})

    def new_words(self, k: int = 50, *, min_count: int = 5) -> pd.DataFrame:
        """Recurring words that Kiwi cuts up or does not know: word, count, score, kiwi
        (its reading), example."""
        return new_words(self._build, k, min_count)

    def _counter(self, where: Where | None) -> PhrasePairs:
        return self._counter_in(self._build.subsets.subset(where).tobytes())

    def _new_counter(self, is_chosen: bytes) -> PhrasePairs:
        build = self._build
        mask = np.frombuffer(is_chosen, bool)
        settings = build.settings("pmi")
        return PhrasePairs(build.index, self._queries.lexicon, settings, build.counts.repeats, mask)

    @cached_property
    def _pairs(self) -> Parts[pd.DataFrame]:
        return Parts(self._tables["pmi"], PAIRS.names, pa.Table.to_pandas)

    @cached_property
    def _adjacent(self) -> Parts[pd.DataFrame]:
        return Parts(self._tables["collocations"], PAIRS.names, pa.Table.to_pandas)

    def _pairs_of(self, term: int) -> Iterator[pd.DataFrame]:
        for pairs in self._pairs:
            first_terms = pairs["a"].to_numpy()  # sorted as stored
            start, stop = np.searchsorted(first_terms, np.array([term, term + 1], np.int32))
            yield pairs[start:stop]
            if stop < len(pairs):
                return

    def _strongest(self, parts: Iterable[pd.DataFrame], k: int, by: str | None) -> pd.DataFrame:
        if by not in (None, "count", *MEASURES):
            raise InputError(f'"{by}" is not a measure. {hint(str(by), ["count", *MEASURES])}')
        found = [_top(pairs, k, by) for pairs in parts]
        best = found[0] if len(found) == 1 else _top(pd.concat(found), k, by)
        terms = self._queries.lexicon.terms
        return best.assign(
            a=[terms[term] for term in best["a"]], b=[terms[term] for term in best["b"]]
        )


def _top(pairs: pd.DataFrame, k: int, by: str | None) -> pd.DataFrame:
    strength = pairs[by] if by else pairs["npmi"] * np.log1p(pairs["count"])
    if by == "llr":  # it is also large for terms that avoid each other
        strength = strength * np.sign(pairs["npmi"])
    return pairs.take(top(strength.to_numpy(), k)).reset_index(drop=True)
