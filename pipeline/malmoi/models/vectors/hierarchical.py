"""Hierarchical softmax, for both architectures.

A term is a leaf of a Huffman tree, and is predicted as the turns on the way to it. The outputs
are the rows of the inner nodes. Every step changes the root's, so one thread does all of them.
"""

import heapq
from typing import NamedTuple

import numpy as np

from malmoi.models.vectors.kernel import sigmoid
from malmoi.models.vectors.rows import add_row, add_to_window, window_mean
from malmoi.models.vectors.sampling import Windows
from malmoi.models.vectors.threads import Threads
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, inline, load, multiply_add, spread, store, total


class Tree(NamedTuple):
    """The nodes are the terms, and then the inner nodes, of which the last is the root."""

    parent: Array
    is_right: Array


class Hierarchical:
    most_threads = 1

    def __init__(self, counts: Array, *, is_cbow: bool) -> None:
        self._tree = huffman_tree(counts)
        self._is_cbow = is_cbow

    def deal(self, windows: Windows, random: np.random.Generator) -> Windows:
        return windows

    def train(
        self, work: Windows, inputs: Array, outputs: Array, rate: float, threads: Threads
    ) -> None:
        _train(inputs, outputs, work, self._tree, self._is_cbow, rate)


def huffman_tree(counts: Array) -> Tree:
    """Joins the two rarest nodes until one is left."""
    waiting = [(count, term) for term, count in enumerate(counts.tolist())]
    heapq.heapify(waiting)
    nodes = 2 * len(counts) - 1
    tree = Tree(parent=np.zeros(nodes, np.int32), is_right=np.zeros(nodes, np.float32))
    for node in range(len(counts), nodes):
        left_count, left = heapq.heappop(waiting)
        right_count, right = heapq.heappop(waiting)
        tree.parent[left] = tree.parent[right] = node
        tree.is_right[right] = 1
        heapq.heappush(waiting, (left_count + right_count, node))
    return tree


@jit
def _train(
    inputs: Array, outputs: Array, windows: Windows, tree: Tree, is_cbow: bool, rate: float
) -> None:
    centres, starts, stops = windows
    mean = np.empty((1, inputs.shape[1]), np.float32)
    gain = np.empty_like(mean)
    path = np.empty(len(outputs), np.int64)
    turns = np.empty(len(outputs), np.float32)
    scores = np.zeros(len(outputs) + LANES, np.float32)
    for at, term in enumerate(centres):
        depth = _find_path(tree, term, path, turns)
        nodes = path[:depth]
        if is_cbow:
            window_mean(inputs, centres, starts[at], at, stops[at], mean, 0)
            _predict(mean, 0, outputs, nodes, turns, rate, scores, gain)
            add_to_window(inputs, centres, starts[at], at, stops[at], gain, 0)
        else:
            for near in range(starts[at], stops[at]):
                if near != at:
                    _predict(inputs, centres[near], outputs, nodes, turns, rate, scores, gain)
                    add_row(inputs, centres[near], 1, gain, 0)


@inline
def _find_path(tree: Tree, term: int, path: Array, turns: Array) -> int:
    """Write the outputs of the nodes above `term`, and the turn at each. Gives their number."""
    root = len(tree.parent) - 1
    terms = root // 2 + 1
    node = term
    depth = 0
    while node != root:
        turns[depth] = tree.is_right[node]
        node = tree.parent[node]
        path[depth] = node - terms
        depth += 1
    return depth


@inline
def _predict(
    inputs: Array,
    row: int,
    outputs: Array,
    nodes: Array,
    turns: Array,
    rate: float,
    scores: Array,
    gain: Array,
) -> None:
    """A step for each of `nodes`. What the input should gain goes to `gain`."""
    for n in range(len(nodes)):
        products = spread(0)
        for column in range(0, inputs.shape[1], LANES):
            weights = load(outputs, nodes[n], column)
            products = multiply_add(load(inputs, row, column), weights, products)
        scores[n] = total(products)
    for n in range(0, len(nodes), LANES):
        store(scores, 0, n, sigmoid(load(scores, 0, n)))
    for n in range(len(nodes)):
        scores[n] = rate * (turns[n] - scores[n])
    for column in range(0, inputs.shape[1], LANES):
        input_lanes = load(inputs, row, column)
        change = spread(0)
        for n in range(len(nodes)):
            weights = load(outputs, nodes[n], column)
            gradient = spread(scores[n])
            change = multiply_add(gradient, weights, change)
            store(outputs, nodes[n], column, multiply_add(gradient, input_lanes, weights))
        store(gain, 0, column, change)
