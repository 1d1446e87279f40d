"""Gathers the candidates for a word from a collection's words in the other script."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from malmoi.korean.scripts.index import Index
from malmoi.korean.scripts.model import Evidence, Model, count_scale
from malmoi.korean.scripts.symbols import HANGUL, LATIN, by_names, letters_of, readings, sounds_of
from malmoi.support.arrays import Array


class Finder:
    def __init__(self, model: Model, words: Sequence[str], counts: Array) -> None:
        self.model = model
        self._words = words
        self._counts = np.asarray(counts) * count_scale(np.sum(counts))

    def hangul_for(self, latin: str) -> Evidence:
        lattices = self.model.hangul_lattices(latin)
        counts = self._hangul.exactly(sounds_of(by_names(latin)))
        for lattice in lattices:
            counts |= self._hangul.near(lattice)
        return self.model.for_hangul(latin, lattices, counts)

    def latin_for(self, hangul: str) -> Evidence:
        sounds = sounds_of(hangul)
        lattice = self.model.to_latin.lattice(sounds)
        return self.model.for_latin(sounds, lattice, self._latin.near(lattice))

    @cached_property
    def _hangul(self) -> Index:
        rows = [row for row, word in enumerate(self._words) if HANGUL.fullmatch(word)]
        words = [self._words[row] for row in rows]
        return Index(words, self._counts[rows], sounds_of(" ".join([*words, ""])))

    @cached_property
    def _latin(self) -> Index:
        entries = [
            (row, reading)
            for row, word in enumerate(self._words)
            if word.isascii() and LATIN.fullmatch(word)
            for reading in readings(word)
        ]
        rows = [row for row, _ in entries]
        symbols = letters_of("".join(f"{reading} " for _, reading in entries))
        return Index([self._words[row] for row in rows], self._counts[rows], symbols)
