"""Step 2: counts the n-grams, from the shortest to the longest.

An n-gram is a first token and a suffix. If the occurrences of the suffixes are in alphabetical
order, sorting them by the token before them puts those of the longer n-grams in that order too.
So each order takes one sort by token, and one pass that counts equal neighbours.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from malmoi.models.lm.limits import check_fits
from malmoi.models.lm.sorting import Sorter
from malmoi.models.lm.stream import Stream
from malmoi.models.lm.tokens import END, UNKNOWN
from malmoi.models.lm.workspace import Tape, Workspace
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

# The columns of an occurrence: the n-gram's first token, a number for its suffix, and from
# `_BEFORE` on the tokens before it that longer n-grams will need, the nearest first.
_FIRST, _SUFFIX, _BEFORE = range(3)


@dataclass(frozen=True)
class Counts:
    """Of the distinct n-grams of one order, in alphabetical order."""

    order: int
    count: Tape
    preceded: Tape  # by how many distinct tokens; 0 in the highest order
    preceding: Tape  # those tokens, for one n-gram after another


def count_ngrams(
    stream: Stream, highest: int, sorter: Sorter, workspace: Workspace
) -> Iterator[Counts]:
    check_fits(stream.frequency.max(), "occurrences of one token", "Build from fewer documents")
    vocabulary = len(stream.tokens)
    width = _BEFORE + highest - 1
    occurrences = sorter.sorted(_of_unigrams(stream.blocks(workspace.block), width), width)
    del stream  # frees its tape
    for order in range(1, highest + 1):
        counts = Counts(order, workspace.tape(), workspace.tape(), workspace.tape())
        width -= 1
        occurrences = sorter.sorted(_counted(occurrences, counts, vocabulary), width)
        yield counts


def _of_unigrams(stream: Iterable[Array], width: int) -> Iterator[Array]:
    reach = width - _BEFORE
    ids = np.full(reach, END, np.int32)  # as before every other sentence
    for block in stream:
        ids = np.concatenate([ids[len(ids) - reach :], block])
        occurrences = np.empty((len(block), width), np.int32)
        _fill_unigrams(ids, occurrences)
        yield occurrences


@jit
def _fill_unigrams(ids: Array, occurrences: Array) -> None:
    reach = len(ids) - len(occurrences)
    for i in range(len(occurrences)):
        occurrences[i, _FIRST] = ids[reach + i]
        occurrences[i, _SUFFIX] = 0  # the empty n-gram
        for distance in range(reach):
            occurrences[i, _BEFORE + distance] = ids[reach + i - 1 - distance]


def _counted(occurrences: Iterable[Array], counts: Counts, vocabulary: int) -> Iterator[Array]:
    """Fills `counts` from sorted occurrences, and gives those of the next order, unsorted."""
    # The last n-gram of a block stays open, as it may go on in the next.
    # The first open one is the lowest that there can be, whether it occurs or not.
    open_ngram = (UNKNOWN, 0)
    open_number = 0
    open_tally = np.zeros(2, np.int32)
    last_preceded = np.full(vocabulary, -1, np.int32)
    for block in occurrences:
        tallies = np.zeros((len(block) + 1, 2), np.int32)
        tallies[0] = open_tally
        preceding = np.empty(len(block), np.int32)
        longer = np.empty((len(block), block.shape[1] - 1), np.int32)
        closed, distinct, extended = _tally(
            block, open_ngram, open_number, last_preceded, tallies, preceding, longer
        )
        _record(counts, tallies[:closed])
        counts.preceding.append(preceding[:distinct].copy())
        open_ngram = (int(block[-1, _FIRST]), int(block[-1, _SUFFIX]))
        open_number += closed
        open_tally = tallies[closed]
        check_fits(open_number, "n-grams", "Lower lm.order")
        if extended:
            yield longer[:extended]
    _record(counts, open_tally[np.newaxis])


def _record(counts: Counts, tallies: Array) -> None:
    if counts.order > 1 and len(tallies) and not tallies[0, 0]:
        tallies = tallies[1:]  # only the unigram <unk> has a row without occurring
    counts.count.append(tallies[:, 0])
    counts.preceded.append(tallies[:, 1])


@jit
def _tally(
    occurrences: Array,
    open_ngram: tuple[int, int],
    open_number: int,
    last_preceded: Array,  # by token: the number of the last n-gram that it stood before
    tallies: Array,  # by n-gram, from the open one on: its count, and the distinct tokens before it
    preceding: Array,
    longer: Array,
) -> tuple[int, int, int]:
    """Fills the last three arrays, and gives how many rows of each are finished."""
    first, suffix = open_ngram
    width = occurrences.shape[1]
    row = distinct = extended = 0
    for i in range(len(occurrences)):
        row += (occurrences[i, _FIRST] != first) | (occurrences[i, _SUFFIX] != suffix)
        first, suffix = occurrences[i, _FIRST], occurrences[i, _SUFFIX]
        tallies[row, 0] += 1
        if width == _BEFORE or occurrences[i, _BEFORE] == END:
            continue  # it is of the highest order, or begins its sentence

        token = occurrences[i, _BEFORE]
        number = open_number + row
        is_new = last_preceded[token] != number
        last_preceded[token] = number
        tallies[row, 1] += is_new
        preceding[distinct] = token  # the next overwrites it unless it is new: faster than a branch
        distinct += is_new

        longer[extended, _FIRST] = token
        longer[extended, _SUFFIX] = number
        for column in range(_BEFORE, width - 1):
            longer[extended, column] = occurrences[i, column + 1]
        extended += 1
    return row, distinct, extended
