"""The documents that match a step of a query: as typed, or by a word that may stand for it."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.letters import letters_of
from malmoi.corpus.phrase import Phrase
from malmoi.corpus.postings import Postings, all_of, either, less
from malmoi.korean.jamo import HALF_TYPED
from malmoi.korean.negation import ABSENT_AFTER, ABSENT_PREFIXES, ABSENT_SUFFIXES
from malmoi.korean.units import spellings_of
from malmoi.queries.path import Kind, Path, Step

_BEGUN_WEIGHT = 0.3  # 카카오뱅크 for 카카오
_SHORTEST_BEGINNING = 3  # letters, of a word that also stands alone
_READ_OTHERWISE_WEIGHT = 0.7

Others = Callable[[str], Iterable[tuple[str, float]]]


class Match(NamedTuple):
    exact: Postings
    any: Postings  # the exact ones too; the others' counts are scaled down


class Matcher:
    def __init__(self, index: Index, is_prose: bool, others: Others | None = None) -> None:
        """`others` gives the words that may stand for a term, each with its weight. Counting hits needs none."""
        self._index = index
        self.is_prose = is_prose
        self._others = others
        self._match = lru_cache(maxsize=1 << 16)(self._find)
        self.hits = lru_cache(maxsize=64)(self._hits)  # a rewrite asks about a query several times

    def match(self, path: Path, step: Step) -> Match:
        return self._match(step.term, step.kind, path.typed(step) if step.kind == "script" else "")

    def word(self, term: str) -> Postings:
        return self._match(term, "word", "").exact

    def holding(self, path: Path, steps: Sequence[Step]) -> Postings:
        """The documents that hold all these steps as typed."""
        return all_of([self.match(path, step).exact for step in steps])

    def documents(self, path: Path) -> Postings:
        """Those that hold the query: all its words, or its letters in a row."""
        found = [self.holding(path, path.steps)] if path.steps else []
        if len(path.steps) > 1:
            found.append(self._index.in_a_row(self.letters(path)))
        return either(found)

    def _hits(self, path: Path) -> int:
        return len(self.documents(path).docs)

    def letters(self, path: Path) -> str:
        """From its first step to its last."""
        if self._index.is_tokenised or not path.steps:
            return ""
        text = path.normalized.text[path.steps[0].start : path.steps[-1].end]
        # The stored letters lack loose ones, but 냉장ㄱ is not 냉장.
        return "" if HALF_TYPED.search(text) else letters_of(text)

    def _find(self, term: str, kind: Kind, typed: str) -> Match:
        index = self._index
        if typed:
            exact = index.occurrences(Phrase(letters_of(typed), ()))
            meant = self._match(term, "word", "").any
            return Match(exact, either([exact, _scaled(meant, _READ_OTHERWISE_WEIGHT)]))
        if kind == "negated":
            exact = self._negations(term)
            return Match(exact, exact)

        exact = either([index.postings(spelling) for spelling in spellings_of(term)])
        if not self.is_prose:  # in prose, 냄새가 없다 is about 냄새
            exact = less(exact, index.starting(term + "없"))
        if self._others is None and len(exact.docs):
            return Match(exact, exact)
        stand_ins = self._others(term) if self._others else ()
        others = [_scaled(index.postings(word), weight) for word, weight in stand_ins]
        may_begin_a_name = len(term) >= _SHORTEST_BEGINNING or not len(exact.docs)
        if may_begin_a_name and term.isalpha():
            begun = _scaled(index.beginning_with(term), _BEGUN_WEIGHT)
            others.append(begun)
            if not len(exact.docs) and len(term) >= _SHORTEST_BEGINNING:
                exact = begun
        return Match(exact, either([exact, *others]))

    def _negations(self, term: str) -> Postings:
        index = self._index
        phrases = [index.phrase([prefix + term]) for prefix in ABSENT_PREFIXES]
        phrases += [index.phrase([term, suffix]) for suffix in ABSENT_SUFFIXES]
        found = [index.occurrences(phrase) for phrase in phrases]
        if self.is_prose:
            found.append(index.followed_by(term, ABSENT_AFTER, within=2))
        return less(either(found), index.starting(term + "프리사이즈"))


def _scaled(postings: Postings, weight: float) -> Postings:
    return Postings(postings.docs, postings.counts * np.float32(weight))
