"""The pairs that a person has refused. They are never replaced, offered or exported."""

import re
from collections.abc import Iterable
from itertools import product

from rapidfuzz.distance import Postfix, Prefix

from malmoi.korean.particles import stems_of
from malmoi.queries.rewrite.edits import Edit, spliced
from malmoi.queries.rewrite.review import Decision, as_typed

_REACH = 8  # characters on each side of an edit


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
        return self._first_is_refused([pair, *product(stems_of(pair[0]), stems_of(pair[1]))])

    def forbid_edit(self, text: str, edit: Edit) -> bool:
        """However much of its word a pair spells out: 맛잇어요, 맛있어요 forbids 맛있 for 맛잇."""
        if not self._is_accepted:
            return False
        text, changed = text.lower(), spliced(text, edit).lower()
        same_start = Prefix.similarity(text, changed)
        same_end = Postfix.similarity(text[same_start:], changed[same_start:])
        starts = range(max(edit.start - _REACH, 0), same_start + 1)
        ends = range(max(len(text) - edit.end - _REACH, 0), same_end + 1)  # counted from the end
        pairs = [
            (text[start : len(text) - end], changed[start : len(changed) - end])
            for start, end in product(starts, ends)
        ]
        pairs.sort(key=lambda pair: -len(pair[0]))  # the fullest decision wins
        return self._first_is_refused(pairs)

    def _first_is_refused(self, pairs: Iterable[tuple[str, str]]) -> bool:
        decided = (self._is_accepted[pair] for pair in pairs if pair in self._is_accepted)
        return not next(decided, True)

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
