"""Judges whether a Latin and a Hangul word are one word, by spelling each from the other.

The weights are fitted by benchmarks/fit_scripts.py, mainly on the pairs that muik/transliteration
(Apache-2.0) gathered from the National Institute of Korean Language, Wiktionary and others.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce
from math import log
from pathlib import Path

import numpy as np

from malmoi.korean.scripts.speller import LAYERS, Lattice, Speller
from malmoi.korean.scripts.symbols import by_names, joined, letters_of, readings, sounds_of
from malmoi.korean.scripts.walks import log_likelihoods
from malmoi.support.arrays import Array

# The columns of the evidence for a candidate.
FEATURES = ("to_hangul", "to_latin", "log_count", "letters", "sounds", "constant")

_BY_NAMES = -3.0  # the least log probability that a whole word is read letter by letter
_FAINTEST = -22.0  # a log probability that is not worth spelling back
_LEAST_COUNT = 0.01
_USUAL_SIZE = 1_600_000  # words in the collection that the weights were calibrated on
_GREATEST_SCALE = 100


@dataclass(frozen=True)
class Evidence:
    words: list[str]
    features: Array  # a row for each word

    def probabilities(self, weights: Array) -> list[tuple[str, float]]:
        """Best first. The words compete with each other and with "none of them", which scores 0."""
        if not self.words:
            return []
        odds = np.exp(self.features @ weights)
        shares = odds / (1 + odds.sum())
        return sorted(zip(self.words, shares.tolist(), strict=True), key=lambda pair: -pair[1])


@dataclass(frozen=True)
class Model:
    to_hangul: Speller
    to_latin: Speller
    hangul_choice: Array  # the weights of `FEATURES`
    latin_choice: Array

    def hangul_lattices(self, latin: str) -> list[Lattice]:
        return [self.to_hangul.lattice(letters_of(reading)) for reading in readings(latin)]

    def for_hangul(
        self,
        latin: str,
        lattices: list[Lattice],
        counts: Mapping[str, float],
        floor: float = _FAINTEST,
    ) -> Evidence:
        """The evidence for each Hangul word in `counts` whose log probability is above `floor`."""
        sounds = [sounds_of(word) for word in counts]
        symbols = joined(sounds)
        forth = reduce(np.maximum, (log_likelihoods(*lattice, symbols) for lattice in lattices))
        letters = joined([letters_of(reading) for reading in readings(latin)])
        named = sounds_of(by_names(latin))
        rows = {}
        for word, heard, to_hangul in zip(counts, sounds, forth.tolist(), strict=True):
            if to_hangul > floor or heard == named:
                to_latin = log_likelihoods(*self.to_latin.lattice(heard), letters).max()
                rows[word] = _features(latin, heard, named, to_hangul, to_latin, counts[word])
        return _evidence(rows)

    def for_latin(self, sounds: bytes, lattice: Lattice, counts: Mapping[str, float]) -> Evidence:
        """The evidence for each Latin word in `counts`."""
        symbols = joined([sounds])
        rows = {}
        for word, count in counts.items():
            letters = joined([letters_of(reading) for reading in readings(word)])
            to_latin = log_likelihoods(*lattice, letters).max()
            if to_latin > _FAINTEST:
                to_hangul = max(
                    log_likelihoods(*way, symbols)[0] for way in self.hangul_lattices(word)
                )
                named = sounds_of(by_names(word))
                rows[word] = _features(word, sounds, named, to_hangul, to_latin, count)
        return _evidence(rows)


def count_scale(size: float) -> float:
    """What to multiply a collection's counts by. In a small one, fewer words match by chance."""
    return min(_USUAL_SIZE / max(size, 1), _GREATEST_SCALE)


@cache
def load_model(path: Path) -> Model:
    with np.load(path) as stored:
        return Model(
            _speller(stored, "to_hangul"),
            _speller(stored, "to_latin"),
            stored["hangul_choice"],
            stored["latin_choice"],
        )


def _speller(stored: Mapping[str, Array], name: str) -> Speller:
    """A layer is stored as bytes, with a scale for each row."""
    weights = {
        layer: stored[f"{name}.{layer}"] * stored[f"{name}.{layer}.scale"] for layer in LAYERS
    }
    return Speller(weights, stored[f"{name}.pieces"].tobytes().split(b"\0"))


def _features(
    latin: str, sounds: bytes, named: bytes, to_hangul: float, to_latin: float, count: float
) -> list[float]:
    if sounds == named:
        to_hangul, to_latin = max(to_hangul, _BY_NAMES), max(to_latin, _BY_NAMES)
    return [to_hangul, to_latin, log(max(count, _LEAST_COUNT)), len(latin), len(sounds), 1]


def _evidence(rows: dict[str, list[float]]) -> Evidence:
    return Evidence(list(rows), np.array(list(rows.values())).reshape(-1, len(FEATURES)))
