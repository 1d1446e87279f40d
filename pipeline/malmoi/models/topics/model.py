"""Answers from the stored counts per label."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.language import Texts, as_list
from malmoi.corpus.subsets import Where
from malmoi.errors import InputError, hint
from malmoi.korean.stopwords import EMPTY_WORDS
from malmoi.models.counts import GroupCounts
from malmoi.models.evidence import distinctiveness
from malmoi.models.model import Built
from malmoi.models.topics.stage import TopicsSettings
from malmoi.support.arrays import Array, positions_in, top


class Topics:
    def __init__(self, build: Built) -> None:
        self._build = build
        self._queries = queries = build.queries
        tables = build.tables
        settings: TopicsSettings = build.settings("topics")
        self._by = settings.by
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

    def words(self, label: str, k: int = 20, *, where: Where | None = None) -> pd.DataFrame:
        """A label's own terms: term, count, documents, lift (how many times as common as elsewhere), score."""
        labels, counts = self._counts_in(where) if where else self._all_counts
        if str(label) not in labels:
            subset = " in that subset" if where else ""
            raise InputError(
                f'No document{subset} has the label "{label}". {hint(str(label), labels[:50])}'
            )
        return self._words(counts, labels.index(str(label)), k)

    def words_by_label(self, k: int = 20, *, where: Where | None = None) -> pd.DataFrame:
        """The same for every label, in a first column `label`."""
        labels, counts = self._counts_in(where) if where else self._all_counts
        if not labels:
            raise InputError("No document in that subset has a label.")
        words = {label: self._words(counts, row, k) for row, label in enumerate(labels)}
        return pd.concat(words, names=["label"]).reset_index("label").reset_index(drop=True)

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

    def _words(self, counts: GroupCounts, row: int, k: int) -> pd.DataFrame:
        holding = counts.documents[[row]].toarray().ravel()
        elsewhere = counts.documents.sum(axis=0) - holding
        if not elsewhere.any():  # the subset has no other label to compare with
            elsewhere = np.maximum(self._all_counts[1].documents.sum(axis=0) - holding, 0)
        lift, score = distinctiveness(holding, elsewhere)
        held = np.flatnonzero((holding > 0) & (score >= 0) & ~self._is_empty)
        best = held[top(score[held], k)]
        columns = {
            "term": [self._queries.lexicon.terms[term] for term in best],
            "count": counts.occurrences[[row]].toarray().ravel()[best],
            "documents": holding[best],
            "lift": lift[best],
            "score": score[best],
        }
        return pd.DataFrame(columns)

    @cached_property
    def _is_empty(self) -> Array:
        return np.array([term in EMPTY_WORDS for term in self._queries.lexicon.terms], bool)

    @cached_property
    def _all_counts(self) -> tuple[list[str], GroupCounts]:
        return self._counts_in(None)

    def _counts_in(self, where: Where | None) -> tuple[list[str], GroupCounts]:
        """The labels in a subset, and a row for each. A last row is for its documents without one."""
        subsets = self._build.subsets
        groups = subsets.groups(self._by, where)
        is_unlabelled = subsets.subset(where) & (groups.of_document < 0)
        group_of = np.where(is_unlabelled, len(groups.values), groups.of_document)
        return groups.names, self._build.counts.by_group(group_of, len(groups.values) + 1)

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
