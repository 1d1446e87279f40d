"""`build.themes` and `build.themes_of`."""

from functools import cached_property, lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from malmoi.corpus.subsets import Where
from malmoi.errors import InputError
from malmoi.korean.negation import NEGATIONS
from malmoi.korean.stopwords import EMPTY_WORDS
from malmoi.korean.tags import is_noun_or_latin
from malmoi.models.evidence import distinctiveness
from malmoi.models.model import Built
from malmoi.models.themes.clusters import consensus, log_probabilities
from malmoi.models.vectors import vectors_of
from malmoi.models.vectors.finishing import one_thread, unit
from malmoi.support.arrays import Array, top

MOST_THEMES = 100
_WORDS = 8
# Themes are found in a sample, and the other documents then join the nearest.
_SAMPLE_DOCUMENTS = 20_000
_SAMPLE_CELLS = 500_000


class _Found(NamedTuple):
    of_document: Array  # from 0, largest theme first; -1 where it is in none
    examples: Array  # a document for each theme


class Themes:
    def __init__(self, build: Built) -> None:
        self._build = build
        self._found = lru_cache(maxsize=4)(self._find)

    def summary(self, k: int, where: Where | None, seed: int) -> pd.DataFrame:
        theme_of, examples = self._of_subset(k, where, seed)
        themes = len(examples)
        holding = self._build.counts.by_group(theme_of, themes).documents[:, self._terms].toarray()
        everywhere = holding.sum(axis=0)
        columns = {
            "theme": np.arange(themes),
            "documents": np.bincount(theme_of[theme_of >= 0]),
            "words": [self._words(row, everywhere - row) for row in holding],
            "example": self._build.subsets.column("text").take(examples).to_pandas(),
        }
        return pd.DataFrame(columns)

    def of_documents(self, k: int, where: Where | None, seed: int) -> pd.DataFrame:
        is_chosen = self._build.subsets.subset(where)
        ids = self._build.subsets.column("id").filter(is_chosen).to_pandas()
        theme_of = self._of_subset(k, where, seed).of_document
        return pd.DataFrame({"id": ids, "theme": theme_of[is_chosen]})

    def _of_subset(self, k: int, where: Where | None, seed: int) -> _Found:
        if not isinstance(k, Integral) or not 1 <= k <= MOST_THEMES:
            raise InputError(f"k must be a whole number from 1 to {MOST_THEMES}, not {k!r:.80}.")
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {seed!r:.80}.")
        return self._found(int(k), self._build.subsets.subset(where).tobytes(), seed)

    def _find(self, k: int, subset: bytes, seed: int) -> _Found:
        is_chosen = np.frombuffer(subset, bool)
        docs, holds = self._sample(is_chosen)
        if len(docs) < k:
            raise InputError(
                f"Too few documents for k={k}: {len(docs)} have nouns or adjectives "
                "and do not merely repeat another."
            )
        used = np.unique(holds.indices)
        holds = holds[:, used]
        terms = self._terms[used]
        points = self._points(holds, terms)
        with one_thread():
            clusters = consensus(points, holds, k, seed)
        theme_of = self._assigned(is_chosen, terms, log_probabilities(holds, clusters[:, None], k))

        sizes = np.bincount(theme_of[docs][theme_of[docs] >= 0], minlength=k)
        sizes = np.where(sizes > 0, np.bincount(theme_of[theme_of >= 0], minlength=k), 0)
        by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        number = np.full(k + 1, -1)  # the last stands for -1
        number[by_size] = np.arange(len(by_size))
        theme_of = number[theme_of]
        lengths = np.diff(holds.indptr)
        members = (np.flatnonzero(theme_of[docs] == theme) for theme in range(len(by_size)))
        examples = [docs[rows[_typical(points[rows], lengths[rows])]] for rows in members]
        return _Found(theme_of, np.array(examples))

    def _sample(self, is_chosen: Array) -> tuple[Array, sparse.csr_array]:
        """The first documents, whose order is a shuffle, and which of `_terms` each holds."""
        docs = [np.zeros(0, np.int64)]
        parts = [sparse.csr_array((0, len(self._terms)), dtype=np.float32)]
        for block in self._build.counts.counted_once(is_chosen):
            holds = block.counts[:, self._terms].sign().astype(np.float32)
            rows = np.flatnonzero(is_chosen[block.docs] & (np.diff(holds.indptr) > 0))
            docs.append(block.docs.start + rows)
            parts.append(holds[rows])
            if sum(map(len, docs)) >= _SAMPLE_DOCUMENTS:
                break
        holds = sparse.vstack(parts, format="csr")
        size = min(_SAMPLE_DOCUMENTS, int(np.searchsorted(holds.indptr, _SAMPLE_CELLS)))
        return np.concatenate(docs)[:size], holds[:size]

    def _points(self, holds: sparse.csr_array, terms: Array) -> Array:
        """The mean of each document's word vectors, by inverse document frequency, less what all share."""
        model = "fasttext" if self._build.has("fasttext") else "word2vec"
        matrix = vectors_of(self._build, model).matrix
        idf = np.log((holds.shape[0] + 1) / holds.sum(axis=0)).astype(np.float32)
        has_vector = terms < len(matrix)
        vectors = unit(matrix[terms[has_vector]]) * idf[has_vector, None]
        points = unit(holds[:, has_vector] @ vectors)
        return unit(points - points.mean(axis=0))

    def _assigned(self, is_chosen: Array, terms: Array, logs: Array) -> Array:
        """The cluster under which each document's terms are likeliest."""
        theme_of = np.full(len(is_chosen), -1)
        counts = self._build.counts
        # A repeated sentence decides only where a document has nothing else.
        for blocks in (counts.blocks(), counts.counted_once(is_chosen)):
            for docs, block in blocks:
                holds = block[:, terms].sign().astype(np.float32)
                has_theme = is_chosen[docs] & (np.diff(holds.indptr) > 0)
                theme_of[docs][has_theme] = (holds @ logs).argmax(axis=1)[has_theme]
        return theme_of

    def _words(self, here: Array, elsewhere: Array) -> str:
        score = distinctiveness(here, elsewhere)[1] if elsewhere.any() else here
        best = [term for term in top(score, _WORDS) if score[term] > 0]
        return ", ".join(self._build.queries.lexicon.terms[term] for term in self._terms[best])

    @cached_property
    def _terms(self) -> Array:
        """The terms that can make a theme. Verbs tell how a text is put, more than what it is about."""
        lexicon = self._build.queries.lexicon
        tagged = enumerate(zip(lexicon.terms, lexicon.pos, strict=True))
        return np.array([id for id, (term, pos) in tagged if _is_topical(term, pos)], np.int32)


def _is_topical(term: str, pos: str) -> bool:
    is_size_or_code = pos == "SN" and term.isascii()
    is_content = is_noun_or_latin(pos) or pos == "VA" or is_size_or_code
    return is_content and term not in EMPTY_WORDS and term not in NEGATIONS


def _typical(points: Array, lengths: Array) -> int:
    """The nearest to their mean. The longest would always be, so only the shorter half may."""
    cosines = np.vecdot(points, points.mean(axis=0))
    return int(np.where(lengths <= np.median(lengths), cosines, -np.inf).argmax())
