"""Finds the head of a query: the noun that says what is wanted. In Korean it comes last, but for 추천 and the like."""

from functools import cached_property

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.postings import meet
from malmoi.korean.jamo import is_korean
from malmoi.korean.tags import is_noun
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path, Step
from malmoi.support.arrays import Array, changes

_EARLIER = 0.3  # how much less likely each step to the left is the head
_STRAY = 0.5
_SAMPLE = 1_000_000  # occurrences; the documents are shuffled


class Heads:
    def __init__(self, index: Index, lexicon: Lexicon, matcher: Matcher) -> None:
        self._index = index
        self._lexicon = lexicon
        self._matcher = matcher

    def of(self, path: Path) -> Step | None:
        nouns = [step for step in path.steps if self._is_noun(step)]
        if len(nouns) < 2:
            return nouns[0] if nouns else None
        strays = self._strays(path, nouns)
        scores = []
        prior = 1.0
        for step in reversed(nouns):
            scores.append(self._closes(step) * prior * (_STRAY if step in strays else 1))
            prior *= 1 if step in strays else _EARLIER
        return nouns[-1 - scores.index(max(scores))]

    def _strays(self, path: Path, nouns: list[Step]) -> list[Step]:
        """The nouns after an opening phrase that no document has with it: 고양이 after 무선 이어폰."""
        if len(nouns) < 3 or not len(self._index.runs([noun.term for noun in nouns[:2]])):
            return []
        phrase = self._matcher.holding(path, nouns[:2])
        return [step for step in nouns[2:] if not meet(self._matcher.match(path, step).any, phrase)]

    def _is_noun(self, step: Step) -> bool:
        row = self._lexicon.ids.get(step.term)
        if step.kind in ("amount", "negated") or row is None:
            return False
        return is_noun(self._lexicon.pos[row]) and is_korean(step.term[-1])

    def _closes(self, step: Step) -> float:
        return float(self._closing_shares[self._lexicon.ids[step.term]])

    @cached_property
    def _closing_shares(self) -> Array:
        """For each term: how often no Korean noun follows it. 팬츠 closes a phrase, and 여성 opens one."""
        lexicon = self._lexicon
        stream = self._index.stream
        doc, sentence, term = stream.doc[:_SAMPLE], stream.sentence[:_SAMPLE], stream.term[:_SAMPLE]
        is_korean_noun = np.array(
            [
                text >= "가" and is_noun(pos)
                for text, pos in zip(lexicon.terms, lexicon.pos, strict=True)
            ]
        )
        closes = np.append(changes(doc, sentence)[1:] | ~is_korean_noun[term[1:]], True)
        size = len(lexicon.terms)
        shares: Array = (np.bincount(term, closes, size) + 1) / (
            np.bincount(term, minlength=size) + 5
        )
        return shares
