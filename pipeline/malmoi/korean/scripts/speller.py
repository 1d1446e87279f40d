"""How likely each spelling of a word is in the other script.

Each symbol of the word is written as one piece: none or a few of the other script's symbols. A small
network gives the odds of every piece from the symbols around, and what was last written adjusts them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from malmoi.korean.scripts.symbols import SYMBOLS, symbols_in
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

REACH = 4  # symbols that the network sees on either side
WINDOW = 2 * REACH + 1
LAYERS = ("window", "hidden", "hidden_bias", "output", "after")


class Lattice(NamedTuple):
    """A piece's probability at a place, in a context, is `odds * after / totals`.

    The context is the symbol last written, plus `SYMBOLS` if the last piece was empty.
    """

    odds: Array  # by place and piece
    after: Array  # by context and piece
    totals: Array  # by place and context
    longer: Array  # by piece and symbol: the piece that is longer by that symbol, or 0


class Speller:
    def __init__(self, weights: Mapping[str, Array], pieces: list[bytes]) -> None:
        """`pieces` are sorted, and hold every beginning of a piece, so the first is empty."""
        self._weights = weights
        self._after = np.exp(weights["after"])
        self._after_by_piece = np.ascontiguousarray(self._after.T)
        self._longer = np.zeros((len(pieces), SYMBOLS), np.int16)
        number_of = {piece: number for number, piece in enumerate(pieces)}
        for number, piece in enumerate(pieces[1:], 1):
            self._longer[number_of[piece[:-1]], piece[-1]] = number

    def lattice(self, word: bytes) -> Lattice:
        weights = self._weights
        seen = _first_layer(symbols_in(word), weights["window"])
        hidden = np.maximum(_product(seen, weights["hidden"]) + weights["hidden_bias"], 0)
        scores = _product(hidden, weights["output"])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Lattice(odds, self._after, _product(odds, self._after_by_piece), self._longer)


@jit
def windows(word: Array) -> Array:
    """For each symbol, the rows of the first layer that it and its neighbours select."""
    rows = np.zeros((len(word), WINDOW), np.int64)
    for place in range(len(word)):
        for slot in range(WINDOW):
            at = place + slot - REACH
            rows[place, slot] = slot * SYMBOLS + (word[at] if 0 <= at < len(word) else 0)
    return rows


@jit
def _first_layer(word: Array, layer: Array) -> Array:
    sums = np.zeros((len(word), layer.shape[1]), np.float32)
    for place, rows in enumerate(windows(word)):
        for row in rows:
            for unit in range(layer.shape[1]):
                sums[place, unit] += layer[row, unit]
    return np.maximum(sums, np.float32(0))


@jit
def _product(left: Array, right: Array) -> Array:
    """`left @ right`. At this size, waking the threads of BLAS costs more than the product."""
    product = np.zeros((len(left), right.shape[1]), np.float32)
    for inner in range(len(right)):
        for row in range(len(left)):
            factor = left[row, inner]
            if factor:
                for column in range(right.shape[1]):
                    product[row, column] += factor * right[inner, column]
    return product
