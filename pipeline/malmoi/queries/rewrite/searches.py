"""What a query log tells: a slip is searched far less than its right form, and a real word is in many queries."""

import math
from bisect import bisect_left
from functools import cached_property

from malmoi.queries.rewrite.ranking import Features
from malmoi.store.tables import Table

_LAST = chr(0x10FFFF)


class Searches:
    def __init__(self, log: Table) -> None:
        self._log = log

    def features(self, query: str, rewritten: str, typed: str, word: str) -> Features:
        """They compare the two, so that the size of the log does not matter."""
        if not self._log.rows:
            return {}
        before, after = (self._searches.get(_squeezed(text), 0) for text in (query, rewritten))
        with_typed, with_word = self._queries_with(typed), self._queries_with(word)
        return {
            "log_searches": math.log((after + 1) / (before + 1)) / 3 if before and after else 0.0,
            "log_has_only_typed": bool(before and not after),
            "log_has_only_offered": bool(after and not before),
            "log_has_both": bool(after and before),
            "log_queries": math.log((with_word + 1) / (with_typed + 1)) / 2,
            "log_other_queries_with_typed": math.log1p(max(with_typed - 1, 0)) / 2,
        }

    def _queries_with(self, word: str) -> int:
        """How many begin with it, or end with it."""
        word = _squeezed(word)
        forwards, backwards = self._sorted
        beginning = bisect_left(forwards, word + _LAST) - bisect_left(forwards, word)
        ending = bisect_left(backwards, word[::-1] + _LAST) - bisect_left(backwards, word[::-1])
        return beginning + ending - (word in self._searches)

    @cached_property
    def _searches(self) -> dict[str, int]:
        log = self._log.read()
        searches: dict[str, int] = {}
        for query, count in zip(log["query"].to_pylist(), log["searches"].to_pylist(), strict=True):
            searches[_squeezed(query)] = searches.get(_squeezed(query), 0) + count
        return searches

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        return sorted(self._searches), sorted(query[::-1] for query in self._searches)


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
