"""A word with a stray space in it: 게스트하 우스."""

import math
from collections.abc import Iterator

from malmoi.korean.jamo import is_korean
from malmoi.korean.normalize import masked
from malmoi.queries.path import Path, Step
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate


class Spacing:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __call__(self, path: Path) -> Iterator[Candidate]:
        for step in path.steps:
            pieces = path.typed(step).lower().split()
            counts = list(map(self._collection.count, pieces)) if len(pieces) > 1 else []
            if counts and self._is_broken_word(path, step, pieces, min(counts)):
                apart = sum(self._collection.finder.cost_of(count + 0.1) for count in counts)
                features = {
                    "spacing": 1.0,
                    "spacing_gain": (apart - step.cost) / 10,
                    "spacing_rarest_piece": math.log1p(min(counts)),
                    "spacing_lone_syllable": min(map(len, pieces)) == 1,
                }
                word = "".join(path.typed(step).split())
                yield Candidate(step.start, step.end, word, "spacing", features)

    def _is_broken_word(self, path: Path, step: Step, pieces: list[str], rarest: int) -> bool:
        """Not two words (에어팟 프로), two numbers, or the sides of a masked telephone number."""
        given = path.given[slice(*path.normalized.span(step.start, step.end))]
        is_word = step.kind == "word" and "".join(pieces) == step.term
        has_scrap = not rarest or min(map(len, pieces)) == 1
        is_usual = self._collection.count(step.term) > 1  # once may be another's slip
        return (
            is_word and has_scrap and is_usual and is_korean(step.term) and masked(given) == given
        )
