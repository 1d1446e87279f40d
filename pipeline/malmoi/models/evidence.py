"""How strong the evidence is that two things go together."""

import numpy as np

from malmoi.support.arrays import Array

_FEW = 5  # documents; a term that so many hold keeps half of its score


def log_likelihood_ratio(count: Array, with_a: Array | float, with_b: Array, total: float) -> Array:
    """G² (Dunning, 1993), from each pair's two-by-two contingency table."""
    cells = [count, with_a - count, with_b - count, total - with_a - with_b + count]
    margins = [with_a, total - with_a, with_b, total - with_b]
    of_cells = sum(map(_x_log_x, cells))
    of_margins = sum(map(_x_log_x, margins))
    llr: Array = np.maximum(2 * (of_cells - of_margins + _x_log_x(total)), 0)
    return llr


def contrast(here: Array, elsewhere: Array) -> tuple[Array, Array]:
    """Each term's lift and signed G², from the documents that hold it on two sides.

    A side's size is the sum of its counts, so that long documents do not make every word theirs.
    """
    size = float(here.sum())
    other_size = float(elsewhere.sum())
    both = here + elsewhere.astype(np.float64)
    # One more document, shared out by size, keeps the lift finite.
    prior = 1 / max(size + other_size, 1)
    lift = (here / max(size, 1) + prior) / (elsewhere / max(other_size, 1) + prior)
    evidence = log_likelihood_ratio(here.astype(np.float64), size, both, size + other_size)
    return lift, np.sign(lift - 1) * evidence


def distinctiveness(here: Array, elsewhere: Array) -> tuple[Array, Array]:
    """The same, held back for few documents: one writer's typo, posted twice, is no evidence."""
    lift, score = contrast(here, elsewhere)
    return lift, score * here / (here + _FEW)


def _x_log_x(x: Array | float) -> Array:
    result: Array = x * np.log(np.maximum(x, 1))
    return result
