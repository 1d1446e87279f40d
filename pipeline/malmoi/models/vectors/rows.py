"""Sums and copies of whole rows, for compiled code."""

import numpy as np

from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import (
    LANES,
    PER_CACHE_LINE,
    inline,
    load,
    multiply_add,
    prefetch,
    spread,
    store,
)


@inline
def prefetch_row(matrix: Array, row: int) -> None:
    for column in range(0, matrix.shape[1], PER_CACHE_LINE):
        prefetch(matrix, row, column)


@inline
def clear_row(matrix: Array, row: int) -> None:
    for column in range(0, matrix.shape[1], LANES):
        store(matrix, row, column, spread(0))


@inline
def add_row(target: Array, row: int, factor: float, source: Array, source_row: int) -> None:
    factors = spread(factor)
    for column in range(0, target.shape[1], LANES):
        added = load(source, source_row, column)
        store(target, row, column, multiply_add(factors, added, load(target, row, column)))


@jit
def copy_rows(source: Array, rows: Array, target: Array) -> None:
    for at, row in enumerate(rows):
        prefetch_row(source, rows[min(at + 4, len(rows) - 1)])
        for column in range(0, source.shape[1], LANES):
            store(target, at, column, load(source, row, column))


@inline
def window_mean(
    inputs: Array, text: Array, start: int, centre: int, stop: int, means: Array, row: int
) -> None:
    """Of the inputs of `text[start:stop]` without the centre. Zeros, if there are none."""
    share = 1 / (stop - start - 1)
    clear_row(means, row)
    for place in range(start, stop - 1):
        add_row(means, row, share, inputs, text[np.uint64(place + (place >= centre))])


@inline
def add_to_window(
    inputs: Array, text: Array, start: int, centre: int, stop: int, gains: Array, row: int
) -> None:
    for place in range(start, stop - 1):
        add_row(inputs, text[np.uint64(place + (place >= centre))], 1, gains, row)
