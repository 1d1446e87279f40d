"""Answers from the stored vectors."""

from collections.abc import Collection
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA

from malmoi.corpus.language import Texts, as_list
from malmoi.errors import InputError
from malmoi.korean.jamo import to_jamo
from malmoi.models.model import Built
from malmoi.models.vectors.finishing import unit
from malmoi.models.vectors.ngram_vectors import NgramVectors, matrix_of
from malmoi.support.arrays import Array, top
from malmoi.support.optional import require_gensim

# A term that makes up this share of the collection counts half in a text's vector.
_COMMON_SHARE = 1e-3


class Vectors:
    """Methods that take a `word` take it as typed; those that take a `term` take it as
    it stands in `vocabulary`."""

    def __init__(self, build: Built, stage: str) -> None:
        table = build.tables[stage]
        queries = build.queries
        self._stage = stage
        self._shelf = build.shelf
        self.terms = queries.lexicon.terms[: table.rows]  # the first rows of `vocabulary`
        self.rows = dict(zip(self.terms, range(len(self.terms)), strict=True))
        (self.matrix,) = build.shelf.arrays(stage, lambda: [matrix_of(table.read("vector"))])
        self.counts = queries.lexicon.counts[: len(self.terms)]
        self._subwords = build.tables["fasttext_subwords"] if stage == "fasttext" else None
        self._queries = queries

    def vector(self, word: str) -> Array:
        term = self.term(word)
        vector = self.find(term) if term in self.rows else self._of_phrase(word)
        if vector is None:
            vector = self.find(term)
        if vector is None:
            raise InputError(
                f'"{word}" has no vector: {self._why_not(term)}.{self._near_spellings(term)}'
            )
        return vector

    def similar(self, word: str, k: int = 10) -> pd.DataFrame:
        """The nearest terms by cosine: term, similarity."""
        return self._nearest(self.vector(word), k, without=[word])

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words."""
        return float(unit(self.vector(first)) @ unit(self.vector(second)))

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> pd.DataFrame:
        """`a` is to `b` as `c` is to what? Gives term, similarity."""
        target = unit(self.vector(b)) - unit(self.vector(a)) + unit(self.vector(c))
        return self._nearest(target, k, without=[a, b, c])

    def embed(self, texts: Texts) -> Array:
        """A row of length 1 for each text, in which common terms count less.

        Zeros, if no term of it has a vector.
        """
        lexicon = self._queries.lexicon
        analysed = self._queries.language.analyze(as_list(texts)).terms
        common = _COMMON_SHARE * lexicon.counts.sum()

        @cache
        def weighted(term: str) -> Array | float:
            vector = self.find(term)
            if vector is None:
                return 0.0
            scaled: Array = unit(vector) * common / (common + lexicon.count(term))
            return scaled

        sums = np.zeros((len(analysed), self.matrix.shape[1]), dtype=np.float32)
        for row, terms in enumerate(analysed):
            for term in terms:
                sums[row] += weighted(term.text)
        return unit(sums)

    def to_gensim(self) -> Any:
        """gensim's `KeyedVectors`. With subwords, they answer for unknown words too."""
        require_gensim("to_gensim", "export the vectors as word2vec or fasttext")
        from malmoi.models.vectors.keyed import keyed_vectors

        return keyed_vectors(self.terms, self.matrix, self.counts, self.ngrams)

    def term(self, word: str) -> str:
        """The term that a typed word stands for: 먹었다 gives 먹다."""
        return self._queries.term(word)

    def find(self, term: str) -> Array | None:
        """A term's own vector or, with subwords, one made from its n-grams."""
        if term in self.rows:
            return np.array(self.matrix[self.rows[term]])
        return self.ngrams.find(term) if self.ngrams else None

    def cosines(self, vector: Array) -> Array:
        """With every term that has a vector. Many vectors give a row each."""
        cosines: Array = unit(vector) @ self.unit_matrix.T
        return cosines

    @cached_property
    def ngrams(self) -> NgramVectors | None:
        return NgramVectors(self._subwords, self._shelf) if self._subwords else None

    @cached_property
    def unit_matrix(self) -> Array:
        return self._shelf.arrays(f"unit {self._stage}", lambda: [unit(self.matrix)])[0]

    def _of_phrase(self, text: str) -> Array | None:
        """A phrase that is also written as one term has that term's vector, and any other its terms' mean."""
        terms = self._terms_of_phrase(text)
        if not terms:
            return None
        mean: Array = unit(self.matrix[[self.rows[term] for term in terms]]).mean(axis=0)
        return mean

    def _terms_of_phrase(self, text: str) -> list[str]:
        """Nothing for a word with a vector, and for an unknown word, whatever Kiwi cuts it into."""
        lexicon = self._queries.lexicon
        whole = "".join(self.term(text).split())
        if text in self.rows or (
            self._subwords and " " not in text.strip() and not lexicon.parts_of(whole)
        ):
            return []
        if whole in self.rows:
            return [whole]
        terms = self._queries.phrase(text).terms if " " in text.strip() else lexicon.split(whole)
        if not terms and whole in lexicon.wholes:  # it stands only inside longer terms
            return [lexicon.terms[term] for term in lexicon.wholes[whole] if term < len(self.terms)]
        return list(terms) if all(term in self.rows for term in terms) else []

    def _nearest(self, vector: Array, k: int, without: Collection[str]) -> pd.DataFrame:
        similarity = self.cosines(vector)
        given = {self.term(word) for word in without}
        for word in without:
            given.update(self._terms_of_phrase(word))
        candidates = top(similarity, k + len(given))
        others = [row for row in candidates if self.terms[row] not in given]
        best = others[: max(k, 0)]
        terms = [self.terms[row] for row in best]
        return pd.DataFrame({"term": terms, "similarity": similarity[best]})

    def _why_not(self, term: str) -> str:
        count = self._queries.lexicon.count(term)
        reason = "it is not in the collection"
        if count:
            reason = f"its count in the collection, {count}, is below min_count"
        if self._subwords:
            reason += ", and none of its subwords was trained"
        return reason

    def _near_spellings(self, term: str) -> str:
        spellings = map(to_jamo, self.terms)
        near = process.extract(
            to_jamo(term), spellings, scorer=OSA.normalized_similarity, limit=3, score_cutoff=0.5
        )
        if not near:
            return ""
        listed = ", ".join(self.terms[row] for _, _, row in near)
        return f" Near spellings: {listed}."
