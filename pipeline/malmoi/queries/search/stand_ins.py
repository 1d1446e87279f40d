"""The words that may stand for a term at a lower weight: its other spellings, the other script, and its synonyms."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from malmoi.korean.jamo import is_korean
from malmoi.queries.rewrite.thesaurus import thesaurus
from malmoi.queries.search.names import OtherScript

if TYPE_CHECKING:
    from malmoi.queries.rewrite.model import Rewriter

_SPELLING_WEIGHT = 0.7
_SYNONYM_WEIGHT = 0.5
_SCRIPT_WEIGHT = 0.5
_MEANING_WEIGHT = 0.3
_LEAST_COSINE = 0.8
_LEAST_SCRIPT_PROBABILITY = 0.15  # irregular names, such as satur for 세터, get little more
_FEW_TERMS = 1000
_RARE = 2  # occurrences; a commoner word has its other script among the variants


class StandIns:
    def __init__(
        self, rewriter: "Rewriter", other_script: OtherScript, twins: Mapping[str, str]
    ) -> None:
        self._twins = twins
        self._other_script = other_script
        self._rewriter = rewriter

    def __call__(self, term: str) -> list[tuple[str, float]]:
        return [
            (word, weight) for word, weight in self._unguarded(term) if self.is_allowed(term, word)
        ]

    def is_allowed(self, typed: str, word: str) -> bool:
        rewriter = self._rewriter
        return not (rewriter.refusals.forbid(typed, word) or rewriter.guard.objection(typed, word))

    def _by_meaning(self, term: str) -> Iterator[str]:
        """The reference model speaks for a word that the collection lacks."""
        if term in self._twins:
            yield self._twins[term]
        rewriter = self._rewriter
        if is_korean(term) and not rewriter.collection.count(term):
            yield from rewriter.finder.meaning.nearest_by_reference(term, _LEAST_COSINE)

    def _unguarded(self, term: str) -> Iterator[tuple[str, float]]:
        rewriter = self._rewriter
        for variant in rewriter.variants.of(term):
            yield (
                variant["word"],
                _SCRIPT_WEIGHT if variant["reason"] == "script" else _SPELLING_WEIGHT,
            )
        for word in thesaurus().get(term, ()):
            yield word, _SYNONYM_WEIGHT
        terms = rewriter.collection.lexicon.terms
        if len(terms) < _FEW_TERMS and is_korean(term) and len(term) > 1:
            # So little text cannot tell the parts of its compounds: 부츠 in 앵클부츠.
            yield from ((word, _MEANING_WEIGHT) for word in terms if word[1:].endswith(term))
        for word in self._by_meaning(term):
            if not rewriter.guard.objection(term, word, by_meaning=True):
                yield word, _MEANING_WEIGHT
        if is_korean(term) and len(term) > 1 and rewriter.collection.count(term) < _RARE:
            for word, probability in self._other_script.in_latin(term):
                if probability >= _LEAST_SCRIPT_PROBABILITY:
                    yield word, _SCRIPT_WEIGHT
