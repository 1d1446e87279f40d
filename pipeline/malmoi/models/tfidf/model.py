"""Answers from the stored weights, and searches."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from malmoi.corpus.groups import groups_of
from malmoi.corpus.index import Index
from malmoi.corpus.language import Texts, as_list
from malmoi.errors import InputError, hint
from malmoi.models.model import Queries
from malmoi.models.tfidf.settings import TfidfSettings
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, top

if TYPE_CHECKING:
    from malmoi.models.tfidf.ranking import Ranker

_METHODS = ("bm25", "cosine", "likelihood")


class Tfidf:
    def __init__(
        self, tables: Tables, settings: TfidfSettings, queries: Queries, index: Callable[[], Index]
    ) -> None:
        self._tables, self._settings, self._queries, self._index = tables, settings, queries, index

    @cached_property
    def terms(self) -> list[str]:
        """The matrix's columns."""
        return list(self._tables["tfidf_terms"].read("term")["term"].to_pylist())

    def matrix(self) -> sparse.csr_matrix:
        """The weights: a row for each row of `documents`, a column for each of `terms`."""
        return self._weights.copy()

    def transform(self, texts: Texts) -> sparse.csr_matrix:
        """The same for new texts."""
        analysis = self._queries.language.analyze(as_list(texts))
        sentence = analysis.morphemes.sentence
        return self._rows_for(
            [
                [[t.text for t in terms] for _, terms in groupby(found, lambda t: sentence[t.row])]
                for found in analysis.terms
            ]
        )

    def to_gensim(self) -> tuple[Any, Any]:
        """A bag-of-words corpus and its dictionary: `LdaModel(corpus, id2word=dictionary)`."""
        from gensim.corpora import Dictionary
        from gensim.matutils import Sparse2Corpus

        counts, dictionary = self._read_matrix("count"), Dictionary()
        dictionary.token2id = dict(self._columns)
        dictionary.dfs = dict(enumerate(counts.getnnz(axis=0).tolist()))
        dictionary.cfs = dict(enumerate(counts.sum(axis=0).A1.tolist()))
        dictionary.num_docs, dictionary.num_nnz, dictionary.num_pos = (
            counts.shape[0],
            counts.nnz,
            int(counts.sum()),
        )
        return Sparse2Corpus(counts, documents_columns=False), dictionary

    def keywords(
        self,
        *,
        doc: str | None = None,
        label: str | None = None,
        by: str | None = None,
        k: int = 10,
    ) -> pd.DataFrame:
        """The heaviest terms of one document (by id), of a label, of each group by a column or period, or of all."""
        if doc is not None:
            if label is not None or by is not None:
                raise InputError(
                    "Ask for the keywords of a document, or of groups, but not of both."
                )
            return self._heaviest(self._weights[self._position(doc)], k)
        overall = self._weights.mean(axis=0).A1
        if label is None and by is None:
            return self._heaviest(sparse.csr_matrix(overall), k)
        names, group_of = groups_of(self._tables["documents"], by or "label")
        if not names:
            raise InputError(
                f"No document has a {by or 'label'}. Build with --{'date' if by else 'label'} COL."
            )
        if label is not None and str(label) not in names:
            raise InputError(
                f'No document has the {by or "label"} "{label}". {hint(str(label), names[:50])}'
            )
        docs = np.flatnonzero(group_of >= 0)
        shares = 1 / np.bincount(group_of[docs])[group_of[docs]]
        means = (
            sparse.csr_matrix((shares, (group_of[docs], docs)), (len(names), len(group_of)))
            @ self._weights
        )
        means.data -= overall[means.indices]  # what every group has does not describe one
        if label is not None:
            return self._heaviest(means[names.index(str(label))], k)
        return self._heaviest(means, k, {str(by): names})

    def similar(self, doc: str, k: int = 10) -> pd.DataFrame:
        """The documents nearest by cosine to the one with this id: id, score, text."""
        own = self._position(doc)
        docs, scores = self._nearest(self._weights[own], k + 1)
        return self._found(docs[docs != own][:k], scores[docs != own][:k])

    def search(self, query: str, k: int = 10, *, method: str = "bm25") -> pd.DataFrame:
        """The best documents by BM25, cosine or query likelihood: id, score, text."""
        frame = self._found(*self.rank(query, k, method=method))
        frame.attrs["query"] = query
        return frame

    def rank(self, query: str, k: int = 10, *, method: str = "bm25") -> tuple[Array, Array]:
        """The same as arrays: `doc` and score."""
        if method not in _METHODS:
            raise InputError(f'"{method}" is not a search method. {hint(method, _METHODS)}')
        read = self._queries.read(query)
        if method == "cosine":
            return self._nearest(self._rows_for([[read.terms]]), k)
        return self.ranker.best(read.terms, k, method, read.alternatives)

    @cached_property
    def ranker(self) -> "Ranker":
        """Searches for terms that are already analysed."""
        from malmoi.models.tfidf.ranking import Ranker

        return Ranker(self._index())

    def _rows_for(self, texts: list[list[list[str]]]) -> sparse.csr_matrix:
        """Each text is a list of sentences."""
        sizes = range(1, self._settings.ngram + 1)
        cells = Counter(
            (row, column)
            for row, sentences in enumerate(texts)
            for terms in sentences
            for n in sizes
            for i in range(len(terms) - n + 1)
            if (column := self._columns.get(" ".join(terms[i : i + n]))) is not None
        )
        rows, columns = np.array(list(cells), np.int64).reshape(-1, 2).T
        weights = self._settings.weights(rows, np.array(list(cells.values())), self._idf[columns])
        return sparse.csr_matrix((weights, (rows, columns)), (len(texts), len(self.terms)))

    def _nearest(self, vector: sparse.csr_matrix, k: int) -> tuple[Array, Array]:
        cosines = (vector / (np.linalg.norm(vector.data) or 1)) @ self._unit_by_term
        cosines.sort_indices()
        best = top(cosines.data, k)
        return cosines.indices[best], cosines.data[best]

    def _heaviest(
        self, rows: sparse.csr_matrix, k: int, names: dict[str, list[str]] | None = None
    ) -> pd.DataFrame:
        rows.sort_indices()
        bounds = rows.indptr
        best = [
            bounds[i] + top(rows.data[bounds[i] : bounds[i + 1]], k) for i in range(rows.shape[0])
        ]
        groups = {
            name: np.repeat(values, list(map(len, best))) for name, values in (names or {}).items()
        }
        cells = np.concatenate(best)
        return pd.DataFrame(
            {
                **groups,
                "term": [self.terms[i] for i in rows.indices[cells]],
                "weight": rows.data[cells],
            }
        )

    def _found(self, docs: Array, scores: Array) -> pd.DataFrame:
        ids, texts = (pd.array(column.take(docs), dtype="str") for column in self._documents)
        return pd.DataFrame({"id": ids, "score": scores, "text": texts}, copy=False)

    def _position(self, doc: str) -> int:
        if (position := pc.index(self._documents[0], str(doc)).as_py()) < 0:
            raise InputError(f'No document has the id "{doc}".')
        return int(position)

    def _read_matrix(self, values: str) -> sparse.csr_matrix:
        doc, term, value = (
            c.to_numpy() for c in self._tables["tfidf"].read("doc", "term", values).columns
        )
        return sparse.csr_matrix(
            (value, (doc, term)), (self._tables["documents"].rows, self._tables["tfidf_terms"].rows)
        )

    @cached_property
    def _documents(self) -> list[pa.Array]:
        return [
            column.combine_chunks()
            for column in self._tables["documents"].read("id", "text").columns
        ]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    @cached_property
    def _idf(self) -> Array:
        return np.asarray(self._tables["tfidf_terms"].read("idf")["idf"])

    @cached_property
    def _weights(self) -> sparse.csr_matrix:
        return self._read_matrix("weight")

    @cached_property
    def _unit_by_term(self) -> sparse.csr_matrix:
        lengths = np.sqrt(self._weights.power(2).sum(axis=1).A1)
        return (sparse.diags(1 / np.where(lengths > 0, lengths, 1)) @ self._weights).T.tocsr()
