"""Embeds new texts as the stage embeds documents, and finds the nearest documents."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from malmoi.corpus.language import Texts, as_list
from malmoi.korean.normalize import normalize
from malmoi.models.embeddings.negated import negated_in
from malmoi.models.embeddings.own import OwnEncoder
from malmoi.models.embeddings.settings import EmbeddingsSettings
from malmoi.models.model import Built
from malmoi.models.shards import Parts
from malmoi.models.tfidf.ranking import Ranker
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.support.arrays import Array, changes, numbered, ranges, top
from malmoi.support.batches import in_batches
from malmoi.support.matrices import count_matrix

if TYPE_CHECKING:
    from malmoi.models.embeddings.encoder import Encoder

_BATCH = 2000  # texts
# Of the cosine, beside BM25. That grows with the query, so meaning counts most in a short one.
_MEANING_WEIGHT = 2
_LEADING = 20  # documents whose sentences are compared too
_TERMS_READ = 2000  # of each
_VALUES_PER_ROW = 16  # a vector takes the room of so many rows of another table


class Embeddings:
    def __init__(self, build: Built) -> None:
        self._build = build
        is_stored = build.has("embeddings")
        self._settings = build.settings("embeddings") if is_stored else EmbeddingsSettings()

    def embed(self, texts: Texts) -> Array:
        """A row of length 1 for each text. With the build's own vectors, a text without terms gives zeros."""
        texts = as_list(texts)
        if self._settings.encoder:
            return self._encoder.encode([normalize(text).text for text in texts])
        empty = np.zeros((0, self._own.dim), np.float32)
        return np.vstack([empty, *map(self._own_vectors, in_batches(texts, _BATCH))])

    def rank(self, query: str, k: int = 10, *, method: str = "meaning") -> tuple[Array, Array]:
        """The best documents and their scores, by cosine or, for `hybrid`, by that and BM25."""
        vector = self._of_query(query)
        scores = np.concatenate([matrix @ vector for part in self._documents for matrix in part])
        if method == "hybrid":
            read = self._build.queries.read(query)
            docs, bm25 = self._bm25.best(read.terms, len(scores), "bm25", read.alternatives)
            scores *= _MEANING_WEIGHT
            scores[docs] += bm25
            if not self._settings.encoder:
                leading = top(scores, _LEADING)
                scores[leading] += _MEANING_WEIGHT * self._best_sentences(leading, vector)
        best = top(scores, k)
        best = best[scores[best] > 0]
        return best, scores[best].astype(np.float64)

    def _of_query(self, query: str) -> Array:
        if not self._settings.encoder:
            return self.embed(query).ravel()
        normalized = [normalize(text).text for text in as_list(query)]
        return self._encoder.encode_queries(normalized).ravel()

    def _best_sentences(self, docs: Array, vector: Array) -> Array:
        """The cosine of each document's nearest sentence, which a long text's own vector drowns."""
        index = self._build.index
        lengths = np.minimum(index.lengths[docs], _TERMS_READ).astype(np.int64)
        rows = ranges(np.searchsorted(index.stream.doc, docs.astype(np.int32)), lengths)
        owner = np.arange(len(docs)).repeat(lengths)
        begins = changes(owner, index.stream.sentence[rows])
        ids, column = np.unique(index.stream.term[rows], return_inverse=True)
        counts = count_matrix(np.cumsum(begins) - 1, column, (int(begins.sum()), len(ids)))
        terms = [self._build.queries.lexicon.terms[term] for term in ids]
        best = np.zeros(len(docs), np.float32)
        np.maximum.at(best, owner[begins], self._own.encode(counts, terms, ids, ()) @ vector)
        return best

    def _own_vectors(self, texts: Sequence[str]) -> Array:
        analysis = self._build.language.analyze(texts)
        column_of: dict[str, int] = {}
        columns = numbered((term.text for terms in analysis.terms for term in terms), column_of)
        rows = np.arange(len(texts)).repeat([len(terms) for terms in analysis.terms])
        counts = count_matrix(rows, columns, (len(texts), len(column_of)))

        morphemes = analysis.morphemes
        table = {
            "doc": np.arange(len(texts)).repeat(np.diff(morphemes.bounds)),
            "sentence": morphemes.sentence,
            "form": pa.array(morphemes.form, pa.string()),
            "tag": pa.array(morphemes.tag, pa.string()),
            "space": morphemes.space,
        }
        known = self._build.queries.lexicon.ids
        ids = np.array([known.get(term, -1) for term in column_of], np.int64)
        return self._own.encode(counts, list(column_of), ids, negated_in(pa.table(table)))

    @cached_property
    def _documents(self) -> Parts[list[Array]]:
        table = self._build.tables["embeddings"]
        return Parts(table, ("vector",), _matrices, size=table.rows * _VALUES_PER_ROW)

    @cached_property
    def _own(self) -> OwnEncoder:
        return OwnEncoder(self._build.tables)

    @cached_property
    def _encoder(self) -> "Encoder":
        from malmoi.models.embeddings.encoder import Encoder

        return Encoder(str(self._settings.encoder), str(self._settings.revision))

    @cached_property
    def _bm25(self) -> Ranker:
        return Ranker(self._build.slots)


def _matrices(table: pa.Table) -> list[Array]:
    """One for each chunk, so that none is copied."""
    return [matrix_of(pa.table(batch)) for batch in table.to_batches() if len(batch)]
