"""Finds the words within a weighted edit distance of a text's beginning, by walking a trie of their sounds."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from malmoi.korean.sounds import WEAK, completion_costs, costs
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

LONGEST = 48  # sounds in a word
_QUICK = 1.0  # the budget of a first pass, whose best word narrows a far search
_FAR = 1.5

# The children of a node lie side by side, and so do the rows of the words below it, its own first.
_NODE = np.dtype(
    [
        ("sound", "u1"),
        ("children", "u1"),
        ("words", "u2"),
        ("first_child", "i4"),
        ("first_row", "i4"),
        ("bonus", "f4"),  # the highest below it
    ]
)


class End(NamedTuple):
    """A place at which a word may end."""

    sounds: int  # before it
    budget: float  # the most that the edits may cost
    gain: float  # with the word's bonus, this must outweigh them


class Near(NamedTuple):
    merit: float  # gain and bonus, less the cost
    row: int
    sounds: int  # of the text, that the word stands for
    cost: float


class Trie:
    def __init__(self, sounds: pa.ChunkedArray, bonus: Array, nodes: Array | None = None) -> None:
        """`sounds` must be sorted. A word's `bonus` is taken from its cost when it competes with others."""
        self._bonus = bonus.astype(np.float32)
        self.nodes = _nodes_for(sounds, self._bonus) if nodes is None else nodes

    def near(self, sounds: bytes, budget: float) -> list[Near]:
        """The words that cost at most `budget` for the whole text."""
        return self.beginning(sounds, [End(len(sounds), budget, budget)], np.inf)

    def beginning(
        self, sounds: bytes, ends: list[End], beam: float, *, half_typed: bool = False
    ) -> list[Near]:
        """The words for the text up to any of the ends, whose merit is within `beam` of the best. Best first."""
        length = ends[-1].sounds
        if not 0 < length <= LONGEST:
            return []
        text = np.frombuffer(sounds, np.uint8, length)
        unfinished = completion_costs(half_typed and length == len(sounds))
        limits = np.array(ends, np.float32)
        found = _walk(self.nodes, self._bonus, text, limits, beam, *costs(), unfinished)
        return sorted(map(Near._make, found), reverse=True)


def _nodes_for(sounds: pa.ChunkedArray, bonus: Array) -> Array:
    _, offsets, data = sounds.cast(pa.large_binary()).combine_chunks().buffers()
    bounds = np.frombuffer(offsets, np.int64)[: len(sounds) + 1].copy()
    nodes = np.zeros(bounds[-1] + 1, _NODE)
    size = _build(np.frombuffer(data or b"", np.uint8).copy(), bounds, bonus, nodes)
    return nodes[:size].copy()


@jit
def _build(data: Array, bounds: Array, bonus: Array, nodes: Any) -> int:
    """Level by level. Gives the number of nodes."""
    stops = np.zeros(len(nodes), np.int32)  # of each node's rows
    depths = np.zeros(len(nodes), np.uint8)
    stops[0] = len(bounds) - 1
    size = 1
    at = 0
    while at < size:
        node, depth = nodes[at], depths[at]
        node.first_child = size
        for row in range(node.first_row, stops[at]):
            node.bonus = max(node.bonus, bonus[row])
            if bounds[row + 1] - bounds[row] == depth:
                node.words += 1
                continue
            sound = data[bounds[row] + depth]
            if not node.children or nodes[size - 1].sound != sound:
                nodes[size].sound, nodes[size].first_row, depths[size] = sound, row, depth + 1
                node.children += 1
                size += 1
            stops[size - 1] = row + 1
        at += 1
    return size


@jit
def _by_column(limits: Array, field: int, length: int) -> tuple[Array, Array]:
    """A field of the ends for each length of the text, and its highest value from there on."""
    own = np.full(length + 1, -np.inf, np.float32)
    for end in limits:
        own[int(end[0])] = end[field]
    ahead = own.copy()
    for j in range(length - 1, -1, -1):
        ahead[j] = max(ahead[j], ahead[j + 1])
    return own, ahead


@jit
def _walk(
    nodes: Any,
    bonus: Array,
    text: Array,
    limits: Array,
    beam: float,
    substitution: Array,
    left_out: Array,
    put_in: Array,
    swap: float,
    unfinished: Array,
) -> list[tuple[float, int, int, float]]:
    """A row of the edit table for each depth, filled between `low` and `high`, where it may lead to a word."""
    n = len(text)
    budget, budget_ahead = _by_column(limits, 1, n)
    gain, gain_ahead = _by_column(limits, 2, n)
    extra = put_in[text]
    typed_as = np.ascontiguousarray(substitution[:WEAK, text])
    table = np.zeros((LONGEST + 1, n + 1), np.float32)
    table[0, 1:] = np.cumsum(extra)
    # By depth: the band of columns, the sound, and the siblings that are still to come.
    low, high, path, waiting, stop = np.zeros((5, LONGEST + 2), np.int64)
    found = [(0.0, 0, 0, 0.0)][:0]  # numba needs an element to tell the type
    least = np.float32(0)  # the merit that a word needs

    for is_quick in (True, False):
        if is_quick and budget_ahead[0] < _FAR:
            continue
        most = np.minimum(budget_ahead, np.float32(_QUICK if is_quick else np.inf))
        found.clear()
        high[0] = np.searchsorted(table[0], most[0], "right") - 1
        depth = 1
        waiting[1], stop[1] = 1, 1 + nodes[0].children
        while depth:
            if waiting[depth] == stop[depth]:
                depth -= 1
                continue
            node = nodes[waiting[depth]]
            waiting[depth] += 1
            sound = path[depth] = node.sound % WEAK
            start, end = low[depth - 1], high[depth - 1]
            first, last = n + 1, -1
            cost = np.float32(np.inf)
            for j in range(start, n + 1):
                if j > start:
                    cost += extra[j - 1]
                if j <= end:
                    missing = unfinished[node.sound] if j == n else left_out[node.sound]
                    cost = min(cost, table[depth - 1, j] + missing)
                hope = cost
                if start < j <= end + 1:
                    cost = min(cost, table[depth - 1, j - 1] + typed_as[sound, j - 1])
                    if j < n and typed_as[sound, j] == 0:  # the first half of a swap
                        hope = min(hope, table[depth - 1, j - 1] + np.float32(swap))
                if j > 1 and depth > 1 and typed_as[sound, j - 2] == 0:
                    is_swap = typed_as[path[depth - 1], j - 1] == 0
                    if is_swap and low[depth - 2] <= j - 2 <= high[depth - 2]:
                        cost = min(cost, table[depth - 2, j - 2] + np.float32(swap))
                table[depth, j] = cost
                if min(hope, cost) <= min(most[j], gain_ahead[j] + node.bonus - least):
                    first, last = min(first, j), j
                elif j > end:
                    break
            if last < 0:
                continue

            for row in range(node.first_row, node.first_row + node.words):
                for j in range(first, last + 1):
                    cost = table[depth, j]
                    merit = gain[j] + bonus[row] - cost
                    if cost <= min(most[j], budget[j]) and merit >= least:
                        found.append((float(merit), int(row), int(j), float(cost)))
                        if cost > 0:  # else it may be the text itself
                            least = max(least, merit - np.float32(beam))
            low[depth], high[depth] = first, last
            depth += 1
            waiting[depth], stop[depth] = node.first_child, node.first_child + node.children
    return [entry for entry in found if entry[0] >= least]
