"""Where learned words stand in a text, and which of Kiwi's morphemes they replace."""

import re
from typing import NamedTuple

import numpy as np

from malmoi.corpus.learning.cut import Cut
from malmoi.corpus.learning.runs import NO_TAIL, TAIL_LIST
from malmoi.korean.jamo import SYLLABLES, is_korean
from malmoi.korean.tags import NOUNS
from malmoi.support.arrays import Array

ENDINGS = ("E", "Z")  # the tags that begin so

_REST_OF_RUN = re.compile(f"[{SYLLABLES}]{{0,8}}")
_AFTER_A_NOUN = ("J", "VCP", "XSN")
_TAIL_NUMBERS = {tail.text: number for number, tail in enumerate(TAIL_LIST)}
_TAIL_LENGTHS = np.array([*(len(tail.text) for tail in TAIL_LIST), 0])  # the last serves NO_TAIL


class Places(NamedTuple):
    word: Array
    start: Array
    end: Array
    tail: Array  # that Kiwi misread along with the word, or NO_TAIL
    tail_end: Array


def places_in(cut: Cut, matches: list[tuple[int, int, int]]) -> Places:
    """Of the matches (word, start, end), those that are the word and not a piece of another."""
    word, start, end = np.array(matches, np.int64).reshape(-1, 3).T
    first = cut.rows_from(start)
    is_start = cut.begins_at(first, start) & (cut.reach(first) <= start)
    word, start, end, first = (column[is_start] for column in (word, start, end, first))

    # Where Kiwi's cuts fall on both its ends, it is its morphemes joined, unless an ending follows.
    stop = cut.rows_from(end)
    is_aligned = cut.reach(stop) == end
    is_followed = cut.begins_at(stop, end)
    fits = is_aligned & ~(is_followed & cut.has_tag(stop, ENDINGS))

    # Where it stands before a tail that Kiwi read as something else, the tail is replaced too.
    is_settled = is_aligned & (~is_followed | cut.has_tag(stop, _AFTER_A_NOUN))
    # 만족도 is not 만족 + 도, nor 고유가 (a prefix and 유가) 고유 + 가.
    stem = np.minimum(first + cut.has_tag(first, ("XPN",)), stop - 1)
    is_in_listed_word = (cut.end[stem] > end) & cut.has_tag(stem, NOUNS) & ~cut.oov[stem]
    tail = np.full(len(word), NO_TAIL)
    for at in np.flatnonzero(~is_settled & ~is_in_listed_word).tolist():
        tail[at] = _tail_after(cut.texts.text, start[at], end[at])
    tail_end = end + _TAIL_LENGTHS[tail]
    tail[cut.reach(cut.rows_from(tail_end)) != tail_end] = NO_TAIL
    tail_end = end + _TAIL_LENGTHS[tail]

    # Of those that overlap, the leftmost wins, and then the longest.
    chosen = np.flatnonzero(fits | (tail != NO_TAIL))
    chosen = chosen[np.lexsort((-end[chosen], start[chosen]))]
    covered = np.append(0, np.maximum.accumulate(tail_end[chosen]))[:-1]
    chosen = chosen[start[chosen] >= covered]
    return Places(word[chosen], start[chosen], end[chosen], tail[chosen], tail_end[chosen])


def _tail_after(text: str, start: int, end: int) -> int:
    """If the word and a tail are a whole run."""
    rest = _REST_OF_RUN.match(text, end)
    number = _TAIL_NUMBERS.get(rest[0]) if rest else None
    if number is None or is_korean(text[start - 1]):
        return NO_TAIL
    return number if TAIL_LIST[number].may_follow(text[end - 1]) else NO_TAIL
