"""A word with a stray space in it: 게스트하 우스."""

import math
from collections.abc import Iterator

from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate


class Spacing:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __call__(self, path: Path) -> Iterator[Candidate]:
        for step in path.steps:
            pieces = path.typed(step).lower().split()
            if len(pieces) > 1 and step.kind == "word" and "".join(pieces) == step.term:
                counts = list(map(self._collection.count, pieces))
                apart = sum(self._collection.finder.cost_of(count + 0.1) for count in counts)
                features = {
                    "spacing": 1.0,
                    "spacing_gain": (apart - step.cost) / 10,
                    "spacing_rarest_piece": math.log1p(min(counts)),
                    "spacing_lone_syllable": min(map(len, pieces)) == 1,
                }
                word = "".join(path.typed(step).split())
                yield Candidate(step.start, step.end, word, "spacing", features)
