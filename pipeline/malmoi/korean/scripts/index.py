"""The words of one script in a trie, to be searched with a word of the other."""

import numpy as np

from malmoi.korean.scripts.speller import Lattice
from malmoi.korean.scripts.symbols import symbols_in
from malmoi.korean.scripts.walks import CHILD, SIBLING, SYMBOL, build_trie, likeliest_nodes
from malmoi.support.arrays import Array

_CANDIDATES = 6  # for each lattice


class Index:
    def __init__(self, words: list[str], counts: Array, symbols: bytes) -> None:
        """`symbols` holds those of each word, followed by an edge."""
        self._words = words
        self._counts = counts
        self._trie, ends = build_trie(symbols_in(symbols))
        self._rows = np.argsort(ends, kind="stable")
        self._ends = ends[self._rows]
        self._is_word = np.zeros(len(self._trie), bool)
        self._is_word[ends] = True

    def near(self, lattice: Lattice) -> dict[str, float]:
        """The words that the lattice most likely spells, with their counts."""
        nodes = likeliest_nodes(*lattice, self._trie, self._is_word)[:_CANDIDATES]
        return self._ending_at(nodes.astype(self._ends.dtype))

    def _ending_at(self, nodes: Array) -> dict[str, float]:
        starts = self._ends.searchsorted(nodes).tolist()
        stops = self._ends.searchsorted(nodes, side="right").tolist()
        return {
            self._words[row]: float(self._counts[row])
            for start, stop in zip(starts, stops, strict=True)
            for row in self._rows[start:stop].tolist()
        }

    def exactly(self, word: bytes) -> dict[str, float]:
        node = 0
        for symbol in word:
            node = self._trie[node, CHILD]
            while node and self._trie[node, SYMBOL] != symbol:
                node = self._trie[node, SIBLING]
            if not node:
                return {}
        return self._ending_at(np.array([node], self._ends.dtype))
