"""Finds a word in the other script: 세터 for satur, and satur for 세터."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.korean.scripts.symbols import HANGUL, LATIN
from malmoi.support.arrays import Array

if TYPE_CHECKING:
    from malmoi.korean.scripts.finder import Finder

WEIGHTS = Path(__file__).with_name("weights.npz")

_MOST = 3
_LEAST_PROBABILITY = 0.05
_FAINTEST_AMONG = -12.0  # a log probability; fainter spellings hardly ever reach one half


class Scripts:
    """Answers with up to three words of the collection, best first.

    Each has the probability that it is the same word, against the others and "none of them".
    """

    def __init__(self, words: Sequence[str], counts: Array) -> None:
        self._words = words
        self._counts = counts

    def in_hangul(self, latin: str) -> list[tuple[str, float]]:
        """`latin` is lower-case letters and digits. Anything else finds nothing."""
        if not LATIN.fullmatch(latin):
            return []
        evidence = self._finder.hangul_for(latin)
        return _likely(evidence.probabilities(self._finder.model.hangul_choice))

    def in_latin(self, hangul: str) -> list[tuple[str, float]]:
        """`hangul` is syllables and digits. Anything else finds nothing."""
        if not HANGUL.fullmatch(hangul):
            return []
        evidence = self._finder.latin_for(hangul)
        return _likely(evidence.probabilities(self._finder.model.latin_choice))

    @cached_property
    def _finder(self) -> "Finder":
        from malmoi.korean.scripts.finder import Finder  # loads numba
        from malmoi.korean.scripts.model import load_model

        return Finder(load_model(WEIGHTS), self._words, self._counts)


def in_hangul_among(latin: str, counts: Mapping[str, int], size: int) -> list[tuple[str, float]]:
    """Like `Scripts.in_hangul` for a few Hangul words, which need no index.

    `size` is the sum of the counts of all the words in their collection.
    """
    from malmoi.korean.scripts.model import count_scale, load_model  # loads numba

    if not LATIN.fullmatch(latin):
        return []
    model = load_model(WEIGHTS)
    scale = count_scale(size)
    scaled = {word: count * scale for word, count in counts.items()}
    evidence = model.for_hangul(latin, model.hangul_lattices(latin), scaled, _FAINTEST_AMONG)
    return _likely(evidence.probabilities(model.hangul_choice))


def _likely(ranked: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return [(word, share) for word, share in ranked[:_MOST] if share >= _LEAST_PROBABILITY]
