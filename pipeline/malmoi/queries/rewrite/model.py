"""Rewrites a query: finds its unknown words, replaces those that it is sure of, and suggests for the rest."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from malmoi.corpus.slots import Slots
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.reading import Query, QueryReader
from malmoi.queries.rewrite.candidates import Candidates
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit, apply_edits
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.neighbours import Neighbours
from malmoi.queries.rewrite.phrases import Rules, joined
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.rewrite.refusals import Refusals
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.queries.rewrite.suggestions import Suggestions, leading_noun
from malmoi.queries.rewrite.unknown import Doubt, Standing, doubts
from malmoi.store.tables import Tables

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_BATCH = 1000  # queries
_CONTEXT_WORDS = 7  # on each side
_MOST_CANDIDATES = 5
_LEAST_CONFIDENCE = 0.0002
_JOIN_CONFIDENCE = 0.95


class _Finding(NamedTuple):
    start: int  # in the normalised query
    end: int
    replacement: str | None
    candidates: list[Candidate]


class Rewriter:
    def __init__(
        self,
        tables: Tables,
        settings: RewriteSettings,
        queries: QueryReader,
        index: Slots,
        matcher: Matcher,
        heads: Heads,
        vectors: Mapping[str, "Vectors"],
    ) -> None:
        self.threshold, self._queries, self._index = settings.threshold, queries, index
        self._matcher = matcher
        self._protected = ["".join(word.split()) for word in settings.protected]
        self.has_reference = tables["reference"].rows > 0
        self.collection = Collection(
            tables, queries.lexicon, KiwiDictionary(queries.language.analyzer)
        )
        self._rules, self.refusals = (
            Rules(settings.with_accepted_rules(), self.collection),
            Refusals(settings.review),
        )
        self.guard = Guard(settings.antonyms, self.collection.count)
        # Subwords reach words that were never seen; whole words alone give the better neighbours of a known one.
        by_subwords, by_use = (
            vectors.get(a) or vectors.get(b) for a, b in permutations(["fasttext", "word2vec"])
        )
        self.candidates = Candidates(
            self.collection, queries, index, self.guard, by_subwords, tables["reference"]
        )
        neighbours = Neighbours(queries.lexicon, by_use).of if by_use else lambda noun: list[str]()
        self.suggestions = Suggestions(
            tables["variants"],
            self.collection,
            matcher,
            heads,
            lambda text: matcher.hits(queries.path(text)),
            self.guard,
            neighbours,
        )

    def __call__(self, text: str, *, suggest: bool = True) -> dict[str, Any]:
        return self._rewrite(self._queries.read(text), suggest)

    def rewritten(self, text: str) -> str:
        """Only the rewritten query, which is quicker."""
        query = self._queries.read(text)
        return _applied(query, self._reviewed_findings(query, by_meaning=False))

    def protects(self, text: str) -> bool:
        """Whether it holds a protected word, with or without spaces."""
        letters = "".join(text.lower().split())
        return any(word in letters for word in self._protected)

    def has_rule_for(self, text: str) -> bool:
        """Whether one of the user's rules or protected words is in it."""
        return bool(self._rules) and any(self._rules.matches(self._queries.read(text).words))

    def all(self, texts: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Kiwi reads many queries at once, on all cores."""
        for start in range(0, len(texts), _BATCH):
            yield from (
                self._rewrite(query, True)
                for query in self._queries.read_all(texts[start : start + _BATCH])
            )

    def _rewrite(self, query: Query, suggest: bool) -> dict[str, Any]:
        text = query.given
        findings = self._reviewed_findings(query, by_meaning=True)
        rewritten = _applied(query, findings)
        before = self._queries.path(text, query)
        after = before if rewritten == text else self._queries.path(rewritten)
        hits_before = self._matcher.hits(before)
        hits_after = hits_before if after is before else self._matcher.hits(after)
        return {
            "query": text,
            "rewritten": rewritten,
            "hits": {"before": hits_before, "after": hits_after},
            "unknown": [_described(query, finding) for finding in findings],
            "variants": list(self._variants(query)),
            "related": self.refusals.allowed_queries(text, self.suggestions.related(after))
            if suggest
            else [],
            "drop": self.suggestions.drop(after) if suggest and not hits_after else None,
        }

    def _reviewed_findings(self, query: Query, *, by_meaning: bool) -> list[_Finding]:
        findings = [self._reviewed(query, found) for found in self._findings(query, by_meaning)]
        return sorted(findings, key=lambda finding: finding.start)

    def _findings(self, query: Query, by_meaning: bool) -> Iterator[_Finding]:
        words = query.words
        settled: set[int] = set()
        for covered, edit in self._rules.matches(words):
            settled.update(covered)
            if edit.text:
                yield _Finding(
                    edit.start,
                    edit.end,
                    edit.text,
                    [Candidate(edit.text, "rule", 0, [], confidence=1.0)],
                )
        doubted = {
            i: list(doubts(word, self.collection))
            for i, word in enumerate(words)
            if i not in settled
        }
        for covered, edit in self._stray_spaces(query, doubted):
            settled.update(covered)
            candidate = Candidate(edit.text, "spacing", 0, [edit.text], confidence=_JOIN_CONFIDENCE)
            yield _Finding(
                edit.start,
                edit.end,
                edit.text if self.threshold <= _JOIN_CONFIDENCE else None,
                [candidate],
            )

        unsure = {i for i, found in doubted.items() if any(d.standing.is_unknown for d in found)}
        for i in sorted(doubted.keys() - settled):
            context = [
                term
                for k, word in enumerate(words)
                if 0 < abs(k - i) <= _CONTEXT_WORDS and k not in unsure
                for term in word.terms
            ]
            for doubt in doubted[i]:
                if finding := self._judge(doubt, context, by_meaning):
                    yield finding

    def _reviewed(self, query: Query, finding: _Finding) -> _Finding:
        typed, replacement = query.normalized.text[finding.start : finding.end], finding.replacement
        if replacement and self.refusals.forbid(typed, replacement):
            replacement = None
        return finding._replace(
            replacement=replacement, candidates=self.refusals.marked(typed, finding.candidates)
        )

    def _stray_spaces(
        self, query: Query, doubted: dict[int, list[Doubt]]
    ) -> Iterator[tuple[range, Edit]]:
        """Neighbouring words that make a known word, where they find nothing as they stand."""
        at = 0
        while at < len(query.words) - 1:
            for covered in (range(at, at + 3), range(at, at + 2)):
                words = query.words[covered.start : covered.stop]
                if not all(i in doubted for i in covered) or not (
                    edit := joined(words, self.collection)
                ):
                    continue
                terms = [term for word in words for term in word.terms]
                is_broken = any(d.standing.is_unknown for i in covered for d in doubted[i])
                finds_nothing = "".join(terms) != edit.text and not self._index.hits(terms)
                if (is_broken or finds_nothing) and len(edit.text) > 2:
                    yield covered, edit
                    at = covered.stop - 1
                    break
            at += 1

    def _judge(self, doubt: Doubt, context: Sequence[str], by_meaning: bool) -> _Finding | None:
        ranked = [
            c
            for c in self.candidates.ranked(doubt, context, by_meaning=by_meaning)
            if c.confidence >= _LEAST_CONFIDENCE or c.objection
        ]
        if doubt.standing is Standing.MISSING and doubt.may_change:
            ranked = sorted(
                [*ranked, *self.candidates.split(doubt)],
                key=lambda candidate: -candidate.confidence,
            )
        best = next((candidate for candidate in ranked if not candidate.objection), None)
        slip = max((c.confidence for c in ranked if c.reason != "meaning"), default=0.0)
        if slip < doubt.standing.least_confidence:
            return None
        length = best.length if best else doubt.noun_length
        ranked = [c for c in ranked if c.length == length or c.objection or c.reason == "meaning"]
        is_sure = best and best.confidence >= self.threshold and best.may_replace
        if best and is_sure:
            scripts = [
                v["word"]
                for v in self.suggestions.variants_of(best.word)
                if v["reason"] == "script"
            ]
            ranked[1:1] = [
                Candidate(word, "script", length, [word], confidence=best.confidence / 2)
                for word in scripts
            ]
        return _Finding(
            doubt.start, doubt.start + length, best.word if best and is_sure else None, ranked
        )

    def _variants(self, query: Query) -> Iterator[dict[str, Any]]:
        for word in query.words:
            noun = leading_noun(word) or ""
            if others := [
                v
                for v in self.suggestions.variants_of(noun)
                if not self.refusals.forbid(noun, v["word"])
            ]:
                yield {**_place(query, word.start, word.start + len(noun)), "candidates": others}


def _applied(query: Query, findings: Sequence[_Finding]) -> str:
    edits = [Edit(f.start, f.end, f.replacement) for f in findings if f.replacement]
    return apply_edits(query, edits)


def _place(query: Query, start: int, end: int) -> dict[str, Any]:
    start, end = query.normalized.span(start, end)
    return {"text": query.given[start:end], "start": start, "end": end}


def _described(query: Query, finding: _Finding) -> dict[str, Any]:
    allowed = [candidate for candidate in finding.candidates if not candidate.objection][
        :_MOST_CANDIDATES
    ]
    blocked = [candidate for candidate in finding.candidates if candidate.objection][
        :_MOST_CANDIDATES
    ]
    return {
        **_place(query, finding.start, finding.end),
        "replacement": finding.replacement,
        "candidates": [
            {"word": c.word, "reason": c.reason, "confidence": round(c.confidence, 3)}
            for c in allowed
        ],
        "blocked": [{"word": c.word, "reason": c.objection} for c in blocked],
    }
