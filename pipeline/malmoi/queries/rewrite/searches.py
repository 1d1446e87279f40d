"""What a query log tells: a slip is searched beside its right form, and far less often."""

import math
from collections import Counter
from functools import cached_property

from malmoi.queries.rewrite.ranking import Features
from malmoi.store.tables import Table


class Searches:
    def __init__(self, log: Table) -> None:
        self._log = log

    def features(self, query: str, rewritten: str) -> Features:
        """They compare the two, so that the size of the log does not matter."""
        if not self._log.rows:
            return {}
        before, after = (self._searches[_squeezed(text)] for text in (query, rewritten))
        return {
            "log_searches": math.log((after + 1) / (before + 1)) / 3 if before and after else 0.0,
            "log_has_only_typed": bool(before and not after),
            "log_has_only_offered": bool(after and not before),
            "log_has_both": bool(after and before),
        }

    @cached_property
    def _searches(self) -> Counter[str]:
        log = self._log.read()
        searches: Counter[str] = Counter()
        for query, count in zip(log["query"].to_pylist(), log["searches"].to_pylist(), strict=True):
            searches[_squeezed(query)] += count
        return searches


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
