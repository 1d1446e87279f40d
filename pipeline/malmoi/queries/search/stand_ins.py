"""The words that may stand for a term at a lower weight: its other spellings, the other script, and its synonyms."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from malmoi.korean.jamo import is_korean
from malmoi.queries.rewrite.thesaurus import thesaurus

if TYPE_CHECKING:
    from malmoi.queries.rewrite.model import Rewriter

_SPELLING_WEIGHT = 0.7
_SYNONYM_WEIGHT = 0.5
_SCRIPT_WEIGHT = 0.5
_LEAST_SCRIPT_PROBABILITY = 0.5
_RARE = 300  # occurrences; a commoner word has its other script among the variants


class StandIns:
    def __init__(self, rewriter: "Rewriter") -> None:
        self._rewriter = rewriter

    def __call__(self, term: str) -> list[tuple[str, float]]:
        return [
            (word, weight) for word, weight in self._unguarded(term) if self.is_allowed(term, word)
        ]

    def is_allowed(self, typed: str, word: str) -> bool:
        rewriter = self._rewriter
        if rewriter.refusals.forbid(typed, word):
            return False
        # The guard compares letters, and two scripts share none.
        return typed.isascii() != word.isascii() or not rewriter.guard.objection(typed, word)

    def _unguarded(self, term: str) -> Iterator[tuple[str, float]]:
        rewriter = self._rewriter
        for variant in rewriter.suggestions.variants_of(term):
            yield (
                variant["word"],
                _SCRIPT_WEIGHT if variant["reason"] == "script" else _SPELLING_WEIGHT,
            )
        for word in thesaurus().get(term, ()):
            yield word, _SYNONYM_WEIGHT
        if is_korean(term) and len(term) > 1 and rewriter.collection.count(term) < _RARE:
            for word, probability in rewriter.scripts.in_latin(term):
                if probability >= _LEAST_SCRIPT_PROBABILITY:
                    yield word, _SCRIPT_WEIGHT * probability
