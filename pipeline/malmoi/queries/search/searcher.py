"""`build.search`: reads the query, chooses among its readings, ranks the documents and shows them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.corpus.index import Index
from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.corpus.slots import Slots
from malmoi.corpus.subsets import Documents, Where
from malmoi.models.tfidf.ranking import Ranker as TextbookRanker
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.edits import apply_edits
from malmoi.queries.rewrite.findings import applied
from malmoi.queries.rewrite.ranking import Candidate
from malmoi.queries.search.names import OtherScript
from malmoi.queries.search.nearness import Nearness
from malmoi.queries.search.ranking import ALL, EXACT, LONGEST_SHORT_QUERY, Ranker
from malmoi.queries.search.script_readings import Reading, ScriptReadings
from malmoi.queries.search.stand_ins import StandIns
from malmoi.queries.search.twins import twins_of
from malmoi.support.arrays import Array
from malmoi.support.frames import frame_of

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors
    from malmoi.queries.rewrite.model import Rewriter

_MATCHES = pa.array(["some", "all"], pa.large_string())
_SHORTEST_QUESTION = 3  # steps
_OWN_COLUMNS = ("id", "score", "text", "match")
# The confidence at which a candidate's documents are shown too, and at which they come first.
_MAY_BE_MEANT = 0.05
_LIKELIER = 0.3
_MOST_READINGS = 3


class _Read(NamedTuple):
    query: str  # to report
    likeliest: Path
    typed: Path
    others: list[str]  # the letters of its other readings


def _is_worth_searching(candidate: Candidate) -> bool:

    return candidate.is_allowed and candidate.confidence >= _MAY_BE_MEANT


class Searcher:
    def __init__(
        self,
        documents: Documents,
        queries: QueryReader,
        index: Index,
        slots: Slots,
        matcher: Matcher,
        heads: Heads,
        rewriter: "Rewriter | None",
        vectors: "Vectors | None",
    ) -> None:
        self._documents = documents
        self._queries = queries
        self._index = index
        self._rewriter = rewriter
        self._bm25 = TextbookRanker(slots)
        self._script_readings = None
        self._matcher = matcher
        if rewriter:
            other_script = OtherScript(rewriter.collection, index)
            twins = twins_of(queries.lexicon, vectors) if vectors else {}
            stand_ins = StandIns(rewriter, other_script, twins)
            self._matcher = Matcher(index, queries.is_prose, stand_ins)
            self._script_readings = ScriptReadings(
                index, queries.finder, other_script.in_hangul, stand_ins.is_allowed
            )
        self._ranker = Ranker(
            index, self._matcher, heads, Nearness(index, vectors) if vectors else None
        )

    def search(
        self, query: str, k: int, where: Where | None, columns: Sequence[str]
    ) -> pd.DataFrame:
        mask = self._documents.mask(where)
        path = self._queries.path(query)
        if self._is_question(path):
            return self._answer(query, k, mask, columns)
        read = self._read(path)
        docs, scores = self._ranker.best(read.likeliest, read.typed, read.others, max(k, 0), mask)
        return self._frame(read.query, docs, scores, scores >= ALL, columns)

    def search_with(
        self,
        rank: Callable[[str, int], tuple[Array, Array]],
        query: str,
        k: int,
        where: Where | None,
        columns: Sequence[str],
        *,
        exact: bool,
    ) -> pd.DataFrame:
        """In the order of one of the textbook methods."""
        mask = self._documents.mask(where)
        if self._rewriter and not exact:
            query = self._rewriter.rewritten(query)
        docs, scores = rank(query, k if mask is None else len(mask))
        if mask is not None:
            rows = np.flatnonzero(mask[docs])[: max(k, 0)]
            docs, scores = docs[rows], scores[rows]
        holding = self._matcher.documents(self._queries.path(query)).docs
        return self._frame(query, docs, scores, np.isin(docs, holding), columns)

    def _is_question(self, path: Path) -> bool:
        """A sentence has no head, and its words are in some other order in the answer."""
        if not self._queries.is_prose or len(path.steps) < _SHORTEST_QUESTION:
            return False
        grammar = sum(map(str.isalnum, path.normalized.text)) - sum(len(s.term) for s in path.steps)
        is_negated = any(step.kind == "negated" for step in path.steps)
        return len(path.steps) > LONGEST_SHORT_QUERY or (grammar > 0 and not is_negated)

    def _answer(
        self, query: str, k: int, mask: Array | None, columns: Sequence[str]
    ) -> pd.DataFrame:
        """By BM25, after the documents that hold every word."""
        if self._rewriter:
            query = self._rewriter.rewritten(query)
        read = self._queries.read(query)
        holding = self._matcher.documents(self._queries.path(query)).docs
        depth = self._index.documents if len(holding) or mask is not None else k
        docs, scores = self._bm25.best(read.terms, depth, "bm25", read.alternatives)
        scores = scores / (1 + scores) + EXACT * np.isin(docs, holding)
        rows = np.argsort(-scores, kind="stable")
        rows = (rows if mask is None else rows[mask[docs[rows]]])[: max(k, 0)]
        return self._frame(query, docs[rows], scores[rows], scores[rows] >= ALL, columns)

    def _read(self, path: Path) -> _Read:
        if not self._rewriter:
            return _Read(path.given, path, path, [])
        edits = self._rewriter.rules.edits(path)
        if any(edit.text for edit in edits):  # a rule's result counts as typed
            path = self._queries.path(self._rewriter.rewritten(path.given))
            return _Read(path.given, path, path, [])
        in_hangul = [] if edits else self._in_other_script(path)
        others = [each.letters for each in in_hangul if each.is_phrase and each.path is not path]
        if in_hangul and in_hangul[0].path is not path:
            return _Read(path.given, in_hangul[0].path, path, others)

        findings = self._rewriter.finder.findings(path, suggest=False)
        query = applied(path, findings)
        offers = [c for found in findings for c in found.candidates if _is_worth_searching(c)]
        offers.sort(key=lambda offer: -offer.confidence)
        readings = [query, *(apply_edits(path, [offer.edit]) for offer in offers[:_MOST_READINGS])]
        legal = (text for text in dict.fromkeys(readings) if len(text) <= LONGEST_QUERY)
        paths = [self._queries.path(text) for text in legal if text != path.given]
        is_likelier = query != path.given or (paths and offers[0].confidence > _LIKELIER)
        typed = self._rewriter.finder.as_typed(path, findings)
        if query != path.given and not self._matcher.hits(typed):
            return _Read(
                query, paths[0], paths[0], [*others, *map(self._matcher.letters, paths[1:])]
            )
        others += map(self._matcher.letters, paths)
        return _Read(query, paths[0] if is_likelier else path, typed, others)

    def _in_other_script(self, path: Path) -> list[Reading]:
        if not self._script_readings or not 0 < len(path.steps) <= LONGEST_SHORT_QUERY:
            return []
        return self._script_readings.of(path, self._matcher.letters(path))

    def _frame(
        self, query: str, docs: Array, scores: Array, matches_all: Array, columns: Sequence[str]
    ) -> pd.DataFrame:
        if isinstance(columns, str):
            columns = [columns]
        column = self._documents.column
        rows = pa.array(docs)
        values = {
            "id": column("id").take(rows),
            "score": scores,
            "text": column("text").take(rows),
            "match": _MATCHES.take(pa.array(matches_all.view(np.int8))),
        }
        frame = frame_of(values)
        for name in columns:
            if name not in ("id", "text"):
                # A source's own `score` must not hide the search's.
                shown = f"source_{name}" if name in _OWN_COLUMNS else name
                frame[shown] = column(name).take(rows).to_pandas(date_as_object=False)
        frame.attrs["query"] = query
        return frame
