"""A word in the other script, among the collection's words and the names that fill a field: its brands."""

from collections import Counter
from functools import cached_property

import numpy as np

from malmoi.corpus.index import Index
from malmoi.korean.scripts import Scripts
from malmoi.queries.rewrite.collection import Collection

_LONGEST_NAME = 16  # letters
_LEAST_DOCUMENTS = 2
_NAME_WEIGHT = 20  # people type a brand in Latin letters far more often than another word


class OtherScript:
    def __init__(self, collection: Collection, index: Index) -> None:
        self._collection = collection
        self._index = index
        self.in_latin = Scripts(collection.spellings.words, collection.spellings.counts).in_latin

    def in_hangul(self, latin: str) -> list[tuple[str, float, int]]:
        """Each with its probability and its count."""
        found = self._scripts.in_hangul(latin)
        return [(word, probability, self._counts[word]) for word, probability in found]

    @cached_property
    def _counts(self) -> dict[str, int]:
        spellings = self._collection.spellings
        counts = dict(zip(spellings.words, spellings.counts.tolist(), strict=True))
        if not self._index.is_tokenised:
            for name, times in Counter(self._index.letters.lines(_LONGEST_NAME)).items():
                if times >= _LEAST_DOCUMENTS and not name.isascii():
                    counts[name] = counts.get(name, 0) + _NAME_WEIGHT * times
        return counts

    @cached_property
    def _scripts(self) -> Scripts:
        return Scripts(list(self._counts), np.array(list(self._counts.values())))
