"""Step 4: from counts to probabilities, for some contexts of one order."""

from dataclasses import dataclass

import numpy as np

from malmoi.models.lm.discounts import adjusted_counts
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import BEGIN, UNKNOWN
from malmoi.support.arrays import Array
from malmoi.support.jit import jit


@dataclass(frozen=True)
class Ngrams:
    """All the n-grams of some contexts."""

    bounds: Array  # of the contexts
    count: Array
    preceded: Array  # by how many distinct tokens
    lower: Array  # the probability of the n-gram without its first token


@dataclass(frozen=True)
class Estimate:
    probability: Array  # of each n-gram's last token, given its context
    # By context. Where a model backs off, the factor for the shorter n-gram's probability;
    # where it does not, the probability of a token that this context has not seen.
    unseen: Array


@dataclass(frozen=True)
class Smoother:
    """For one order."""

    settings: LmSettings
    order: int
    outcomes: int  # all tokens but <s>
    discounts: Array

    def estimate(self, ngrams: Ngrams) -> Estimate:
        settings = self.settings
        if settings.smoothing == "kneser_ney":
            estimate = self._kneser_ney(ngrams)
        elif settings.smoothing == "backoff":
            estimate = self._backoff(ngrams)
        else:
            is_kept = ngrams.count >= settings.least_count(self.order)
            estimate = self._add_k(ngrams.bounds, ngrams.count * is_kept, self._k)
        if self.order == 1:
            estimate.probability[BEGIN] = 0
        return estimate

    @property
    def unseen_in_empty_context(self) -> float:
        """`Estimate.unseen` for an n-gram that nothing follows."""
        if self.settings.backs_off:
            return self.settings.weight if self.settings.smoothing == "backoff" else 1.0
        return self._k / (self._k * self.outcomes) if self._k else 0.0

    @property
    def _k(self) -> float:
        return self.settings.k if self.settings.smoothing == "add_k" else 0.0

    def _kneser_ney(self, ngrams: Ngrams) -> Estimate:
        """Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with the conventions of KenLM."""
        adjusted = self._predicted(adjusted_counts(ngrams.count, ngrams.preceded))
        is_pruned = ngrams.count < self.settings.least_count(self.order)
        return Estimate(
            *_interpolated(ngrams.bounds, adjusted, is_pruned, self.discounts, ngrams.lower)
        )

    def _add_k(self, bounds: Array, count: Array, k: float) -> Estimate:
        """With k = 0 this is maximum likelihood."""
        count = self._predicted(count)
        total = np.add.reduceat(count, bounds[:-1], dtype=np.float64) + k * self.outcomes
        total[total == 0] = np.inf  # gives probabilities of 0 rather than NaN
        return Estimate((count + k) / total.repeat(np.diff(bounds)), k / total)

    def _backoff(self, ngrams: Ngrams) -> Estimate:
        """Relative frequencies, which do not sum to one (Brants and others, 2007).

        An unknown word counts as seen once.
        """
        plain = self._add_k(ngrams.bounds, ngrams.count, k=0.0)
        if self.order == 1 and not plain.probability[UNKNOWN]:
            plain.probability[UNKNOWN] = 1 / ngrams.count.sum()
        return Estimate(plain.probability, np.full(len(plain.unseen), self.settings.weight))

    def _predicted(self, count: Array) -> Array:
        """<s> is never predicted."""
        if self.order == 1:
            count = count.copy()
            count[BEGIN] = 0
        return count


@jit
def _interpolated(
    bounds: Array, count: Array, is_pruned: Array, discounts: Array, lower: Array
) -> tuple[Array, Array]:
    probability = np.empty(len(count))
    backoff = np.empty(len(bounds) - 1)
    for context in range(len(backoff)):
        rows = range(bounds[context], bounds[context + 1])
        total = freed = 0.0
        for row in rows:
            # A pruned n-gram gives all its mass to the shorter ones.
            discount = count[row] if is_pruned[row] else discounts[min(count[row], 3)]
            probability[row] = count[row] - discount
            total += count[row]
            freed += discount
        # What was freed is shared out by the probabilities of the order below.
        for row in rows:
            probability[row] = (probability[row] + freed * lower[row]) / total
        backoff[context] = freed / total
    return probability, backoff
