"""Orders the documents: first by how they hold the query, and within that by BM25 and nearness in meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from malmoi.corpus.index import Index
from malmoi.corpus.postings import Postings, all_of, counted, either
from malmoi.models.tfidf.accumulate import Accumulator
from malmoi.models.tfidf.ranking import idf_of, saturations
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path, Step
from malmoi.queries.search.nearness import Nearness
from malmoi.support.arrays import Array, top
from malmoi.support.jit import jit

# A score's whole part. What orders the documents within a tier stays below 1.
HEAD = 1
ALL = 2  # every word, some of them by another that stands for it
EXACT = 3  # every word as typed
RESPELT_PHRASE = 4
PHRASE = 5  # the query's letters in a row
WHOLE_PHRASE = 6  # from the start of a word to the end of one
NAME = 7  # a whole line in the other script: the brand 컨버스 for converse
WHOLE_LINE = 8

LONGEST_SHORT_QUERY = 5  # steps; a longer one has no head
_POOL = 100  # documents, whose nearness is worked out
_NEARNESS_SHARE = 0.6
_MOST_AS_MISSPELT = 5
_MOST_NAMED = 3
_HEAD_WEIGHT = 1.5


class Ranked(NamedTuple):
    docs: Array
    scores: Array


class Ranker:
    def __init__(
        self, index: Index, matcher: Matcher, heads: Heads, nearness: Nearness | None
    ) -> None:
        self._index = index
        self._matcher = matcher
        self._heads = heads
        self._nearness = nearness
        self._saturation = saturations(index.lengths).astype(np.float32)
        self._accumulator = Accumulator(index.documents)

    def best(
        self, path: Path, as_typed: Path, respelt: Sequence[str], k: int, mask: Array | None
    ) -> Ranked:
        """`path` is the likeliest reading of the query, and `respelt` holds the letters of all but the typed one."""
        typed = self._matcher.letters(as_typed)
        is_short = len(path.steps) <= LONGEST_SHORT_QUERY
        head = self._heads.of(path) if is_short else None
        matches = [self._matcher.match(path, step) for step in path.steps]
        tiers = [(HEAD, self._matcher.match(path, head).any)] if head else []
        if matches:
            tiers.append((ALL, all_of([match.any for match in matches])))
        if as_typed.steps:
            tiers.append((EXACT, self._matcher.holding(as_typed, as_typed.steps)))
        tiers += [(RESPELT_PHRASE, self._in_a_row(letters)) for letters in respelt]
        if respelt and any(step.kind == "script" for step in path.steps):
            tiers.append((NAME, self._named(respelt[0], typed, mask)))
        if len(as_typed.steps) > 1 or self._is_noun(as_typed):
            tiers += zip(
                (PHRASE, WHOLE_PHRASE, WHOLE_LINE), self._index.as_phrase(typed), strict=True
            )
        held = [(level, docs) for level, (docs, _) in tiers if len(docs)]
        tier = either(
            [Postings(docs, np.full(len(docs), level, np.float32)) for level, docs in held]
        )

        nearness = self._nearness if is_short else None
        share = 0.999 - (_NEARNESS_SHARE if nearness else 0)
        idfs = [
            idf_of(len(m.any.docs), self._index.documents) * bool(len(m.any.docs)) for m in matches
        ]
        scale = share / (sum(idfs) or 1)
        postings = [(tier.docs, tier.counts)]
        for (docs, counts), idf in zip((match.any for match in matches), idfs, strict=True):
            postings.append((docs, _bm25(docs, counts, self._saturation, idf * scale)))
        mask = self._without_plain_forms(path, mask)
        if mask is not None:
            postings = [(docs[mask[docs]], values[mask[docs]]) for docs, values in postings]

        docs, scores = self._accumulator.best(
            postings, max(k, _POOL) if is_short else k, self._saturation
        )
        if nearness:
            weights = [(step.term, _weight(step, head)) for step in path.steps]
            scores[:_POOL] += _NEARNESS_SHARE * nearness.of(docs[:_POOL], weights)
        if path.given != as_typed.given:
            # The collection prefers another spelling, so a few documents with the typed one are enough.
            others = np.argsort(-scores, kind="stable")[_MOST_AS_MISSPELT:]
            others = others[scores[others] >= PHRASE]
            scores[others] = EXACT + scores[others] % 1
        order = np.lexsort((docs, -scores))[:k]
        return Ranked(docs[order], scores[order])

    def _in_a_row(self, letters: str) -> Postings:
        """In prose a particle may follow. In a title, 남자반지 must not find 남자 반지갑."""
        found = self._index.as_phrase(letters)
        return found.anywhere if self._matcher.is_prose else found.as_words

    def _named(self, name: str, typed: str, mask: Array | None) -> Postings:
        """Only a few of them, if they would crowd out documents with the typed letters."""
        docs, counts = self._index.as_phrase(name).as_line
        if not len(self._index.as_phrase(typed).anywhere.docs):
            return Postings(docs, counts)
        docs = docs if mask is None else docs[mask[docs]]
        return counted(np.sort(docs[top(-self._saturation[docs], _MOST_NAMED)]))

    def _is_noun(self, path: Path) -> bool:
        """The letters of 먹었다 say nothing about 먹다."""
        return (
            not path.steps
            or path.typed(path.steps[0]).lower() == path.steps[0].term
            or path.steps[0].kind != "word"
        )

    def _without_plain_forms(self, path: Path, mask: Array | None) -> Array | None:
        """Who asks for 기모 없는 팬츠 wants no 기모 팬츠."""
        for step in path.steps:
            if step.kind == "negated":
                is_allowed = np.ones(self._index.documents, bool)
                is_allowed[self._index.postings(step.term).docs] = False
                is_allowed[self._matcher.match(path, step).exact.docs] = True
                mask = is_allowed if mask is None else mask & is_allowed
        return mask


@jit
def _bm25(docs: Array, counts: Array, saturation: Array, idf: float) -> Array:
    values = np.empty(len(docs), np.float32)
    for i, doc in enumerate(docs):
        values[i] = idf * counts[i] / (counts[i] + saturation[doc])
    return values


def _weight(step: Step, head: Step | None) -> float:
    if step.kind == "negated":
        return 0.0
    return _HEAD_WEIGHT if step == head else 0.3 if len(step.term) == 1 else 1.0
