"""Rewrites a query: replaces the words that it is sure are wrong, and suggests for the rest."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from malmoi.corpus.index import Index
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.candidates.meaning import Meaning
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.evidence import Evidence
from malmoi.queries.rewrite.findings import Finder, Finding, applied
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.neighbours import Neighbours
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.rewrite.readings import Readings
from malmoi.queries.rewrite.refusals import Refusals
from malmoi.queries.rewrite.rules import Rules
from malmoi.queries.rewrite.searches import Searches
from malmoi.queries.rewrite.settings import RewriteSettings
from malmoi.queries.rewrite.suggestions import Suggestions
from malmoi.queries.rewrite.variant_groups import VariantGroups
from malmoi.store.shelf import Shelf
from malmoi.store.tables import Tables

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_MOST_CANDIDATES = 5
_LEAST_CONFIDENCE = 0.0005


class Rewriter:
    def __init__(
        self,
        tables: Tables,
        settings: RewriteSettings,
        queries: QueryReader,
        index: Index,
        matcher: Matcher,
        heads: Heads,
        vectors: Mapping[str, "Vectors"],
        shelf: Shelf,
    ) -> None:
        self._queries = queries
        self._matcher = matcher
        self.collection = collection = Collection(tables, queries, index, shelf)
        self.rules = Rules(settings.with_accepted_rules(), collection)
        self.refusals = Refusals(settings.review)
        self.guard = Guard(settings.antonyms, collection.count)
        # Subwords reach words that were never seen. Whole words give the better neighbours of a known one.
        by_subwords = vectors.get("fasttext") or vectors.get("word2vec")
        by_use = vectors.get("word2vec") or vectors.get("fasttext")

        evidence = Evidence(collection, matcher, Searches(tables["query_log"]))
        readings = Readings(collection, evidence)
        self.variants = VariantGroups(tables["variants"], readings.same_word)
        self.finder = Finder(
            collection,
            matcher,
            readings,
            Meaning(collection, by_subwords, tables["reference"]),
            self.rules,
            self.refusals,
            self.guard,
            settings.threshold,
        )
        neighbours = (
            Neighbours(queries.lexicon, by_use, shelf).of if by_use else lambda noun: list[str]()
        )
        self.suggestions = Suggestions(
            self.variants, collection, matcher, heads, self.guard, neighbours
        )

    def __call__(self, text: str, *, suggest: bool = True) -> dict[str, Any]:
        before = self._queries.path(text)
        findings = self.finder.findings(before)
        rewritten = applied(before, findings)
        after = self._queries.path(rewritten)
        hits_before = self._matcher.hits(self.finder.as_typed(before, findings))
        hits_after = hits_before if rewritten == text else self._matcher.hits(after)
        related = self.suggestions.related(after) if suggest else []
        related = [query for query in related if query != text]  # the slip is one of its spellings
        return {
            "query": text,
            "rewritten": rewritten,
            "hits": {"before": hits_before, "after": hits_after},
            "unknown": [self._described(before, finding) for finding in findings],
            "variants": list(self._variants(before, findings)),
            "related": self.refusals.allowed_queries(text, related),
            "drop": self.suggestions.drop(after) if suggest and not hits_after else None,
        }

    def rewritten(self, text: str) -> str:
        """Only the rewritten query, which is quicker."""
        path = self._queries.path(text)
        return applied(path, self.finder.findings(path, suggest=False))

    def _described(self, path: Path, finding: Finding) -> dict[str, Any]:
        candidates = list(finding.candidates)
        if finding.replacement and finding.replacement.reason != "rule":
            candidates += self._in_other_script(path, finding.replacement)
        candidates.sort(key=lambda candidate: -candidate.confidence)
        allowed = [c for c in candidates if not c.objection and c.confidence >= _LEAST_CONFIDENCE]
        blocked = [c for c in candidates if c.objection]
        return {
            **path.place(finding.start, finding.end),
            "replacement": finding.replacement.word if finding.replacement else None,
            "candidates": [
                {"word": c.word, "reason": c.reason, "confidence": round(c.confidence, 3)}
                for c in allowed[:_MOST_CANDIDATES]
            ],
            "blocked": [
                {"word": c.word, "reason": c.objection} for c in blocked[:_MOST_CANDIDATES]
            ],
        }

    def _in_other_script(self, path: Path, replacement: Candidate) -> Iterator[Candidate]:
        """ㅜㅑㅏㄷ gives nike, and so 나이키."""
        for variant in self.variants.of(replacement.word):
            if variant["reason"] == "script":
                confidence = replacement.confidence * variant["confidence"] / 2
                start, end, word = replacement.start, replacement.end, variant["word"]
                candidate = Candidate(start, end, word, "script", confidence=confidence)
                yield self.finder.guarded(path.normalized.text, candidate)

    def _variants(self, path: Path, findings: list[Finding]) -> Iterator[dict[str, Any]]:
        replaced = [finding for finding in findings if finding.replacement]
        for step in path.steps:
            is_left = all(step.end <= each.start or each.end <= step.start for each in replaced)
            if not is_left or path.typed(step).lower() != step.term:
                continue
            variants = self.variants.of(step.term)
            if others := [
                dict(v) for v in variants if not self.refusals.forbid(step.term, v["word"])
            ]:
                yield {**path.place(step.start, step.end), "candidates": others}
