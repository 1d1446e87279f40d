"""From counts to probabilities.

Each estimator yields one `Estimate` per order, the lowest first.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from malmoi.models.lm.counts import Ngrams
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import BEGIN, UNKNOWN
from malmoi.support.arrays import Array

_AT_ONCE = 500_000  # n-grams
_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


@dataclass(frozen=True)
class Estimate:
    probability: Array  # of each n-gram's last token, given its context
    # By row of the order below. Where a model backs off, the factor for the shorter n-gram's
    # probability; where it does not, the probability of a token that this context has not seen.
    unseen: Array


def estimate(orders: list[Ngrams], settings: LmSettings) -> Iterator[Estimate]:
    if settings.smoothing == "kneser_ney":
        return _kneser_ney(orders, settings.min_count)
    if settings.smoothing == "backoff":
        return _backoff(orders, settings.weight)
    k = settings.k if settings.smoothing == "add_k" else 0.0
    return _add_k(orders, k, settings.min_count)


def _kneser_ney(orders: list[Ngrams], min_count: int) -> Iterator[Estimate]:
    """Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with the conventions of KenLM."""
    lower = np.array([1 / (len(orders[0].token) - 1)])  # uniform over all tokens but <s>
    for n, ngrams in enumerate(orders, start=1):
        count = ngrams.count
        if n < len(orders):
            count = _continuation_counts(ngrams, longer=orders[n])
        if n == 1:  # unigrams are never pruned
            estimate = _interpolated(ngrams, _without_begin(count), lower, min_count=0)
        else:
            estimate = _interpolated(ngrams, count, lower, min_count)
        lower = estimate.probability
        yield estimate


def _continuation_counts(ngrams: Ngrams, longer: Ngrams) -> Array:
    """The number of distinct tokens before each n-gram.

    One that begins with <s> has none, and keeps its own count.
    """
    preceded = np.zeros_like(ngrams.count)
    np.add.at(preceded, longer.suffix, np.int32(1))
    return np.where(preceded > 0, preceded, ngrams.count)


def _interpolated(ngrams: Ngrams, count: Array, lower: Array, min_count: int) -> Estimate:
    """Block by block: for the highest order, each array of floats is as large as the text."""
    blocks = [slice(start, start + _AT_ONCE) for start in range(0, len(count), _AT_ONCE)]
    counts_of_counts = np.array([np.count_nonzero(count == times) for times in range(1, 5)])
    discount_of = discounts(counts_of_counts)

    # Discount each n-gram, and add up what that frees in each context.
    total = np.zeros(len(lower))
    freed = np.zeros(len(lower))
    probability = np.empty(len(count))
    for rows in blocks:
        own = count[rows].astype(np.float64)
        discount = discount_of[np.minimum(count[rows], 3)]
        if min_count > 1:  # a pruned n-gram gives all its mass to the shorter ones
            discount = np.where(ngrams.count[rows] < min_count, own, discount)
        np.add.at(total, ngrams.context[rows], own)
        np.add.at(freed, ngrams.context[rows], discount)
        probability[rows] = own - discount

    # Share out what was freed by the probabilities of the order below.
    for rows in blocks:
        context = ngrams.context[rows]
        probability[rows] += freed[context] * lower[ngrams.suffix[rows]]
        probability[rows] /= total[context]
    backoff = np.divide(freed, total, out=np.ones(len(total)), where=total > 0)
    return Estimate(probability, backoff)


def discounts(seen: Array) -> Array:
    """What is taken from a count of 0, 1, 2, and 3 or more, given how many n-grams were
    seen 1 to 4 times."""
    if not seen.all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    found = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0.0, found) if (found > 0).all() else _FALLBACK_DISCOUNTS


def _add_k(orders: list[Ngrams], k: float, min_count: int) -> Iterator[Estimate]:
    """With k = 0 this is maximum likelihood."""
    contexts = 1
    outcomes = len(orders[0].token) - 1  # all tokens but <s>
    for n, ngrams in enumerate(orders, start=1):
        count = _without_begin(ngrams.count) if n == 1 else _pruned(ngrams.count, min_count)
        total = np.bincount(ngrams.context, count, contexts) + k * outcomes
        total[total == 0] = np.inf  # gives probabilities of 0 rather than NaN
        yield Estimate((count + k) / total[ngrams.context], k / total)
        contexts = len(count)


def _backoff(orders: list[Ngrams], weight: float) -> Iterator[Estimate]:
    """Relative frequencies, which do not sum to one (Brants and others, 2007).

    An unknown word counts as seen once.
    """
    for n, plain in enumerate(_add_k(orders, k=0.0, min_count=1), start=1):
        if n == 1 and not plain.probability[UNKNOWN]:
            plain.probability[UNKNOWN] = 1 / orders[0].count.sum()
        yield Estimate(plain.probability, np.full(len(plain.unseen), weight))


def _pruned(count: Array, min_count: int) -> Array:
    return np.where(count >= min_count, count, 0)


def _without_begin(count: Array) -> Array:
    """<s> is never predicted."""
    count = count.copy()
    count[BEGIN] = 0
    return count
