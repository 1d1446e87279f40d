"""The one model that ranks candidates: a weighted sum of named features, turned into a probability."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from malmoi.queries.rewrite.data import WEIGHTS_FILE

# Fitted by benchmarks/fit_rewrite.py.
WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


@dataclass
class Candidate:
    word: str  # as it would stand in the query
    reason: str
    length: int  # of the typed characters that it replaces; the rest is a particle
    terms: list[str]  # what a search for it looks up
    features: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0
    objection: str | None = None

    @property
    def may_replace(self) -> bool:
        """Closeness in meaning never suffices. Nor does one syllable typed in Latin: sk and dna are words too."""
        return self.reason not in ("meaning", "script") and not (
            self.reason == "keyboard" and len(self.word) == 1
        )


def score(features: Mapping[str, float]) -> float:
    """The log odds of a candidate against "none of these"."""
    return sum([WEIGHTS.get(name, 0.0) * value for name, value in features.items()])


def probabilities(scores: Sequence[float]) -> list[float]:
    """What they leave of 1 is the probability that none of them is right."""
    highest = max([0.0, *scores])
    odds = [math.exp(value - highest) for value in scores]
    total = math.exp(-highest) + sum(odds)
    return [value / total for value in odds]
