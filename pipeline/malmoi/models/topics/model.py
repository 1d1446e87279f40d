"""Answers from the stored counts per label."""

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.language import Texts, as_list
from malmoi.errors import InputError, hint
from malmoi.models.model import Queries
from malmoi.models.topics.stage import TopicsSettings
from malmoi.store.tables import Tables
from malmoi.support.arrays import positions_in, top

_PRIOR_COUNT = (
    100  # terms' worth of the whole collection that each side of a comparison starts with
)


class Topics:
    def __init__(self, tables: Tables, settings: TopicsSettings, queries: Queries) -> None:
        self._queries, self._smoothing = queries, settings.smoothing
        labels, table = tables["topic_labels"].read(), tables["topics"].read()
        self.labels: list[str] = labels["label"].to_pylist()
        self._documents, self._sizes = labels["documents"].to_numpy(), labels["terms"].to_numpy()
        cells = (table["term"].to_numpy(), positions_in(table["label"], labels["label"]))
        self._counts = sparse.csr_array(
            (table["count"].to_numpy(), cells), (len(queries.lexicon.terms), len(labels))
        )
        self._background = queries.lexicon.counts / queries.lexicon.counts.sum()

    def words(self, label: str, k: int = 20) -> pd.DataFrame:
        """A label's own terms: term, count, lift (how many times as common as elsewhere), score."""
        if str(label) not in self.labels:
            raise InputError(
                f'No document has the label "{label}". {hint(str(label), self.labels[:50])}'
            )
        column, lexicon = self.labels.index(str(label)), self._queries.lexicon
        count = self._counts[:, [column]].toarray().ravel()
        prior, elsewhere = _PRIOR_COUNT * self._background + 0.5, lexicon.counts - count
        lift = (
            (count + prior)
            / (count.sum() + prior.sum())
            / ((elsewhere + prior) / (elsewhere.sum() + prior.sum()))
        )
        # Evidence grows with the count, but slowly: a word that is common everywhere does not win by numbers.
        score = np.log(lift) * np.cbrt(count)
        best = [term for term in top(score, k).tolist() if count[term]]
        columns = {"count": count[best], "lift": lift[best], "score": score[best]}
        return pd.DataFrame({"term": [lexicon.terms[term] for term in best], **columns})

    def score(self, texts: Texts) -> pd.DataFrame:
        """A row per text and label: text, label, log_prob (base 10) of its known terms, and the label's probability."""
        texts, ids = as_list(texts), self._queries.lexicon.ids
        analysed = self._queries.language.analyze(texts).terms
        pairs = [
            (row, ids[term.text])
            for row, terms in enumerate(analysed)
            for term in terms
            if term.text in ids
        ]
        row, term = np.array(pairs, np.int64).reshape(-1, 2).T
        distinct, column = np.unique(term, return_inverse=True)
        own = self._counts[distinct].toarray() / np.maximum(self._sizes, 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log10(
                (1 - self._smoothing) * own + self._smoothing * self._background[distinct, None]
            )
            log_prob = (
                sparse.csr_array((np.ones(len(row)), (row, column)), (len(texts), len(distinct)))
                @ logs
            )
            odds = self._documents * 10 ** (log_prob - log_prob.max(axis=1, keepdims=True))
        return pd.DataFrame(
            {
                "text": np.array(texts, dtype=object).repeat(len(self.labels)),
                "label": self.labels * len(texts),
                "log_prob": log_prob.ravel(),
                "probability": (odds / odds.sum(axis=1, keepdims=True)).ravel(),
            }
        )
