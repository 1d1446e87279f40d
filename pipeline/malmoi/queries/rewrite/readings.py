"""The other readings of a query, in which it is mistyped. At each place they compete with "meant as typed"."""

import math
from collections.abc import Iterator
from itertools import compress, islice

from malmoi.queries.path import Path
from malmoi.queries.rewrite.candidates import SOURCES
from malmoi.queries.rewrite.candidates.spelling import respelt
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.evidence import Evidence
from malmoi.queries.rewrite.ranking import Candidate, network, probabilities

_MOST_WEIGHED = 60  # candidates for one query, which bounds its work


class Readings:
    def __init__(self, collection: Collection, evidence: Evidence) -> None:
        self._sources = [source(collection) for source in SOURCES]
        self._collection = collection
        self.evidence = evidence

    def ranked(self, path: Path) -> list[Candidate]:
        """With their confidence, the best first."""
        ranked = []
        for rivals in self.by_place(path):
            scores = network("slips").scores([candidate.features for candidate in rivals])
            for candidate, confidence in zip(rivals, probabilities(scores), strict=True):
                candidate.confidence = confidence
            ranked += rivals
        return sorted(ranked, key=lambda candidate: -candidate.confidence)

    def same_word(self, rare: str, usual: str) -> float:
        """The probability that one word of the collection is another spelling of the other."""
        path = self._collection.queries.path(rare)
        candidate = self.evidence.weighed(path, respelt(rare, usual, self._collection))
        if not candidate or not candidate.may_replace:
            return 0.0
        return probabilities(network("slips").scores([candidate.features]))[0]

    def candidates(self, path: Path) -> Iterator[Candidate]:
        return islice((found for source in self._sources for found in source(path)), _MOST_WEIGHED)

    def by_place(self, path: Path) -> list[list[Candidate]]:
        """Candidates that overlap are rivals."""
        weighed = (self.evidence.weighed(path, candidate) for candidate in self.candidates(path))
        places: list[list[Candidate]] = []
        end = 0
        for candidate in sorted(filter(None, weighed), key=lambda candidate: candidate.start):
            if candidate.start >= end:
                places.append([])
            places[-1].append(candidate)
            end = max(end, candidate.end)
        for rivals in places:
            _compare(rivals)
        return places


def _compare(rivals: list[Candidate]) -> None:
    """Marks those that find nothing with the rest of the query, where one that is about as near does."""
    costs = [each.features.get("cost", 0.0) for each in rivals]
    fit = [each.features["offered_has_hits_with_others"] for each in rivals]
    nearest_that_fits = min(compress(costs, fit), default=math.inf)
    for candidate, cost, fits in zip(rivals, costs, fit, strict=True):
        candidate.features["a_rival_fits_better"] = not fits and nearest_that_fits < cost + 0.5
