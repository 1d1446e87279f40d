"""Answers from the stored weights, and searches."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.groups import By
from malmoi.corpus.language import Texts, as_list
from malmoi.corpus.subsets import Where
from malmoi.errors import InputError, hint
from malmoi.models.model import Built
from malmoi.models.shards import Lookup, can_be_held
from malmoi.models.tfidf.keywords import Keywords
from malmoi.models.tfidf.settings import TfidfSettings
from malmoi.models.tfidf.weights import Weights
from malmoi.support.arrays import Array
from malmoi.support.frames import frame_of
from malmoi.support.optional import require_gensim

if TYPE_CHECKING:
    from malmoi.models.tfidf.ranking import Ranker

_METHODS = ("bm25", "cosine", "likelihood")


class Tfidf:
    def __init__(self, build: Built) -> None:
        self._build = build
        self._tables = build.tables
        self._settings: TfidfSettings = build.settings("tfidf")
        self._queries = build.queries

    @cached_property
    def terms(self) -> list[str]:
        """The matrix's columns."""
        return list(self._tables["tfidf_terms"].read("term")["term"].to_pylist())

    def matrix(self) -> sparse.csr_matrix:
        """The weights: a row for each row of `documents`, a column for each of `terms`."""
        return self._weights.whole("weight")

    def transform(self, texts: Texts) -> sparse.csr_matrix:
        """The same for new texts."""
        analysis = self._queries.language.analyze(as_list(texts))
        sentence_of = analysis.morphemes.sentence
        documents = []
        for terms in analysis.terms:
            sentences = []
            for _, sentence in groupby(terms, lambda term: sentence_of[term.row]):
                sentences.append([term.text for term in sentence])
            documents.append(sentences)
        return self._rows_for(documents)

    def to_gensim(self) -> tuple[Any, Any]:
        """A bag-of-words corpus and its dictionary: `LdaModel(corpus, id2word=dictionary)`."""
        require_gensim("to_gensim", "take tfidf.matrix()")
        from gensim.corpora import Dictionary
        from gensim.matutils import Sparse2Corpus

        counts = self._weights.whole("count")
        dictionary = Dictionary()
        dictionary.token2id = dict(self._columns)
        dictionary.dfs = dict(enumerate(counts.getnnz(axis=0).tolist()))
        dictionary.cfs = dict(enumerate(counts.sum(axis=0).A1.tolist()))
        dictionary.num_docs = counts.shape[0]
        dictionary.num_nnz = counts.nnz
        dictionary.num_pos = int(counts.sum())
        return Sparse2Corpus(counts, documents_columns=False), dictionary

    def keywords(
        self,
        doc: str | None = None,
        label: str | None = None,
        by: By | None = None,
        k: int = 10,
        *,
        where: Where | None = None,
    ) -> pd.DataFrame:
        """The heaviest terms of one document (by id), of a label, of each group by
        columns or a period, of a subset, or of all."""
        is_grouped = label is not None or by is not None
        if doc is not None:
            if is_grouped or where:
                raise InputError(
                    "Ask for the keywords of a document, or of groups, but not of both."
                )
            return self._keywords.of_document(self._position(doc), k)
        if not is_grouped:
            return self._keywords.of_subset(where, k)
        name = None if label is None else str(label)
        return self._keywords.of_groups("label" if by is None else by, name, where, k)

    def similar(self, doc: str, k: int = 10) -> pd.DataFrame:
        """The documents nearest by cosine to the one with this id: id, score, text."""
        own = self._position(doc)
        docs, scores = self._weights.nearest(self._weights.row(own), k + 1)
        is_other = docs != own
        return self._found(docs[is_other][:k], scores[is_other][:k])

    def search(self, query: str, k: int = 10, *, method: str = "bm25") -> pd.DataFrame:
        """The best documents by BM25, cosine or query likelihood: id, score, text."""
        docs, scores = self.rank(query, k, method=method)
        frame = self._found(docs, scores)
        frame.attrs["query"] = query
        return frame

    def rank(self, query: str, k: int = 10, *, method: str = "bm25") -> tuple[Array, Array]:
        """The same as arrays: `doc` and score."""
        if method not in _METHODS:
            raise InputError(f'"{method}" is not a search method. {hint(method, _METHODS)}')
        read = self._queries.read(query)
        if method == "cosine":
            return self._weights.nearest(self._rows_for([[read.terms]]), k)
        return self.ranker.best(read.terms, k, method, read.alternatives)

    @cached_property
    def ranker(self) -> "Ranker":
        """Searches for terms that are already analysed."""
        from malmoi.models.tfidf.ranking import Ranker
        from malmoi.models.tfidf.scan import Scan

        # Kiwi's terms are also found inside other words, which takes the index.
        is_tokenised = self._queries.language.analyzer.name != "kiwi"
        scans = is_tokenised and not can_be_held(self._tables["terms"].rows)
        return Ranker(Scan(self._tables) if scans else self._build.slots)

    def _rows_for(self, texts: list[list[list[str]]]) -> sparse.csr_matrix:
        """Each text is a list of sentences."""
        counts = self._counts_for(texts).tocoo()
        weights = self._settings.weights(counts.row, counts.data, self._idf[counts.col])
        return sparse.csr_matrix((weights, (counts.row, counts.col)), counts.shape)

    def _counts_for(self, texts: list[list[list[str]]]) -> sparse.csr_matrix:
        rows, columns = np.array(list(self._cells(texts)), np.int64).reshape(-1, 2).T
        shape = (len(texts), self._tables["tfidf_terms"].rows)
        return sparse.csr_matrix((np.ones(len(rows), np.int64), (rows, columns)), shape)

    def _cells(self, texts: list[list[list[str]]]) -> Iterator[tuple[int, int]]:
        """The row and column of each occurrence of a known feature."""
        for row, sentences in enumerate(texts):
            for terms in sentences:
                for ngram in _ngrams(terms, self._settings.ngram):
                    column = self._columns.get(ngram)
                    if column is not None:
                        yield row, column

    def _found(self, docs: Array, scores: Array) -> pd.DataFrame:
        found = self._documents.take(docs)
        return frame_of({"id": found["id"], "score": scores, "text": found["text"]})

    def _position(self, doc: str) -> int:
        position = self._documents.position("id", str(doc))
        if position is None:
            raise InputError(f'No document has the id "{doc}".')
        return position

    @cached_property
    def _documents(self) -> Lookup:
        return Lookup(self._tables["documents"], ("id", "text"), size=self._tables["terms"].rows)

    @cached_property
    def _keywords(self) -> Keywords:
        return Keywords(self._build, self._weights, self._counts_for)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _idf(self) -> Array:
        return np.asarray(self._tables["tfidf_terms"].read("idf")["idf"])

    @cached_property
    def _weights(self) -> Weights:
        return Weights(self._tables)


def _ngrams(terms: list[str], longest: int) -> Iterator[str]:
    for n in range(1, longest + 1):
        for start in range(len(terms) - n + 1):
            yield " ".join(terms[start : start + n])
