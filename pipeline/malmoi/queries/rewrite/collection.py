"""What the sources of candidates need to know about the collection."""

from functools import cached_property, lru_cache, partial

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.phrase import Phrase
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.korean.sounds import NATS_PER_SLIP
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.trie import Trie
from malmoi.store.shelf import Shelf
from malmoi.store.tables import Tables


class Spellings:
    """Words that may be offered, in the order of their sounds."""

    def __init__(self, tables: Tables, name: str, shelf: Shelf) -> None:
        self._name = name
        self._shelf = shelf
        self._table = tables[name].read("word", "count", "sounds")
        self.words: list[str] = self._table["word"].to_pylist()
        self.counts = self._table["count"].to_numpy()

    @cached_property
    def trie(self) -> Trie:
        trie = partial(Trie, self._table["sounds"], np.log(self.counts) / NATS_PER_SLIP)
        return trie(*self._shelf.arrays(self._name, lambda: [trie().nodes]))


class Collection:
    def __init__(self, tables: Tables, queries: QueryReader, index: Index, shelf: Shelf) -> None:
        self._shelf = shelf
        self._tables = tables
        self.queries = queries
        self.index = index
        self.lexicon = queries.lexicon
        self.finder = queries.finder
        self.dictionary = KiwiDictionary(queries.language.analyzer)
        self.spellings = Spellings(tables, "spellings", shelf)
        self.occurrences = lru_cache(maxsize=1 << 16)(self._occurrences)

    @cached_property
    def inflections(self) -> Spellings:
        return Spellings(self._tables, "inflections", self._shelf)

    def count(self, word: str) -> int:
        """As a term, or as terms without a space."""
        return self._counts.get(word, 0)

    @cached_property
    def _counts(self) -> dict[str, int]:
        counts = dict(zip(self.lexicon.terms, self.lexicon.counts.tolist(), strict=True))
        for word in self.lexicon.compounds:
            counts[word] = counts.get(word, 0) + self.lexicon.compound_count(word)
        return counts

    def _occurrences(self, letters: str) -> int:
        """Of any word or phrase, however it is spaced and cut."""
        if (count := self.count(letters)) > 100 or self.index.is_tokenised:
            return count  # near enough, and a common word takes long to find
        return max(count, len(self.index.matches(Phrase(letters, ())).docs))
