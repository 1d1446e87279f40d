"""Candidates of similar meaning. They are only ever suggested: the nearest word is too often the opposite one."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.jamo import is_korean
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.korean.tags import BOUND_NOUN, COMMON_NOUN, NO_TAG, NOMINALS, PREDICATES
from malmoi.models.vectors.finishing import unit
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.queries.rewrite.ranking import WEIGHTS
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, top

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_CONSIDERED = 25_000  # the commonest terms; a rarer word is seldom the one that was meant
_POOL = 40  # words that each kind of evidence puts forward
_KINDS = (*NOMINALS, *PREDICATES, "MAG", NO_TAG)


def _grams(word: str) -> set[str]:
    marked = f"<{word}>"
    return {marked[i : i + n] for n in (1, 2, 3) for i in range(len(marked) - n + 1)} - {"<", ">"}


class Meaning:
    def __init__(
        self,
        lexicon: Lexicon,
        dictionary: KiwiDictionary,
        vectors: "Vectors | None",
        reference: Table,
    ) -> None:
        self._dictionary, self._model, self._reference_table = dictionary, vectors, reference
        ids = [
            i
            for i, term in enumerate(lexicon.terms[:_CONSIDERED])
            if lexicon.pos[i] in _KINDS and is_korean(term[0]) and term.isalpha()
            if len(term) > 1
            or dictionary.of(term).tags
            in ((COMMON_NOUN,), (BOUND_NOUN,))  # other lone syllables are scraps
        ]
        self.words = [lexicon.terms[i] for i in ids]
        self._rows = {word: row for row, word in enumerate(self.words)}
        pos = np.array([lexicon.pos[i] for i in ids], dtype=str)
        self._is_verb, self._is_name = np.isin(pos, PREDICATES), pos == "NNP"
        self._log_counts = np.log(lexicon.counts[ids])
        self._lengths = np.fromiter(map(len, self.words), np.int64)
        self._vectors = np.zeros((len(ids), 1), np.float32)
        if vectors and ids:
            found = [vectors.find(word) for word in self.words]
            nothing = np.zeros_like(vectors.find(lexicon.terms[0]))
            self._vectors = unit(
                np.array([nothing if vector is None else vector for vector in found])
            )

    def ranked(self, word: str) -> tuple[list[str], Array]:
        """Words, and the score of each."""
        words, features = self.features(word)
        return words, sum(
            (WEIGHTS.get(name, 0.0) * values for name, values in features.items()),
            np.zeros(len(words)),
        )

    def nearest_by_reference(self, word: str, least_cosine: float) -> list[str]:
        """The collection's nearest word in the reference model, if it is so near."""
        cosines = self._reference_cosines(word)
        return [self.words[cosines.argmax()]] if cosines.max(initial=0) >= least_cosine else []

    def features(self, word: str) -> tuple[list[str], dict[str, Array]]:
        """The words that some evidence puts forward, and a column for each feature."""
        is_verb = word.endswith("다") and self._dictionary.of(word).tags[-1][0] == "E"
        overlap, holders_vector = self._shared_syllables(
            word.removesuffix("다") if is_verb else word
        )
        own = self._model.find(word) if self._model else None
        own = unit(own) if own is not None else np.zeros_like(holders_vector)
        in_kiwi = np.zeros(len(self.words), np.float32)
        for near, margin in self._dictionary.neighbours(word):
            if near in self._rows:
                in_kiwi[self._rows[near]] = margin + 1e-3
        # What Kiwi's neighbours of the word have in common, in the collection's own vectors.
        neighbours = np.flatnonzero(in_kiwi)
        kiwi_vector = unit(in_kiwi[neighbours] @ self._vectors[neighbours])
        cosine = self._vectors @ unit(holders_vector + own + kiwi_vector)
        in_reference = self._reference_cosines(word)

        best = [neighbours]
        for values in (overlap, cosine, in_reference):
            strong = np.flatnonzero(values > 0.3 * values.max(initial=0))
            best.append(strong[top(values[strong], _POOL)])
        rows = np.unique(np.concatenate(best))
        rows = rows[self._is_verb[rows] == is_verb]
        words = [self.words[row] for row in rows.tolist()]
        length = self._lengths[rows]
        similarity = np.array(self._dictionary.similarities(word, words), float)
        is_rated = np.isfinite(similarity)
        similarity = np.where(
            is_rated, similarity - (similarity[is_rated].mean() if is_rated.any() else 0), 0
        )
        is_near = (in_kiwi[rows] > 0) * 1.0
        return words, {
            "meaning": np.ones(len(rows)),
            "shared_syllables": overlap[rows],
            "holders_cosine": self._vectors[rows] @ holders_vector,
            "subword_cosine": self._vectors[rows] @ own,
            "neighbours_cosine": self._vectors[rows] @ kiwi_vector,
            "similarity_in_kiwi": 10 * similarity,
            "near_in_kiwi": is_near,
            "margin_in_kiwi": 10 * in_kiwi[rows],
            "reference_cosine": in_reference[rows] - in_reference.max(initial=0),
            "has_reference": np.full(len(rows), in_reference.any() * 1.0),
            "commonness": self._log_counts[rows] - 3,
            "is_name": self._is_name[rows] * 1.0,
            "is_longer": (length > len(word)) * 1.0,
            "is_one_syllable": (length == 1) * 1.0,
            "ends_typed": np.array([word.endswith(other) for other in words], float),
            "begins_typed": np.array([word.startswith(other) for other in words], float),
            "holds_typed": np.array([word in other for other in words], float),
            "shares_a_syllable": np.array(
                [not set(word).isdisjoint(other) for other in words], float
            ),
            "is_common_word": np.array(
                [self._dictionary.of(other).is_common_word for other in words], float
            ),
            "same_but_first": np.array([word[1:] == other[1:] for other in words], float),
        }

    def _shared_syllables(self, word: str) -> tuple[Array, Array]:
        """How much each word shares with this one, and the mean vector of the words that hold its pieces."""
        overlap, vector, total = (
            np.zeros(len(self.words), np.float32),
            np.zeros_like(self._vectors[:1].sum(0)),
            0.0,
        )
        holders, sizes = self._gram_index
        for gram in sorted(_grams(word)):
            rows, weight, mean = holders.get(gram) or (None, np.log(1 + len(self.words)), None)
            total += weight if mean is not None else weight / 2
            if mean is not None:
                overlap[rows] += weight
                vector += weight * mean
        return overlap / np.sqrt(sizes * np.float32(total)), unit(vector)

    @cached_property
    def _gram_index(self) -> tuple[dict[str, tuple[Array, float, Array]], Array]:
        """For each piece: the words that hold it, its rarity and their mean vector. And each word's total rarity."""
        from scipy import sparse

        holders = defaultdict(list)
        for row, word in enumerate(self.words):
            for gram in _grams(word.removesuffix("다") if self._is_verb[row] else word):
                holders[gram].append(row)
        grams = sorted(holders)
        sizes = np.array([len(holders[gram]) for gram in grams], np.int64)
        bounds, rows = (
            np.append(0, np.cumsum(sizes)),
            np.array([r for g in grams for r in holders[g]], np.int64),
        )
        matrix = sparse.csr_array(
            (np.ones(len(rows), np.float32), rows, bounds), (len(grams), len(self.words))
        )
        weights = np.log(1 + len(self.words) / sizes).astype(np.float32)
        means = (matrix @ self._vectors) / (sizes[:, None] + 1).astype(np.float32)
        index = {
            gram: (rows[bounds[i] : bounds[i + 1]], float(weights[i]), means[i])
            for i, gram in enumerate(grams)
        }
        return index, matrix.T @ weights

    def _reference_cosines(self, word: str) -> Array:
        rows, vectors, of_words = self._reference
        cosines: Array = (
            of_words @ vectors[rows[word]]
            if word in rows
            else np.zeros(len(self.words), np.float32)
        )
        return cosines

    @cached_property
    def _reference(self) -> tuple[dict[str, int], Array, Array]:
        if not self._reference_table.rows:
            return {}, np.zeros(0), np.zeros(0)
        table = self._reference_table.read()
        rows = {word: row for row, word in enumerate(table["word"].to_pylist())}
        vectors = matrix_of(table)
        at = np.array([rows.get(word, -1) for word in self.words], np.int64)
        return rows, vectors, vectors[at] * (at >= 0)[:, None]
