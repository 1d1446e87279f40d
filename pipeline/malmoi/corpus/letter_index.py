"""Finds a string of letters in the documents, through the first two letters of every piece."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from malmoi.corpus.letters import GRAMMAR, LINE, PIECE, SENTENCE, WORD
from malmoi.store import mapped
from malmoi.store.shelf import Arrays, Shelf
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, end_to_end, offsets_of
from malmoi.support.jit import jit

_BUCKETS = 1 << 20

# What a match is like, beside WORD, LINE and GRAMMAR: it begins the first two, and holds a letter of the last.
ENDS_PIECE = 32
ENDS_WORD = 64
ENDS_LINE = 128
_ANY_KIND = np.ones(256, bool)


class Matches(NamedTuple):
    """In the order of the text."""

    docs: Array
    positions: Array  # in `LetterIndex.letters`
    kinds: Array


class LetterIndex:
    def __init__(self, table: Table, shelf: Shelf) -> None:
        self._arrays = shelf.arrays("letters", lambda: _indexed(table))
        self.letters, self.marks, self.starts = self._arrays[:3]

    def find(self, letters: str, kinds: Array = _ANY_KIND) -> Matches:
        """Wherever two or more letters begin a piece, and no sentence ends among them. `kinds` says which count."""
        wanted = np.frombuffer(letters.encode("utf-16-le"), np.uint16)
        return Matches(*_find(wanted, kinds, *self._arrays))

    def lines(self, longest: int) -> list[str]:
        """The letters of each line that has at most so many."""
        bounds = np.flatnonzero(self.marks & LINE)
        is_short = np.diff(bounds) <= longest
        starts = bounds[:-1][is_short].tolist()
        stops = bounds[1:][is_short].tolist()
        text = self.text(0, len(self.letters))
        return [text[start:stop] for start, stop in zip(starts, stops, strict=True)]

    def text(self, start: int, stop: int) -> str:
        return self.letters[start:stop].tobytes().decode("utf-16-le")


def _indexed(table: Table) -> Arrays:
    lengths = [pc.binary_length(shard["marks"]).to_numpy() for shard in table.shards("marks")]
    starts = offsets_of(np.concatenate(lengths))  # of the documents
    # One more, so that every letter has a next one.
    size = int(starts[-1]) + 1
    letters = mapped.empty((size,), np.uint16)
    marks = mapped.empty((size,), np.uint8)
    letters[-1] = 0
    marks[-1] = LINE | WORD | PIECE
    start = 0
    for shard in table.shards("letters", "marks"):
        text = end_to_end(shard["letters"]).tobytes().decode()
        own = slice(start, start + len(text))
        letters[own] = np.frombuffer(text.encode("utf-16-le"), np.uint16)
        marks[own] = end_to_end(shard["marks"])
        start = own.stop
    bounds = _bucket_bounds(letters, marks)
    entries = mapped.empty((int(bounds[-1]), 2), np.uint32)
    following = mapped.empty((int(bounds[-1]),), np.uint16)
    _fill_buckets(letters, marks, starts, bounds, entries, following)
    return letters, marks, starts, bounds, entries, following


@jit
def _following(letters: Array, at: int) -> int:
    """A byte each for the third and the fourth letter from here."""
    last = len(letters) - 1
    return int(letters[min(at + 2, last)] % 251 * 256 + letters[min(at + 3, last)] % 251)


@jit
def _bucket(first: int, second: int) -> int:
    return (first * 11_173 + second) * 40_503 % _BUCKETS


@jit
def _bucket_bounds(letters: Array, marks: Array) -> Array:
    bounds = np.zeros(_BUCKETS + 1, np.int64)
    for at in range(len(letters) - 1):
        if marks[at] & PIECE:
            bounds[_bucket(letters[at], letters[at + 1]) + 1] += 1
    return np.cumsum(bounds)


@jit
def _fill_buckets(
    letters: Array, marks: Array, starts: Array, bounds: Array, entries: Array, following: Array
) -> None:
    """A counting sort of the pieces' positions, each with its document and its next letters."""
    free = bounds.copy()
    for doc in range(len(starts) - 1):
        for at in range(starts[doc], starts[doc + 1]):
            if marks[at] & PIECE:
                bucket = _bucket(letters[at], letters[at + 1])
                entries[free[bucket], 0] = at
                entries[free[bucket], 1] = doc
                following[free[bucket]] = _following(letters, at)
                free[bucket] += 1


@jit
def _find(
    wanted: Array,
    is_wanted: Array,
    letters: Array,
    marks: Array,
    starts: Array,
    bounds: Array,
    entries: Array,
    following: Array,
) -> tuple[Array, Array, Array]:
    bucket = _bucket(wanted[0], wanted[1]) if len(wanted) > 1 else 0
    first = bounds[bucket]
    stop = bounds[bucket + 1] if len(wanted) > 1 else first
    # Most entries fail on their next letters, which spares a look at a far place in memory.
    known = np.uint16(0xFFFF if len(wanted) > 3 else 0xFF00 if len(wanted) > 2 else 0)
    next_letters = np.uint16(_following(wanted, 0) & known if len(wanted) else 0)
    most = 0
    for own in following[first:stop]:
        most += own & known == next_letters
    docs = np.empty(most, np.int32)
    positions = np.empty(most, np.int64)
    kinds = np.empty(most, np.uint8)
    size = 0
    for entry, own in enumerate(following[first : stop if most else first], first):
        if own & known != next_letters:
            continue
        at = np.int64(entries[entry, 0])
        end = at + len(wanted)
        if end >= len(letters) or letters[end - 1] != wanted[-1]:
            continue
        same = 0
        inside = 0
        while same < len(wanted) and letters[at + same] == wanted[same]:
            inside |= marks[at + same] & (GRAMMAR | SENTENCE if same else GRAMMAR)
            same += 1
        doc = entries[entry, 1]
        if same < len(wanted) or inside & SENTENCE or end > starts[doc + 1]:
            continue
        docs[size] = doc
        positions[size] = at
        kinds[size] = inside | marks[at] & (WORD | LINE)
        kinds[size] |= ENDS_PIECE if marks[end] & PIECE else 0
        kinds[size] |= ENDS_WORD if marks[end] & WORD else 0
        kinds[size] |= ENDS_LINE if marks[end] & LINE else 0
        size += is_wanted[kinds[size]]
    return docs[:size].copy(), positions[:size].copy(), kinds[:size].copy()
