"""Finds the words that share syllables with another. In Sino-Korean words, each syllable has a meaning."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from malmoi.models.vectors.finishing import unit
from malmoi.support.arrays import Array


def _grams(word: str) -> set[str]:
    marked = f"<{word}>"
    return {marked[i : i + n] for n in (1, 2, 3) for i in range(len(marked) - n + 1)} - {"<", ">"}


class SyllableIndex:
    def __init__(self, words: Sequence[str], vectors: Array) -> None:
        self._vectors = vectors
        self._holders: dict[str, list[int]] = defaultdict(list)
        grams = [sorted(_grams(word)) for word in words]
        for row, own in enumerate(grams):
            for gram in own:
                self._holders[gram].append(row)
        rarities = {gram: self._rarity(len(rows)) for gram, rows in self._holders.items()}
        self._sizes = np.array([sum(map(rarities.__getitem__, own)) for own in grams], np.float32)
        self._found: dict[str, tuple[Array, Array]] = {}

    def shared(self, word: str) -> tuple[Array, Array]:
        """How much each word shares with this one, and the mean vector of the words that hold its pieces."""
        overlap = np.zeros(len(self._vectors), np.float32)
        vector = np.zeros(self._vectors.shape[1], np.float32)
        total = 0.0
        for gram in sorted(_grams(word)):
            if gram not in self._holders:
                total += self._rarity(1) / 2
                continue
            rows, mean = self._holding(gram)
            rarity = self._rarity(len(rows))
            overlap[rows] += rarity
            vector += rarity * mean
            total += rarity
        return overlap / np.sqrt(self._sizes * np.float32(total)), unit(vector)

    def _holding(self, gram: str) -> tuple[Array, Array]:
        if gram not in self._found:
            rows = np.array(self._holders[gram])
            self._found[gram] = rows, self._vectors[rows].sum(axis=0) / (len(rows) + 1)
        return self._found[gram]

    def _rarity(self, holders: int) -> float:
        return math.log1p(len(self._vectors) / holders)
