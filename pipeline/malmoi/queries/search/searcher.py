"""`build.search`: reads the query, chooses among its readings, ranks the documents and shows them."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.corpus.index import Index
from malmoi.corpus.slots import Slots
from malmoi.korean.jamo import is_korean
from malmoi.models.tfidf.ranking import Ranker as TextbookRanker
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.edits import Edit, apply_edits
from malmoi.queries.search.filters import Documents, Where
from malmoi.queries.search.names import OtherScript
from malmoi.queries.search.nearness import Nearness
from malmoi.queries.search.ranking import ALL, EXACT, LONGEST_SHORT_QUERY, Ranker
from malmoi.queries.search.respelling import PRODUCT_CODE, Reading, Respeller, weighed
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
        self._respeller = None
        self._matcher = matcher
        if rewriter:
            other_script = OtherScript(rewriter.collection, index)
            twins = twins_of(queries.lexicon, vectors) if vectors else {}
            stand_ins = StandIns(rewriter, other_script, twins)
            self._matcher = Matcher(index, queries.is_prose, stand_ins)
            self._respeller = Respeller(
                rewriter.collection,
                index,
                queries.finder,
                other_script.in_hangul,
                stand_ins.is_allowed,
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
        searched, typed, readings = self._read(path)
        respelt = [
            reading.letters for reading in readings if reading.is_phrase and reading is not typed
        ]
        docs, scores = self._ranker.best(readings[0].path, typed.letters, respelt, max(k, 0), mask)
        return self._frame(searched, docs, scores, scores >= ALL, columns)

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
        holding = self._matcher.documents(self._queries.path(query, read)).docs
        depth = self._index.documents if len(holding) or mask is not None else k
        docs, scores = self._bm25.best(read.terms, depth, "bm25", read.alternatives)
        scores = scores / (1 + scores) + EXACT * np.isin(docs, holding)
        rows = np.argsort(-scores, kind="stable")
        rows = (rows if mask is None else rows[mask[docs[rows]]])[: max(k, 0)]
        return self._frame(query, docs[rows], scores[rows], scores[rows] >= ALL, columns)

    def _read(self, path: Path) -> tuple[str, Reading, list[Reading]]:
        """The query to report, the reading of it as typed, and all its readings with the likeliest first."""
        query = path.given
        rewriter = self._rewriter
        has_rule = bool(rewriter and rewriter.has_rule_for(query))
        if rewriter and has_rule:
            query = rewriter.rewritten(query)
            path = self._queries.path(query)
        if rewriter and rewriter.protects(query):
            return self._as_it_stands(query)

        typed = self._weighed(path)
        readings = [typed]
        if self._respeller and 0 < len(path.steps) <= LONGEST_SHORT_QUERY:
            readings = self._respeller.readings(path, typed)
        best = readings[0]
        if rewriter is None or typed.is_phrase or has_rule:
            return query, typed, readings
        if self._needs_rewriting(best.path):
            rewritten = rewriter.rewritten(query)
            letters = self._matcher.letters(self._queries.path(rewritten))
            if letters and letters == best.letters:
                return rewritten, typed, readings
            # Between nouns, the documents that hold a reading are the better evidence.
            if rewritten != query and (self._queries.is_prose or not best.is_phrase):
                return self._as_it_stands(rewritten)
        confidence = 1 / sum(math.exp(best.cost - reading.cost) for reading in readings)
        if best.is_phrase and confidence > rewriter.threshold and not self._matcher.hits(path):
            slips = [step for step in best.path.steps if step.kind == "spelling"]
            query = apply_edits(path, [Edit(step.start, step.end, step.term) for step in slips])
        return query, typed, readings

    def _as_it_stands(self, query: str) -> tuple[str, Reading, list[Reading]]:
        reading = self._weighed(self._queries.path(query))
        return query, reading, [reading]

    def _weighed(self, path: Path) -> Reading:
        return weighed(path, self._matcher.letters(path), 0.0, self._index, self._queries.finder)

    def _needs_rewriting(self, path: Path) -> bool:
        """The rewriter also knows keyboards, initials and inflections. A noun in a title needs none of that."""
        is_prose = self._queries.is_prose
        if PRODUCT_CODE.search(path.normalized.text) and not is_prose:
            return False
        for step in path.steps:
            if step.kind == "unknown" and (is_prose or not is_korean(step.term)):
                return True
        return is_prose and not self._matcher.hits(path)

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
