"""Step 3: Kneser-Ney's adjusted counts, and the discounts that follow from a whole order's."""

import numpy as np

from malmoi.models.lm.counts import Counts
from malmoi.models.lm.tokens import BEGIN
from malmoi.support.arrays import Array

_FALLBACK = np.array([0.0, 0.5, 1.0, 1.5])


def adjusted_counts(count: Array, preceded: Array) -> Array:
    """The number of distinct tokens before each n-gram.

    One that begins with <s> or is of the highest order has none, and keeps its own count.
    """
    return np.where(preceded > 0, preceded, count)


def discounts_of(counts: Counts, block: int) -> Array:
    """What is taken from an adjusted count of 0, 1, 2, and 3 or more."""
    seen = np.zeros(4, np.int64)  # how many n-grams have an adjusted count of 1 to 4
    for start in range(0, len(counts.count), block):
        stop = start + block
        adjusted = adjusted_counts(
            counts.count.read(start, stop), counts.preceded.read(start, stop)
        )
        if counts.order == 1 and start <= BEGIN < stop:
            adjusted[BEGIN - start] = 0  # <s> is never predicted
        seen += [np.count_nonzero(adjusted == times) for times in range(1, 5)]
    if not seen.all():
        return _FALLBACK
    k = np.arange(1, 4)
    found = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0.0, found) if (found > 0).all() else _FALLBACK
