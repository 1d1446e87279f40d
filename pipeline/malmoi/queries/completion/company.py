"""Completes the last word from the documents that hold the words before it."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.postings import all_of
from malmoi.korean.particles import stems_of
from malmoi.queries.completion.catalogue import Catalogue
from malmoi.queries.completion.typed import beginnings, cuts_at, key_of
from malmoi.support.arrays import Array, count_distinct, offsets_of, ranges

_MOST_TERMS_READ = 12_000  # a sample of this size finds the common companions
_LONGEST_TEXT = 60  # characters; a longer one is no query being typed
_MOST_CUTS = 4
_MOST_GUESSES = 20  # after words without a known term, whose documents only `hits` can find


class Company:
    def __init__(
        self,
        lexicon: Lexicon,
        index: Index,
        catalogue: Catalogue,
        offered: Array,
        hits: Callable[[str], int],
    ) -> None:
        """The catalogue's first rows are the `offered` terms."""
        self._lexicon = lexicon
        self._index = index
        self._hits = hits
        self._catalogue = catalogue
        self._lengths = index.lengths.astype(np.int64)
        self._starts = offsets_of(self._lengths)
        self._entry_of_term = np.full(len(lexicon.terms), -1, np.int32)
        self._entry_of_term[offered] = catalogue.entry_of_row[: len(offered)]
        self._entries_with = lru_cache(maxsize=1 << 10)(self._read_entries_with)
        self.terms_of = lru_cache(maxsize=1 << 14)(self._spelt)

    def completions(self, text: str, most: int, least: int) -> Iterator[str]:
        """From the first way of cutting the text that gives any. A word must be met `least` times."""
        for head, terms, tail in islice(self._cuts(text), _MOST_CUTS):
            entries = self._companions(terms, tail, most, least)
            if not entries or not self._hits(head):
                continue
            words = map(self._catalogue.text, entries)
            new = (word for word in words if key_of(word) not in key_of(head))
            queries = (f"{head} {word}" for word in new)
            if terms:
                yield from queries
            else:
                yield from sorted(islice(queries, _MOST_GUESSES), key=self._hits, reverse=True)
            return

    def _spelt(self, word: str) -> list[str]:
        """The fewest known terms of two letters or more that spell an unspaced word, or nothing."""
        spelt: dict[int, list[str]] = {0: []}  # by where they end
        for end in range(2, len(word) + 1):
            ways = [
                [*terms, word[start:end]]
                for start, terms in spelt.items()
                if end - start > 1 and self._is_word(word[start:end])
            ]
            if ways:
                spelt[end] = min(ways, key=len)
        return spelt.get(len(word), [])

    def _is_word(self, text: str) -> bool:
        term = self._lexicon.ids.get(text)
        return term is not None and bool(self._entry_of_term[term] >= 0)

    def _cuts(self, text: str) -> Iterator[tuple[str, list[str], str]]:
        """The finished words, their terms, and the word being typed."""
        if len(text) > _LONGEST_TEXT:
            return
        *finished, last = text.split(" ")
        finished = [word if word in self._lexicon.ids else word.lower() for word in finished]
        known = [term for word in finished for term in self._terms_of_finished(word)]
        if finished:
            yield " ".join(finished), known, last
        if self._is_word(last.lower()):
            yield " ".join([*finished, last.lower()]), [*known, last.lower()], ""
            return
        # Many people type no spaces. 나이킹 is then 나이키 and the ㅇ of the next word.
        for cut in range(2, len(last) + 1):
            for word, tail in cuts_at(last.lower(), cut):
                if terms := self.terms_of(word):
                    yield " ".join([*finished, *terms]), known + terms, tail

    def _terms_of_finished(self, word: str) -> list[str]:
        """A word such as 깨끗한 has none here. It then narrows the hits, but not the companions."""
        if word in self._lexicon.ids:
            return [word]
        stems = [stem for stem in stems_of(word) if stem in self._lexicon.ids]
        return self.terms_of(word) or stems[:1]

    def _companions(self, terms: Sequence[str], tail: str, most: int, least: int) -> list[int]:
        """The entries that begin as the tail does, by how often they stand with the terms."""
        if not terms:
            return self._catalogue.best(beginnings(tail), most, least)
        entries, counts = self._entries_with(tuple(terms))
        entries = entries[counts >= least]
        if tail and len(entries):
            is_wanted = np.zeros(len(self._catalogue.counts), bool)
            is_wanted[self._catalogue.matching(beginnings(tail))] = True
            entries = entries[is_wanted[entries]]
        return list(entries[:most].tolist())

    def _read_entries_with(self, terms: tuple[str, ...]) -> tuple[Array, Array]:
        """Best first, with their counts. A word that is common everywhere says little here."""
        docs = all_of([self._index.postings(term) for term in terms]).docs
        stride = 1 + int(self._lengths[docs].sum()) // _MOST_TERMS_READ
        docs = docs[::stride]
        rows = ranges(self._starts[docs], self._lengths[docs])
        entries = self._entry_of_term[self._index.stream.term[rows]]
        distinct, counts = count_distinct(entries[entries >= 0])
        overall = self._catalogue.counts[distinct]
        lift = counts / overall * len(self._index.stream.term) / max(len(rows), 1)
        order = np.lexsort([-overall, -counts * np.log1p(lift)])
        return distinct[order], counts[order] * stride
