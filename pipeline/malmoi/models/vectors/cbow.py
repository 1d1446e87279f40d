"""CBOW with negative sampling.

A step changes the rows of a whole window, so the rows cannot be shared out among threads.
Instead a round's text is cut into a fixed number of pieces. Each is trained on its own copy
of the rows that it needs, and their changes are then added up in a fixed order.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from malmoi.models.vectors.kernel import BATCH, draw_negatives, room_for_gradients, train_batch
from malmoi.models.vectors.rows import (
    add_row,
    add_to_window,
    clear_row,
    copy_rows,
    prefetch_row,
    window_mean,
)
from malmoi.models.vectors.sampling import Sampler, Windows
from malmoi.models.vectors.threads import Threads
from malmoi.support.arrays import Array
from malmoi.support.jit import jit
from malmoi.support.simd import LANES, inline, load, multiply_add, spread, store, total, zero_rows

_PIECES = 4
_ROWS_IN_TURN = 256  # that one thread merges, before the next thread's
_ABSENT = -1


class Piece(NamedTuple):
    """Its terms go by their places in `terms`."""

    terms: Array  # those of the text, then the other negatives
    text_terms: int
    windows: Windows
    noise: Array
    seed: np.uint64


class Pieces(NamedTuple):
    pieces: list[Piece]
    places: Array  # by piece and term: its place in the piece's `terms`, or _ABSENT


class Cbow:
    most_threads = _PIECES

    def __init__(self, sampler: Sampler, negative: int) -> None:
        self._sampler = sampler
        self._negative = negative
        self._copies = np.zeros((2, _PIECES, 0, 0), np.float32)

    def deal(self, windows: Windows, random: np.random.Generator) -> Pieces:
        places = np.full((_PIECES, len(self._sampler.noise_share)), _ABSENT, np.int32)
        pieces = []
        for number, place_of in enumerate(places):
            start = len(windows.centres) * number // _PIECES
            stop = len(windows.centres) * (number + 1) // _PIECES
            copies = self._sampler.noise_copies((stop - start) * self._negative // BATCH, random)
            noise = np.repeat(np.arange(len(copies), dtype=np.int32), copies)
            terms, text_terms, centres = _renumber(windows.centres[start:stop], noise, place_of)
            starts = np.maximum(windows.starts[start:stop], start) - start
            stops = np.minimum(windows.stops[start:stop], stop) - start
            seed = random.integers(2**64, dtype=np.uint64)
            pieces.append(Piece(terms, text_terms, Windows(centres, starts, stops), noise, seed))
        return Pieces(pieces, places)

    def train(
        self, work: Pieces, inputs: Array, outputs: Array, rate: float, threads: Threads
    ) -> None:
        rows = max(len(piece.terms) for piece in work.pieces)
        own_inputs, own_outputs = self._room(rows, inputs.shape[1])

        def train_share(numbers: Array) -> None:
            for number in numbers:
                piece = work.pieces[number]
                copy_rows(inputs, piece.terms[: piece.text_terms], own_inputs[number])
                copy_rows(outputs, piece.terms, own_outputs[number])
                _train_piece(own_inputs[number], own_outputs[number], piece, self._negative, rate)

        threads.each(train_share, np.array_split(np.arange(_PIECES), threads.count))

        input_rows = np.array([piece.text_terms for piece in work.pieces])
        output_rows = np.array([len(piece.terms) for piece in work.pieces])

        def merge_share(thread: int) -> None:
            merge = partial(_merge, work.places, thread, threads.count)
            merge(inputs, own_inputs, input_rows)
            merge(outputs, own_outputs, output_rows)

        threads.each(merge_share, range(threads.count))

    def _room(self, rows: int, width: int) -> Array:
        """For each piece's inputs and outputs. It is kept, since fresh memory is slow."""
        if self._copies.shape[2] < rows:
            rows += rows // 8
            self._copies = zero_rows(2 * _PIECES * rows, width).reshape(2, _PIECES, rows, width)
        return self._copies


@jit
def _renumber(text: Array, noise: Array, place_of: Array) -> tuple[Array, int, Array]:
    """Fill `place_of`, and put places for the terms of `noise`.

    Gives the terms, how many of them the text holds, and the text as places.
    """
    is_in_text = np.zeros(len(place_of), np.bool_)
    for term in text:
        is_in_text[term] = True
    terms = np.empty(len(place_of) + 1, np.int32)
    count = 0
    for term in range(len(place_of)):
        terms[count] = term
        place_of[term] = count if is_in_text[term] else _ABSENT
        count += is_in_text[term]
    text_terms = count
    for at, term in enumerate(noise):
        if place_of[term] == _ABSENT:
            terms[count] = term
            place_of[term] = count
            count += 1
        noise[at] = place_of[term]
    places = np.empty_like(text)
    for at, term in enumerate(text):
        places[at] = place_of[term]
    return terms[:count], text_terms, places


@jit
def _train_piece(inputs: Array, outputs: Array, piece: Piece, negative: int, rate: float) -> None:
    """The mean of a window takes the part of a pair's input, and each term in it gets its gain."""
    centres, starts, stops = piece.windows
    noise = piece.noise
    means = np.empty((BATCH, inputs.shape[1]), np.float32)
    gains = np.empty_like(means)
    batch = np.empty((2, BATCH), dtype=np.int64)
    negatives = np.empty(negative if len(noise) else 0, dtype=np.int64)
    gradients = room_for_gradients(negative)
    state = piece.seed
    last = len(centres) - 1
    for first in range(0, len(centres), BATCH):
        state = draw_negatives(noise, state, negatives)
        for p in range(BATCH):
            at = min(first + p, last)  # a short batch repeats its last window
            batch[0, p] = p
            batch[1, p] = centres[at]
            soon = centres[min(at + 2 * BATCH, last)]
            prefetch_row(inputs, soon)
            prefetch_row(outputs, soon)
            window_mean(inputs, centres, starts[at], at, stops[at], means, p)
            clear_row(gains, p)
        count = min(BATCH, len(centres) - first)
        train_batch(means, gains, outputs, batch, negatives, gradients, rate, count)
        for p in range(count):
            at = first + p
            add_to_window(inputs, centres, starts[at], at, stops[at], gains, p)


@jit
def _merge(
    places: Array,
    thread: int,
    threads: int,
    matrix: Array,
    copies: Array,
    sizes: Array,
) -> None:
    """Add to this thread's rows of `matrix` what their copies have gained.

    Piece `i` has copied the first `sizes[i]` of its terms.
    """
    flat = copies.reshape(-1, copies.shape[2])
    found = np.empty(len(sizes), np.int64)
    for block in range(thread * _ROWS_IN_TURN, len(matrix), threads * _ROWS_IN_TURN):
        for term in range(block, min(block + _ROWS_IN_TURN, len(matrix))):
            count = 0
            for piece in range(len(sizes)):
                place = places[piece, term]
                found[count] = piece * copies.shape[1] + place
                count += (place != _ABSENT) & (place < sizes[piece])
            if count:
                _add_changes(matrix, term, flat, found, count)


@inline
def _add_changes(matrix: Array, row: int, copies: Array, found: Array, count: int) -> None:
    """Changes that are unrelated are summed, and changes that are alike are averaged.

    The pieces do not see each other, so alike changes mend the same error, and their sum would
    overshoot.
    """
    apart = together = spread(0)  # the sum of the changes' squares, and the square of their sum
    for column in range(0, matrix.shape[1], LANES):
        old = load(matrix, row, column)
        changes = spread(0)
        for at in range(count):
            change = multiply_add(spread(-1), old, load(copies, found[at], column))
            apart = multiply_add(change, change, apart)
            changes = multiply_add(spread(1), change, changes)
        together = multiply_add(changes, changes, together)
        store(copies, found[0], column, changes)
    share = total(apart) / total(together) if total(together) > total(apart) else 1
    add_row(matrix, row, share, copies, found[0])
