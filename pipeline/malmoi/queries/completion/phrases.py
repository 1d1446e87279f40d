"""The collection's common runs of two and three nouns, spaced as they are mostly written."""

from itertools import combinations, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.term_ids import TermIds
from malmoi.queries.completion.words import Words
from malmoi.support.arrays import Array, changes, count_distinct, sum_by_key

_BITS = 21  # for each term of a run, so that three fit in one integer
_TERMS_PER_COUNT = 400_000  # a larger collection repeats more runs by chance
_SMALL = 2_000  # terms; so few have no time to repeat themselves
_MOST_DEMANDED = 5


def common_phrases(stream: TermIds, words: Words) -> tuple[pa.Array, Array]:
    """Their texts and counts."""
    size = len(stream.term)
    least = 1 if size < _SMALL else min(2 + size // _TERMS_PER_COUNT, _MOST_DEMANDED)
    is_usable = words.is_usable[stream.term] & (stream.term < 1 << _BITS)
    goes_on = ~changes(stream.doc, stream.sentence)[1:] & is_usable[:-1] & is_usable[1:]

    pairs, pair_counts = _counted(stream.term, np.flatnonzero(goes_on), 2, least)
    spacing = _Spacing(words, pairs, pair_counts)
    triples, triple_counts = _counted(
        stream.term, np.flatnonzero(goes_on[:-1] & goes_on[1:]), 3, least
    )

    texts = []
    counts = []
    for runs, run_counts in ((pairs, pair_counts), (triples, triple_counts)):
        is_phrase = _is_phrase(runs, words)
        written, is_kept = spacing.written([terms[is_phrase] for terms in runs])
        texts.append(written.filter(is_kept))
        counts.append(run_counts[is_phrase][is_kept])
    return pa.concat_arrays(texts), np.concatenate(counts)


class _Spacing:
    """Knows the pairs of terms that touch more often than not."""

    def __init__(self, words: Words, pairs: list[Array], counts: Array) -> None:
        self._terms = words.terms
        self._is_lone_character = words.is_lone_character
        firsts, seconds, word_counts = words.touching
        touching, times = sum_by_key(_packed([firsts, seconds]), word_counts)
        shared, here, there = np.intersect1d(_packed(pairs), touching, True, True)
        self._joined = shared[2 * times[there] > counts[here]]

    def written(self, runs: list[Array]) -> tuple[pa.Array, Array]:
        """Each run's text, and whether it is a phrase. Without a space it is a compound, and counted as one."""
        texts = self._terms.take(runs[0])
        is_spaced = np.zeros(len(texts), bool)
        has_scrap = np.zeros(len(texts), bool)
        for before, after in pairwise(runs):
            is_apart = ~np.isin(_packed([before, after]), self._joined)
            gaps = pc.if_else(is_apart, " ", "")
            texts = pc.binary_join_element_wise(texts, self._terms.take(after), gaps)
            is_spaced |= is_apart
            has_scrap |= is_apart & self._is_lone_character[after]  # the 2 of 팬츠 2 color
        return texts, is_spaced & ~has_scrap


def _counted(terms: Array, starts: Array, length: int, least: int) -> tuple[list[Array], Array]:
    """The distinct runs, as an array for each place in them, and their counts."""
    keys, counts = count_distinct(_packed([terms[starts + place] for place in range(length)]))
    keys = keys[counts >= least]
    runs = [keys >> _BITS * place & (1 << _BITS) - 1 for place in reversed(range(length))]
    return runs, counts[counts >= least]


def _packed(runs: list[Array]) -> Array:
    keys = runs[0].astype(np.int64)
    for terms in runs[1:]:
        keys <<= _BITS
        keys |= terms
    return keys


def _is_phrase(runs: list[Array], words: Words) -> Array:
    """It begins and ends with a whole word, and repeats none."""
    is_phrase: Array = words.may_lead[runs[0]] & words.stands_alone[runs[-1]]
    for one, other in combinations(runs, 2):
        is_phrase &= one != other
    return is_phrase
