"""Counted pairs of different terms. No pair spans two documents."""

from dataclasses import dataclass

from malmoi.support.arrays import Array


@dataclass(frozen=True)
class Pairs:
    a: Array
    b: Array
    count: Array
    as_a: Array  # by term: how many of all `total` events have it on that side
    as_b: Array
    total: float
