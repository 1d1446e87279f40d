"""The one model that ranks candidates: named features go through a small network, and a softmax gives probabilities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from malmoi.queries.rewrite.data import WEIGHTS
from malmoi.queries.rewrite.edits import Edit
from malmoi.support.arrays import Array

Features = dict[str, float]


@dataclass
class Candidate:
    """A reading of the query in which one stretch is something else."""

    start: int  # in the normalised query
    end: int
    word: str
    reason: str
    features: Features = field(default_factory=dict)
    confidence: float = 0.0
    objection: str | None = None
    may_replace: bool = True  # else it is only offered

    @property
    def edit(self) -> Edit:
        return Edit(self.start, self.end, self.word)

    @property
    def is_allowed(self) -> bool:
        return self.may_replace and not self.objection


class Network(NamedTuple):
    """A weighted sum of the features, plus one hidden layer for what they mean together."""

    columns: Mapping[str, int]
    direct: Array
    hidden: Array
    bias: Array
    output: Array

    def scores(self, rows: Sequence[Features]) -> list[float]:
        """The log odds of each candidate against "meant as typed"."""
        absent = dict.fromkeys(self.columns, 0.0)
        table = np.array([list((absent | features).values()) for features in rows], float)
        return list(self.of_table(table).tolist())

    def of_columns(self, features: Mapping[str, Array]) -> Array:
        """The same from a column for each feature."""
        return self.of_table(np.array([features[name] for name in self.columns], float).T)

    def of_table(self, table: Array) -> Array:
        scores: Array = table @ self.direct + np.tanh(table @ self.hidden + self.bias) @ self.output
        return scores


@cache
def network(name: str) -> Network:
    """`slips` or `meaning`, as benchmarks/fit_rewrite.py fitted it."""
    with np.load(WEIGHTS) as stored:
        names, *weights = (stored[f"{name}.{part}"] for part in Network._fields)
    return Network({feature: column for column, feature in enumerate(names.tolist())}, *weights)


def probabilities(scores: Sequence[float]) -> list[float]:
    """What they leave of 1 is the probability that none of them is right."""
    highest = max([0.0, *scores])
    odds = [math.exp(value - highest) for value in scores]
    total = math.exp(-highest) + sum(odds)
    return [value / total for value in odds]
