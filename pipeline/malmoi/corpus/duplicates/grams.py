"""What is compared: the set of a text's trigrams of letters, each as a hash."""

import sys
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.normalize import cleaned
from malmoi.support.arrays import Array, code_points, offsets_of
from malmoi.support.jit import jit

# Cleaning is slow, and changes the letters only of a text with markup, or with one of these.
_INVISIBLE_OR_COMBINING = r"\x1b\p{Cf}\pM\x{1100}-\x{11ff}\x{3164}"
_OTHER_FORMS = r"\x{f900}-\x{faff}\x{ff01}-\x{ffa0}"  # of hanja, and full-width ones
_MAY_NEED_CLEANING = f"[&<{_INVISIBLE_OR_COMBINING}{_OTHER_FORMS}]"

_SIGN, _SPACE, _LETTER, _DIGIT = range(4)
_LETTER_BITS = np.uint64(21)
_TRIGRAM_MASK = np.uint64(2**63 - 1)
# Blanks at each end, so that a change there costs as much as one in the middle: 추천 and 비추천.
_PADDING = 2
_COUNTERS = 2**23
_HIGHEST_COUNT = 2**16 - 1


def compared_letters(texts: pa.ChunkedArray) -> pa.LargeListArray:
    """Each text's code points: in lower case, and without markup, spaces and signs."""
    strings = texts.to_pylist()
    for row in np.flatnonzero(pc.match_substring_regex(texts, _MAY_NEED_CLEANING)).tolist():
        strings[row] = cleaned(strings[row]).text  # not masked: two phone numbers still differ
    strings = [text.lower() for text in strings]
    bounds = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
    codes = code_points("".join(strings))
    return _lists(*_only_letters(codes, _kinds()[codes], bounds))


def text_hashes(letters: pa.LargeListArray) -> Array:
    """The same for texts with the same letters."""
    return _text_hashes(*values_and_bounds(letters))


class Grams:
    """Makes the sets, with the rarest trigram first. Count all texts before making the first set.

    The counts are rough, since trigrams share counters. They decide the speed, and never the result.
    """

    def __init__(self, threshold: float) -> None:
        self._is_exact = threshold == 1
        self._counts = np.zeros(_COUNTERS, np.uint16)

    def count(self, letters: pa.LargeListArray) -> None:
        if not self._is_exact:
            _count(*values_and_bounds(letters), self._counts)

    def sets(self, letters: pa.LargeListArray) -> pa.LargeListArray:
        if (
            self._is_exact
        ):  # the whole text is one gram, since 00100200 and 00200100 share all trigrams
            return _lists(text_hashes(letters), np.arange(len(letters) + 1))
        return _lists(*_sets(*values_and_bounds(letters), self._counts))


def values_and_bounds(lists: pa.LargeListArray) -> tuple[Array, Array]:
    return lists.values.to_numpy(), lists.offsets.to_numpy()


def _lists(values: Array, bounds: Array) -> pa.LargeListArray:
    return pa.LargeListArray.from_arrays(bounds, values)


@cache
def _kinds() -> Array:
    """Of every code point."""
    characters = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    kinds = np.full(len(characters), _SIGN, np.uint8)
    kinds[np.strings.isspace(characters)] = _SPACE
    kinds[np.strings.isalnum(characters)] = _LETTER
    kinds[ord("0") : ord("9") + 1] = _DIGIT
    return kinds


@jit
def _only_letters(codes: Array, kinds: Array, bounds: Array) -> tuple[Array, Array]:
    letters = np.empty(len(codes), np.uint32)
    new_bounds = np.zeros(len(bounds), np.int64)
    size = 0
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        has_letters = start < stop and kinds[start:stop].max() >= _LETTER
        for at in range(start, stop):
            if kinds[at] == _SPACE:
                continue
            # 3.5 is not 35, and 👍 alone is not 👎.
            is_in_number = start < at < stop - 1 and kinds[at - 1] == kinds[at + 1] == _DIGIT
            if kinds[at] != _SIGN or is_in_number or not has_letters:
                letters[size] = codes[at]
                size += 1
        new_bounds[text + 1] = size
    return letters[:size], new_bounds


@jit
def _mixed(value: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@jit
def _text_hashes(letters: Array, bounds: Array) -> Array:
    hashes = np.ones(len(bounds) - 1, np.uint64)
    for text in range(len(hashes)):
        for letter in letters[bounds[text] : bounds[text + 1]]:
            hashes[text] = _mixed(hashes[text] + np.uint64(letter))
    return hashes


@jit
def _trigrams(letters: Array) -> Array:
    hashes = np.empty(len(letters) + _PADDING, np.uint64)
    trigram = np.uint64(0)
    for at in range(len(hashes)):
        letter = letters[at] if at < len(letters) else 0
        trigram = (trigram << _LETTER_BITS | np.uint64(letter)) & _TRIGRAM_MASK
        hashes[at] = _mixed(trigram)
    return hashes


@jit
def _count(letters: Array, bounds: Array, counts: Array) -> None:
    for text in range(len(bounds) - 1):
        for gram in _trigrams(letters[bounds[text] : bounds[text + 1]]):
            counter = gram % np.uint64(_COUNTERS)
            counts[counter] = min(counts[counter] + 1, _HIGHEST_COUNT)


@jit
def _sets(letters: Array, bounds: Array, counts: Array) -> tuple[Array, Array]:
    texts = len(bounds) - 1
    sets = np.empty(bounds[-1] - bounds[0] + _PADDING * texts, np.uint64)
    new_bounds = np.zeros(texts + 1, np.int64)
    size = 0
    for text in range(texts):
        grams = _trigrams(letters[bounds[text] : bounds[text + 1]])
        for at, gram in enumerate(grams):
            # The count takes the first 16 bits, so that the rarest sorts first.
            count = np.uint64(counts[gram % np.uint64(_COUNTERS)])
            grams[at] = count << np.uint64(48) | gram >> np.uint64(16)
        grams.sort()
        for at, gram in enumerate(grams):
            if at == 0 or gram != grams[at - 1]:
                sets[size] = gram
                size += 1
        new_bounds[text + 1] = size
    return sets[:size], new_bounds
