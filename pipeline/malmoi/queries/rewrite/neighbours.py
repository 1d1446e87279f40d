"""The nouns that are used like a known noun, for related queries."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.tags import is_noun
from malmoi.models.vectors.finishing import unit
from malmoi.store.shelf import Shelf
from malmoi.support.arrays import Array, top

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_CONSIDERED = 15_000  # the commonest terms
_SHELVED = 20_000
_MOST = 12
_LEAST_COSINE = 0.3


class Neighbours:
    def __init__(self, lexicon: Lexicon, vectors: "Vectors", shelf: Shelf) -> None:
        self._lexicon = lexicon
        self._vectors = vectors
        self._nearest = shelf.by_row("neighbours", min(_SHELVED, len(vectors.matrix)), self._find)
        self.of = lru_cache(maxsize=1 << 14)(self._of)

    def _of(self, noun: str) -> list[str]:
        row = self._lexicon.ids.get(noun)
        if row is None or row >= len(self._vectors.matrix):
            return []
        return [self._lexicon.terms[other] for other in self._nearest(row)[0].tolist()]

    def _find(self, row: int) -> tuple[Array]:
        ids, matrix, bonus = self._nouns
        if not self._is_noun(row):
            return (ids[:0],)
        cosine = matrix @ unit(self._vectors.matrix[row])
        nearest = top(cosine + bonus, _MOST + 1)
        return (ids[nearest[(ids[nearest] != row) & (cosine[nearest] > _LEAST_COSINE)]],)

    @cached_property
    def _nouns(self) -> tuple[Array, Array, Array]:
        """Those that may be offered: their ids, their unit vectors and a bonus."""
        lexicon = self._lexicon
        rows = range(min(_CONSIDERED, len(self._vectors.matrix)))
        ids = np.array(
            [row for row in rows if self._is_noun(row) and len(lexicon.terms[row]) > 1], np.int32
        )
        # Among words as near as each other, the common one makes the better query.
        bonus = (0.02 * np.log(lexicon.counts[ids])).astype(np.float32)
        return ids, unit(self._vectors.matrix[ids]), bonus

    def _is_noun(self, term: int) -> bool:
        return is_noun(self._lexicon.pos[term]) and self._lexicon.terms[term].isalpha()
