"""Answers from the stored counts per label."""

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.language import Texts, as_list
from malmoi.errors import InputError, hint
from malmoi.models.model import Queries
from malmoi.models.topics.stage import TopicsSettings
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, positions_in, top

# How many terms' worth of the whole collection each side of a comparison starts with.
_PRIOR_COUNT = 100


class Topics:
    def __init__(self, tables: Tables, settings: TopicsSettings, queries: Queries) -> None:
        self._queries = queries
        self._smoothing = settings.smoothing

        labels = tables["topic_labels"].read()
        self.labels: list[str] = labels["label"].to_pylist()
        self._documents = labels["documents"].to_numpy()
        self._sizes = labels["terms"].to_numpy()

        table = tables["topics"].read()
        cells = (table["term"].to_numpy(), positions_in(table["label"], labels["label"]))
        shape = (len(queries.lexicon.terms), len(labels))
        self._counts = sparse.csr_array((table["count"].to_numpy(), cells), shape)
        self._background = queries.lexicon.counts / queries.lexicon.counts.sum()

    def words(self, label: str, k: int = 20) -> pd.DataFrame:
        """A label's own terms: term, count, lift (how many times as common as elsewhere), score."""
        if str(label) not in self.labels:
            raise InputError(
                f'No document has the label "{label}". {hint(str(label), self.labels[:50])}'
            )
        lexicon = self._queries.lexicon
        column = self.labels.index(str(label))
        count = self._counts[:, [column]].toarray().ravel()
        elsewhere = lexicon.counts - count
        prior = _PRIOR_COUNT * self._background + 0.5
        share_here = (count + prior) / (count.sum() + prior.sum())
        share_elsewhere = (elsewhere + prior) / (elsewhere.sum() + prior.sum())
        lift = share_here / share_elsewhere
        # Evidence grows with the count, but slowly: a word that is common everywhere
        # does not win by numbers.
        score = np.log(lift) * np.cbrt(count)
        best = [term for term in top(score, k).tolist() if count[term]]
        terms = [lexicon.terms[term] for term in best]
        return pd.DataFrame(
            {"term": terms, "count": count[best], "lift": lift[best], "score": score[best]}
        )

    def score(self, texts: Texts) -> pd.DataFrame:
        """A row per text and label: text, label, log_prob (base 10) of its known terms,
        and the label's probability."""
        texts = as_list(texts)
        row, term = self._known_terms(texts)
        distinct, column = np.unique(term, return_inverse=True)
        shape = (len(texts), len(distinct))
        occurrences = sparse.csr_array((np.ones(len(row)), (row, column)), shape)

        own = self._counts[distinct].toarray() / np.maximum(self._sizes, 1)
        background = self._background[distinct, None]
        smoothed = (1 - self._smoothing) * own + self._smoothing * background
        with np.errstate(divide="ignore", invalid="ignore"):
            log_prob = occurrences @ np.log10(smoothed)
            odds = self._documents * 10 ** (log_prob - log_prob.max(axis=1, keepdims=True))
        probability = odds / odds.sum(axis=1, keepdims=True)
        return pd.DataFrame(
            {
                "text": np.array(texts, dtype=object).repeat(len(self.labels)),
                "label": self.labels * len(texts),
                "log_prob": log_prob.ravel(),
                "probability": probability.ravel(),
            }
        )

    def _known_terms(self, texts: list[str]) -> tuple[Array, Array]:
        """For each occurrence of a term of the vocabulary: its text's number, and its id."""
        ids = self._queries.lexicon.ids
        rows = []
        term_ids = []
        for row, terms in enumerate(self._queries.language.analyze(texts).terms):
            for term in terms:
                if term.text in ids:
                    rows.append(row)
                    term_ids.append(ids[term.text])
        return np.array(rows, np.int64), np.array(term_ids, np.int64)
