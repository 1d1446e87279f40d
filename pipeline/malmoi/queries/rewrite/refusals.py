"""The pairs that a person has refused. They are never replaced, offered or exported."""

import re
from collections.abc import Iterable
from itertools import product

from malmoi.korean.particles import stems_of
from malmoi.queries.rewrite.review import Decision, as_typed


class Refusals:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        self._is_accepted = {
            pair: decision.accepted for decision in decisions for pair in decision.directions
        }

    def forbid(self, typed: str, replacement: str) -> bool:
        """The pair itself or, if nobody has decided on that, the same without a particle after each."""
        if not self._is_accepted:
            return False
        pair = " ".join(typed.lower().split()), " ".join(replacement.lower().split())
        decided = (
            self._is_accepted.get(each)
            for each in (pair, *product(stems_of(pair[0]), stems_of(pair[1])))
        )
        return next((not accepted for accepted in decided if accepted is not None), False)

    def allowed_queries(self, query: str, others: list[str]) -> list[str]:
        """The other queries that do not put a refused word in the place of one of this query's."""
        if not self._is_accepted:
            return others
        typed = _words(query)
        return [other for other in others if not self._swaps(typed, _words(other))]

    def _swaps(self, before: set[str], after: set[str]) -> bool:
        return any(self.forbid(gone, new) for gone in before - after for new in after - before)


def _words(query: str) -> set[str]:
    return set(re.findall(r"\w+", as_typed(query)))
