"""The runs of Hangul syllables in a text, and the ways to read each as a word with a tail."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.jamo import FINALS
from malmoi.korean.tails import TAILS
from malmoi.support.arrays import Array, code_points, offsets_of

SHORTEST_WORD = 2  # syllables
LONGEST_WORD = 12
NO_TAIL = -1
TAIL_LIST = list(TAILS.values())

_FIRST_SYLLABLE = ord("가")
_BYTES_PER_SYLLABLE = 3  # in UTF-8


@dataclass(frozen=True)
class Runs:
    start: Array
    end: Array
    text: pa.DictionaryArray

    def first_syllables(self) -> Array:
        """Of each distinct run, as a code point."""
        return _syllables(self.text.dictionary, last=False)


def runs_in(codes: Array) -> Runs:
    """Without those that go on from a digit or a Latin letter: they are units and particles."""
    is_syllable = (codes >= _FIRST_SYLLABLE) & (codes <= ord("힣"))
    edges = np.flatnonzero(np.diff(is_syllable, prepend=False, append=False))
    start = edges[::2]
    end = edges[1::2]
    data = codes[is_syllable].tobytes().decode("utf-32-le").encode()
    offsets = offsets_of(end - start) * _BYTES_PER_SYLLABLE
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    texts = pa.Array.from_buffers(pa.large_string(), len(start), buffers)

    before = codes[start - 1] | 0x20  # in lower case
    is_latin = (before >= ord("a")) & (before <= ord("z"))
    is_digit = (codes[start - 1] >= ord("0")) & (codes[start - 1] <= ord("9"))
    stands_free = (start == 0) | ~(is_latin | is_digit)
    return Runs(start[stands_free], end[stands_free], texts.filter(stands_free).dictionary_encode())


def splits_of(runs: pa.Array) -> pa.Table:
    """`run` (a position in `runs`), `word` and `tail` (a position in TAIL_LIST, or NO_TAIL)."""
    lengths = pc.utf8_length(runs).to_numpy()
    tail_texts = pa.array(list(TAILS), runs.type)
    tables = []
    for size in range(max(map(len, TAILS)) + 1):
        rows = np.flatnonzero((lengths - size >= SHORTEST_WORD) & (lengths - size <= LONGEST_WORD))
        words = runs.take(rows)
        tails = np.full(len(rows), NO_TAIL, np.int32)
        if size:
            found = pc.index_in(pc.utf8_slice_codeunits(words, -size), tail_texts)
            rows = rows[found.is_valid().to_numpy(zero_copy_only=False)]
            words = pc.utf8_slice_codeunits(runs.take(rows), 0, -size)
            tails = found.drop_null().to_numpy()
        table = pa.table({"run": rows, "word": words, "tail": tails})
        if size:
            finals = (_syllables(words, last=True) - _FIRST_SYLLABLE) % len(FINALS)
            table = table.filter(_agrees()[tails, finals])
        tables.append(table)
    return pa.concat_tables(tables).combine_chunks()


def _syllables(words: pa.Array, *, last: bool) -> Array:
    """The first or the last of each word."""
    if not len(words):
        return np.zeros(0, np.uint32)
    chosen = pc.utf8_slice_codeunits(words, -1) if last else pc.utf8_slice_codeunits(words, 0, 1)
    data = chosen.buffers()[2][: _BYTES_PER_SYLLABLE * len(chosen)]
    return code_points(data.to_pybytes().decode())


@cache
def _agrees() -> Array:
    """By tail and by the final consonant of the word before it."""
    syllables = [chr(_FIRST_SYLLABLE + final) for final in range(len(FINALS))]
    return np.array([[tail.may_follow(last) for last in syllables] for tail in TAIL_LIST])
