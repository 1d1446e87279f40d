"""The compiled loops, which follow a word's lattice along other words or through a trie of them."""

import numpy as np

from malmoi.support.arrays import Array
from malmoi.support.jit import jit

# The columns of a trie. Node 0 is the root, so 0 also stands for no node.
SYMBOL, CHILD, SIBLING = 0, 1, 2

_BEAM = 96  # ways that are followed to the next symbol
_NARROWEST = 2e-6  # of the best way's probability
_ROOM = 4096  # ways that are gathered at one symbol
_IMPOSSIBLE = 1e-30


@jit
def build_trie(symbols: Array) -> tuple[Array, Array]:
    """The trie of some joined words, and the node at which each ends."""
    trie = np.zeros((len(symbols) + 1, 3), np.int32)
    ends = np.zeros((symbols == 0).sum(), np.int32)
    size, word, node = 1, 0, 0
    for symbol in symbols:
        if symbol == 0:
            ends[word] = node
            word, node = word + 1, 0
            continue
        child = trie[node, CHILD]
        while child and trie[child, SYMBOL] != symbol:
            child = trie[child, SIBLING]
        if not child:
            child, size = size, size + 1
            trie[child, SYMBOL] = symbol
            trie[child, SIBLING] = trie[node, CHILD]
            trie[node, CHILD] = child
        node = child
    return trie[:size].copy(), ends


@jit
def likeliest_nodes(
    odds: Array, after: Array, totals: Array, longer: Array, trie: Array, is_word: Array
) -> Array:
    """A beam search for the words of the trie that the lattice may spell, best first."""
    # A way is twice its node, plus one if its last piece was empty.
    ways, chances = np.zeros(1, np.int64), np.ones(1)
    reached, gathered = np.zeros(_ROOM, np.int64), np.zeros(_ROOM)
    stack = np.zeros((len(longer), 2), np.int64)
    for place in range(len(odds)):
        is_last = place == len(odds) - 1
        size, floor = 0, _IMPOSSIBLE
        for at in range(len(ways)):
            context = trie[ways[at] // 2, SYMBOL] + ways[at] % 2 * longer.shape[1]
            share = chances[at] / totals[place, context]
            stack[0, 0], stack[0, 1] = ways[at] // 2, 0
            depth = 1
            while depth and size < _ROOM:
                depth -= 1
                node, piece = stack[depth, 0], stack[depth, 1]
                chance = share * odds[place, piece] * after[context, piece]
                if chance > floor and (not is_last or is_word[node]):
                    reached[size] = 2 * node + (piece == 0 and not is_last)
                    gathered[size] = chance
                    size += 1
                    floor = max(floor, chance * _NARROWEST)
                child = trie[node, CHILD]
                while child:
                    grown = longer[piece, trie[child, SYMBOL]]
                    if grown:
                        stack[depth, 0], stack[depth, 1] = child, grown
                        depth += 1
                    child = trie[child, SIBLING]
        ways, chances = _best_ways(reached[:size], gathered[:size], floor)
    return ways // 2


@jit
def _best_ways(reached: Array, gathered: Array, floor: float) -> tuple[Array, Array]:
    ways, chances = np.zeros(_BEAM, np.int64), np.zeros(_BEAM)
    size = 0
    likely = np.flatnonzero(gathered >= floor)
    for at in likely[np.argsort(-gathered[likely])]:
        slot = 0
        while slot < size and ways[slot] != reached[at]:
            slot += 1
        if slot == _BEAM:
            break
        ways[slot] = reached[at]
        chances[slot] += gathered[at]
        size = max(size, slot + 1)
    return ways[:size], chances[:size]


@jit
def log_likelihoods(
    odds: Array, after: Array, totals: Array, longer: Array, symbols: Array
) -> Array:
    """The log probability of each of some joined words, summed over the ways to cut it in pieces."""
    ends = np.flatnonzero(symbols == 0)
    found = np.zeros(len(ends))
    for row, end in enumerate(ends):
        start = ends[row - 1] + 1 if row else 0
        found[row] = _likelihood(odds, after, totals, longer, symbols[start:end])
    return np.log(found + _IMPOSSIBLE)


@jit
def _likelihood(odds: Array, after: Array, totals: Array, longer: Array, word: Array) -> float:
    # By symbols read, symbols written, and whether the last piece was empty.
    chances = np.zeros((len(odds) + 1, len(word) + 1, 2))
    chances[0, 0, 0] = 1
    for place in range(len(odds)):
        for written in range(len(word) + 1):
            last = word[written - 1] if written else 0
            for was_empty in range(2):
                chance = chances[place, written, was_empty]
                if chance < _IMPOSSIBLE:
                    continue
                context = last + was_empty * longer.shape[1]
                share = chance / totals[place, context]
                chances[place + 1, written, 1] += share * odds[place, 0] * after[context, 0]
                piece = 0
                for at in range(written, len(word)):
                    piece = longer[piece, word[at]]
                    if not piece:
                        break
                    step = odds[place, piece] * after[context, piece]
                    chances[place + 1, at + 1, 0] += share * step
    return float(chances[-1, -1, 0] + chances[-1, -1, 1])
