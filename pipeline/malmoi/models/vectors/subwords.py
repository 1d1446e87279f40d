"""A word's n-grams, and the buckets that they are trained in.

Both are as in the fastText program.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from malmoi.korean.jamo import to_jamo
from malmoi.models.vectors.settings import FastTextSettings
from malmoi.store.stage import Skip
from malmoi.support.arrays import Array, offsets_of

_BUCKETS_PER_NGRAM = 20
_MOST_BUCKETS = 2_000_000


@dataclass(frozen=True)
class Scheme:
    letters: str  # "syllables" or "jamo"
    min_n: int
    max_n: int

    def ngrams(self, word: str) -> list[str]:
        letters = to_jamo(word) if self.letters == "jamo" else word
        ngrams = list(letters) if self.min_n == 1 else []  # a mark alone is no n-gram
        marked = f"<{letters}>"
        for n in range(max(2, self.min_n), self.max_n + 1):
            for start in range(len(marked) - n + 1):
                ngrams.append(marked[start : start + n])
        return ngrams


def buckets_of(ngrams: Sequence[str], buckets: int) -> Array:
    return np.array([_hash(ngram) % buckets for ngram in ngrams], np.int64)


@lru_cache(maxsize=1 << 16)
def _hash(ngram: str) -> int:
    """32-bit FNV-1a over UTF-8, with each byte's sign extended."""
    value = 2166136261
    for byte in memoryview(ngram.encode(errors="surrogatepass")).cast("b"):
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value


class SubwordIndex:
    """Which rows make up each term.

    The terms' own rows come first, then one for each bucket in use.
    """

    def __init__(self, terms: Sequence[str], settings: FastTextSettings) -> None:
        self.scheme = Scheme(settings.subwords, *settings.lengths)
        ngrams_by_term = [self.scheme.ngrams(term) for term in terms]
        numbers: dict[str, int] = {}  # of the distinct n-grams, in the order of their first use
        all_ngrams = chain.from_iterable(ngrams_by_term)
        used = np.array([numbers.setdefault(ngram, len(numbers)) for ngram in all_ngrams], np.int64)
        if not numbers:
            raise Skip(
                f"no term is long enough for an n-gram of {self.scheme.min_n} {settings.subwords} (min_n)"
            )
        self.ngrams = list(numbers)
        self.buckets = settings.buckets or min(_MOST_BUCKETS, _BUCKETS_PER_NGRAM * len(self.ngrams))
        self.ngram_buckets = buckets_of(self.ngrams, self.buckets)
        self.used_buckets, places = np.unique(self.ngram_buckets, return_inverse=True)
        self.ngram_rows = len(terms) + places
        self.size = len(terms) + len(self.used_buckets)

        # Term `i` has `rows[bounds[i]:bounds[i + 1]]`: its own row, then those of its n-grams.
        lengths = np.array([len(ngrams) for ngrams in ngrams_by_term])
        self.bounds = offsets_of(lengths + 1)
        starts = offsets_of(lengths)[:-1]
        self.rows = np.insert(self.ngram_rows[used], starts, np.arange(len(terms)))

    def means(self, parts: Array) -> tuple[Array, Array]:
        """For each term, the mean of all its rows, and that of its n-grams alone."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.rows), dtype=np.float32)
        sums = csr_array((ones, self.rows, self.bounds)) @ parts
        del ones
        sizes = np.diff(self.bounds).astype(np.float32)[:, None]
        own = parts[: len(sums)]
        return sums / sizes, (sums - own) / np.maximum(1, sizes - 1)
