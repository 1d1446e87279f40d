"""What the sources of candidates need to know about the collection."""

import math
from collections import defaultdict
from functools import cached_property, lru_cache

import numpy as np

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.jamo import initials, is_korean
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.korean.particles import stems_of
from malmoi.korean.sounds import encode, looks_foreign
from malmoi.queries.rewrite.trie import Trie
from malmoi.store.tables import Tables

_BONUS = 0.1  # a word that is e times as common may cost this much more
_VARIANT_COST, _SLIP_COST = 0.7, 1.0
_RARE, _FAR_COMMONER = 10, 100  # occurrences; times as many


class Collection:
    def __init__(self, tables: Tables, lexicon: Lexicon, dictionary: KiwiDictionary) -> None:
        self.lexicon, self.dictionary = lexicon, dictionary
        self._spellings = tables["spellings"].read()
        self.words: list[str] = self._spellings["word"].to_pylist()
        self.pos: list[str] = self._spellings["pos"].to_pylist()
        self.counts = self._spellings["count"].to_numpy()
        # By Good and Turing, the words seen once tell how often a new word comes along.
        self._novelty = max(int((lexicon.counts == 1).sum()), len(lexicon.terms) // 3, 100)
        self.usual_spelling = lru_cache(maxsize=1 << 14)(self._usual_spelling)

    def count(self, word: str) -> int:
        return self.lexicon.count(word) + self.lexicon.compound_count(word)

    def held_stem(self, word: str) -> str | None:
        """The word, or the word without its particle, if the collection holds that."""
        return next((stem for stem in (word, *stems_of(word)) if self.count(stem)), None)

    def frequency(self, count: int) -> float:
        """How much likelier a word of this count is than a new word, as a logarithm, in a collection of any size."""
        return math.log(count / self._novelty)

    def _usual_spelling(self, row: int) -> int:
        """The row of a far commoner spelling of the same loanword (초콜릿 for 초콜렛), or else the same row."""
        word = self.words[row]
        if not looks_foreign(word):
            return row
        near = [other for other, _ in self.trie.near(encode([word])[0], _VARIANT_COST, beam=1)]
        usual = max(near, key=self.counts.__getitem__, default=row)
        return (
            usual
            if self.counts[usual] >= 2 * self.counts[row] and self.pos[usual][:1] != "V"
            else row
        )

    def far_commoner_spellings(self, word: str) -> list[str]:
        """A large collection holds most slips once or twice, and so knows them: 스토라 beside 스토리."""
        if not 0 < (count := self.count(word)) <= _RARE or len(word) < 3 or not is_korean(word):
            return []
        near = self.trie.near(encode([word])[0], _SLIP_COST, beam=0.3)
        return [
            self.words[row]
            for row, _ in near
            if self.counts[row] >= _FAR_COMMONER * count and self.pos[row][:1] != "V"
        ]

    @cached_property
    def trie(self) -> Trie:
        return Trie(self._spellings["sounds"], _BONUS * np.log(self.counts))

    @cached_property
    def by_initials(self) -> dict[str, list[int]]:
        """Rows, the commonest first."""
        rows = defaultdict(list)
        for row in np.argsort(-self.counts, kind="stable").tolist():
            rows[initials(self.words[row])].append(row)
        return dict(rows)
