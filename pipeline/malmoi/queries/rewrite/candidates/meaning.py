"""Synonyms of a word that the collection lacks, by five kinds of evidence.

They are the thesaurus, shared syllables, the collection's vectors, Kiwi's embeddings and the reference model.
"""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from malmoi.korean.jamo import is_korean
from malmoi.korean.origins import looks_foreign
from malmoi.korean.tags import NO_TAG, NOMINALS, PREDICATES
from malmoi.korean.tails import TAILS
from malmoi.models.vectors.finishing import unit
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate, network, probabilities
from malmoi.queries.rewrite.reference import Reference
from malmoi.queries.rewrite.syllables import SyllableIndex
from malmoi.queries.rewrite.thesaurus import synonyms
from malmoi.queries.rewrite.unknown import Word
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, top

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_CONSIDERED = 25_000  # the commonest terms; a rarer word is seldom the one that was meant
_POOL = 25  # words that each kind of evidence puts forward
_MOST = 8
_KINDS = (*NOMINALS, *PREDICATES, "MAG", NO_TAG)
# The least value at which a feature agrees with the thesaurus.
_AGREES = {
    "near_in_kiwi": 1,
    "shared_syllables": 0.2,
    "cosine": 0.45,
    "reference_cosine": 0.5,
}


class Meaning:
    def __init__(self, collection: Collection, vectors: "Vectors | None", reference: Table) -> None:
        self._collection = collection
        self._dictionary = collection.dictionary
        self._model = vectors
        self._reference_table = reference
        self._ranked = lru_cache(maxsize=1 << 14)(self._rank)

    def candidates(self, path: Path, word: Word) -> list[Candidate]:
        """The confidence of each holds if the word is meant as typed."""
        is_plain = self._may_go(path, word)
        return [
            Candidate(word.start, word.end, other, "meaning", {}, share, None, is_plain and agreed)
            for share, other, agreed in self._ranked(word.lemma)
        ]

    def _may_go(self, path: Path, word: Word) -> bool:
        """Only a whole word that finds nothing. A part may belong to a name, and a verb would lose its ending."""
        text = path.normalized.text
        rest = text[word.end :].partition(" ")[0].rstrip(".,!?")
        is_whole = not text[: word.start][-1:].isalpha() and (not rest or rest in TAILS)
        steps = [step for step in path.steps if word.start <= step.start < word.end]
        is_compound = all(step.kind == "word" and len(step.term) > 1 for step in steps)
        if len(steps) > 1 and is_compound:
            return False
        is_plain = text[word.start : word.end] == word.lemma
        return is_whole and is_plain and not self._collection.occurrences(word.lemma)

    def nearest_by_reference(self, word: str, least_cosine: float) -> list[str]:
        """The collection's nearest word in the reference model, if it is so near."""
        if not self._reference_table.rows:
            return []
        cosines = self._reference.cosines(word)
        return [self._words[cosines.argmax()]] if cosines.max(initial=0) >= least_cosine else []

    def _rank(self, word: str) -> list[tuple[float, str, bool]]:
        if not is_korean(word) or not self._may_have_synonyms(word):
            return []
        words, features = self.features(word)
        shares = probabilities(network("meaning").of_columns(features).tolist())
        # The nearest word by use is too often the opposite one, so the thesaurus must be one of the two.
        agrees = np.any([features[name] >= least for name, least in _AGREES.items()], axis=0)
        agrees &= features["listed"] > 0
        return sorted(zip(shares, words, agrees.tolist(), strict=True), reverse=True)[:_MOST]

    def _may_have_synonyms(self, word: str) -> bool:
        """The syllables of a foreign name carry no meaning."""
        if word in synonyms() or word in self._reference or not looks_foreign(word):
            return True
        return self._dictionary.of(word).is_common_word

    def features(self, word: str) -> tuple[list[str], dict[str, Array]]:
        """The words that some evidence puts forward, and a column for each feature."""
        analysis = self._dictionary.of(word)
        is_verb = word.endswith("다") and analysis.tags[-1][0] == "E"
        overlap, holders_vector = self._syllables.shared(
            word.removesuffix("다") if is_verb else word
        )
        listed = synonyms().get(word, {})
        linked: dict[str, float] = {}  # the synonyms of its synonyms
        for between, strength in listed.items():
            for other, onward in synonyms()[between].items():
                linked[other] = linked.get(other, 0.0) + strength * onward
        in_kiwi = dict(self._dictionary.neighbours(word))
        in_reference = self._reference.cosines(word)

        pool = {self._rows.get(other, -1) for other in (*listed, *linked, *in_kiwi)}
        for values in (overlap, in_reference):
            strong = np.flatnonzero(values > 0.3 * values.max(initial=0))
            pool.update(strong[top(values[strong], _POOL)].tolist())
        rows = np.array(sorted(pool - {-1, self._rows.get(word)}), np.int64)
        rows = rows[self._is_verb[rows] == is_verb]
        words = [self._words[row] for row in rows.tolist()]

        def column(values: dict[str, float]) -> Array:
            return np.array([values.get(other, 0.0) for other in words])

        vectors = self._vectors[rows]
        own = self._model.find(word) if self._model else None
        own = unit(own) if own is not None else np.zeros_like(holders_vector)
        is_near = np.array([other in in_kiwi for other in words], float)
        kiwi_vector = unit((column(in_kiwi) + 1e-3 * is_near) @ vectors)
        similarity = np.array(self._dictionary.similarities(word, words), float)
        is_rated = np.isfinite(similarity)
        usual = similarity[is_rated].mean() if is_rated.any() else 0
        length = np.array(list(map(len, words)))
        same = np.ones(len(rows))
        return words, {
            "meaning": same,
            "has_list": same * bool(listed),
            "has_vectors": same * (self._model is not None),
            "has_entry": same * (analysis.entry is not None),
            "has_reference": same * in_reference.any(),
            "listed": column(listed) > 0,
            "listed_strength": np.log1p(column(listed)),
            "listed_share": column(listed) / (sum(listed.values()) or 1),
            "linked": np.log1p(column(linked)),
            "listed_cosine": vectors @ unit(column(listed) @ vectors),
            "shared_syllables": overlap[rows],
            "holders_cosine": vectors @ holders_vector,
            "subword_cosine": vectors @ own,
            "neighbours_cosine": vectors @ kiwi_vector,
            "cosine": vectors @ unit(holders_vector + own),
            "similarity_in_kiwi": 10 * np.where(is_rated, similarity - usual, 0),
            "near_in_kiwi": is_near,
            "margin_in_kiwi": 10 * column(in_kiwi),
            "reference_cosine": in_reference[rows],
            "reference_shortfall": in_reference[rows] - in_reference.max(initial=0),
            "commonness": self._commonness[rows],
            "is_name": self._is_name[rows],
            "is_longer": length > len(word),
            "is_one_syllable": length == 1,
            "ends_typed": np.array([word.endswith(other) for other in words]),
            "begins_typed": np.array([word.startswith(other) for other in words]),
            "holds_typed": np.array([word in other for other in words]),
            "shares_a_syllable": np.array([not set(word).isdisjoint(other) for other in words]),
            "same_but_first": np.array([word[1:] == other[1:] for other in words]),
            "in_thesaurus": np.array([other in synonyms() for other in words]),
        }

    @cached_property
    def _ids(self) -> list[int]:
        """Of the terms that may be offered. A lone syllable is mostly a scrap."""
        lexicon = self._collection.lexicon
        return [
            row
            for row, term in enumerate(lexicon.terms[:_CONSIDERED])
            if lexicon.pos[row] in _KINDS and is_korean(term)
            if len(term) > 1 or term in synonyms()
        ]

    @cached_property
    def _words(self) -> list[str]:
        return [self._collection.lexicon.terms[row] for row in self._ids]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self._words)}

    @cached_property
    def _is_verb(self) -> Array:
        return np.array(
            [self._collection.lexicon.pos[row] in PREDICATES for row in self._ids], bool
        )

    @cached_property
    def _is_name(self) -> Array:
        return np.array([self._collection.lexicon.pos[row] == "NNP" for row in self._ids], bool)

    @cached_property
    def _commonness(self) -> Array:
        """By its share of the text, so that the size of the collection does not matter."""
        counts = self._collection.lexicon.counts
        commonness: Array = np.log(np.minimum(1e5 * counts[self._ids] / counts.sum(), 50))
        return commonness

    @cached_property
    def _vectors(self) -> Array:
        if not self._model or not self._words:
            return np.zeros((len(self._words), 1), np.float32)
        found = list(map(self._model.find, self._words))
        nothing = np.zeros_like(self._model.matrix[0])
        return unit(np.array([nothing if vector is None else vector for vector in found]))

    @cached_property
    def _syllables(self) -> SyllableIndex:
        pairs = zip(self._words, self._is_verb.tolist(), strict=True)
        stems = [word.removesuffix("다") if is_verb else word for word, is_verb in pairs]
        return SyllableIndex(stems, self._vectors)

    @cached_property
    def _reference(self) -> Reference:
        return Reference(self._reference_table, self._words)
