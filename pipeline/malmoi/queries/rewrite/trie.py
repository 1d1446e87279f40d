"""Finds the words within a weighted edit distance of another, by walking a trie of their sounds."""

from typing import Any

import numpy as np
import pyarrow as pa

from malmoi.korean.sounds import SWAP_COST, completion_costs, costs
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

LONGEST = 48  # sounds in a word

# A node's children follow it, and `after` is the first node that is not its descendant.
_NODE = np.dtype(
    [("sound", "u1"), ("depth", "u1"), ("after", "i4"), ("first", "i4"), ("bonus", "f4")],
    align=True,
)


class Trie:
    def __init__(self, sounds: pa.ChunkedArray, bonus: Array) -> None:
        """`sounds` must be sorted. A word's `bonus` is taken from its cost when it competes with others."""
        _, offsets, data = sounds.cast(pa.large_binary()).combine_chunks().buffers()
        bounds = np.frombuffer(offsets, np.int64)[: len(sounds) + 1].copy()
        self._bonus = bonus.astype(np.float32)
        self._lengths = np.diff(bounds)
        nodes = np.zeros(bounds[-1] + 1, _NODE)
        self._nodes = nodes[
            : _build(np.frombuffer(data, np.uint8).copy(), bounds, self._bonus, nodes)
        ].copy()

    def near(
        self, sounds: bytes, budget: float, beam: float, *, half_typed: bool = False
    ) -> list[tuple[int, float]]:
        """Row and cost of each word that costs at most `budget` and, with its bonus, is within `beam` of the best."""
        if not 0 < len(sounds) <= LONGEST:
            return []
        word, prices = np.frombuffer(sounds, np.uint8), (*costs(), completion_costs(half_typed))
        found = _near(self._nodes, self._lengths, self._bonus, word, *prices, budget, beam)
        return [(row, cost) for _, row, cost in sorted(found)]


@jit
def _build(data: Array, bounds: Array, bonus: Array, nodes: Any) -> int:
    path = np.zeros(LONGEST, np.int64)
    size = depth = 0
    for row in range(len(bounds) - 1):
        word = data[bounds[row] : bounds[row + 1]]
        shared = 0
        while shared < min(depth, len(word)) and nodes[path[shared]].sound == word[shared]:
            shared += 1
        for level in range(shared, len(word)):
            path[level] = size
            nodes[size].sound, nodes[size].depth, nodes[size].first = word[level], level + 1, row
            size += 1
        depth = len(word)
        for level in range(depth):
            node = nodes[path[level]]
            node.after, node.bonus = size, max(node.bonus, bonus[row])
    nodes[size].first = (
        len(bounds) - 1
    )  # so that a node's own words always end at the next node's first
    return size + 1


@jit
def _near(
    nodes: Any,
    lengths: Array,
    bonus: Array,
    word: Array,
    swap: Array,
    gap: Array,
    end_gap: Array,
    budget: float,
    beam: float,
) -> list[tuple[float, int, float]]:
    n = len(word)
    for_typed = np.ascontiguousarray(swap[:, word])
    typed_gap = gap[word]
    table = np.zeros(
        (LONGEST + 1, n + 1), np.float32
    )  # by depth: the cost of each prefix of `word`
    table[0, 1:] = np.cumsum(typed_gap)
    path = np.zeros(LONGEST + 1, np.uint8)
    found = [(0.0, 0, 0.0)][:0]
    best = np.inf
    # A quick pass with a small budget finds a good word, which narrows the full pass.
    for limit in (min(budget, 0.9), budget):
        found.clear()
        at = 0
        while at < len(nodes) - 1:
            node = nodes[at]
            depth, sound = node.depth, node.sound
            path[depth] = sound
            cost = lowest = table[depth, 0] = table[depth - 1, 0] + gap[sound]
            for j in range(n):
                left_out = end_gap[sound] if j == n - 1 else gap[sound]
                cost = min(
                    cost + typed_gap[j],
                    table[depth - 1, j] + for_typed[sound, j],
                    table[depth - 1, j + 1] + left_out,
                )
                if (
                    j
                    and depth > 1
                    and for_typed[sound, j - 1] == 0
                    and for_typed[path[depth - 1], j] == 0
                ):
                    cost = min(cost, table[depth - 2, j - 1] + np.float32(SWAP_COST))
                table[depth, j + 1] = cost
                lowest = min(lowest, cost)
            if lowest > limit or lowest - node.bonus > best + beam:
                at = node.after
                continue
            if cost <= limit:
                for row in range(node.first, nodes[at + 1].first):
                    if lengths[row] == depth:
                        best = min(best, cost - bonus[row])
                        found.append((cost - bonus[row] + 0.0, row + 0, cost + 0.0))
            at += 1
    return [entry for entry in found if entry[0] <= best + beam]
