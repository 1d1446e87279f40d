"""The nouns that are used like a known noun, for related queries."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.tags import is_noun
from malmoi.support.arrays import top

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_CONSIDERED = 15_000  # the commonest terms
_MOST = 12
_LEAST_COSINE = 0.3


class Neighbours:
    def __init__(self, lexicon: Lexicon, vectors: "Vectors") -> None:
        self._lexicon, self._vectors = lexicon, vectors
        ids = [
            i
            for i in range(min(_CONSIDERED, len(vectors.matrix)))
            if self._is_noun(i) and len(lexicon.terms[i]) > 1
        ]
        self._nouns = [lexicon.terms[i] for i in ids]
        self._unit = vectors.matrix[ids] / np.linalg.norm(
            vectors.matrix[ids], axis=1, keepdims=True
        )
        # Among words as near as each other, the common one makes the better query.
        self._bonus = (0.02 * np.log(lexicon.counts[ids])).astype(np.float32)
        self.of = lru_cache(maxsize=1 << 14)(self._nearest)

    def _is_noun(self, term: int) -> bool:
        return is_noun(self._lexicon.pos[term]) and self._lexicon.terms[term].isalpha()

    def _nearest(self, noun: str) -> list[str]:
        row = self._lexicon.ids.get(noun)
        if row is None or row >= len(self._vectors.matrix) or not self._is_noun(row):
            return []
        vector = self._vectors.matrix[row]
        cosine = self._unit @ (vector / np.linalg.norm(vector))
        nearest = top(cosine + self._bonus, _MOST + 1).tolist()
        return [
            self._nouns[i] for i in nearest if self._nouns[i] != noun and cosine[i] > _LEAST_COSINE
        ]
