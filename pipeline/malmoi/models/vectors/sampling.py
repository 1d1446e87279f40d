"""What a round draws at random: the windows of its text, and its negatives."""

from typing import NamedTuple

import numpy as np

from malmoi.models.vectors.corpus import SENTENCE_END
from malmoi.support.arrays import Array
from malmoi.support.jit import jit

# Knuth's linear congruential generator.
_MULTIPLIER = np.uint64(6364136223846793005)
_INCREMENT = np.uint64(1442695040888963407)
_CHANCES = 2**31
_USES_OF_NOISE = 4  # how often a drawn term serves as a negative, on average


class Windows(NamedTuple):
    """The window around `centres[i]` is `centres[starts[i]:stops[i]]`."""

    centres: Array
    starts: Array
    stops: Array


class Sampler:
    def __init__(self, counts: Array, *, window: int, sample: float) -> None:
        self._window = window
        self.keep_chance = np.ones(len(counts))
        if sample:
            rarity = sample * counts.sum() / counts
            self.keep_chance = np.minimum(1, np.sqrt(rarity) + rarity)
        self._keep_below = (self.keep_chance * _CHANCES).astype(np.uint32)
        weights = counts**0.75
        self.noise_share = weights / weights.sum()

    def windows(self, tokens: Array, random: np.random.Generator) -> Windows:
        """Thins out the common terms, and gives each of the rest a reach of 1 to `window`."""
        seed = random.integers(2**64, dtype=np.uint64)
        return Windows(*_windows(tokens, self._keep_below, self._window, seed))

    def noise_copies(self, negatives: int, random: np.random.Generator) -> Array:
        """How often each term stands in the list that so many negatives are drawn from.

        Rounding at random gives even the rarest term its exact share in the long run.
        """
        expected = self.noise_share * max(1024, negatives // _USES_OF_NOISE)
        copies: Array = (expected + random.random(len(expected))).astype(np.int64)
        return copies


@jit
def draw(state: np.uint64, choices: int) -> tuple[np.uint64, int]:
    """The generator's next state, and a number below `choices`."""
    state = state * _MULTIPLIER + _INCREMENT
    # Scales the high 32 bits, which needs no division.
    number = (state >> np.uint64(32)) * np.uint64(choices) >> np.uint64(32)
    return state, int(np.int64(number))


@jit
def _windows(
    tokens: Array, keep_below: Array, window: int, state: np.uint64
) -> tuple[Array, Array, Array]:
    centres = np.empty(len(tokens), np.int32)
    starts = np.empty(len(tokens), np.int32)
    stops = np.empty(len(tokens), np.int32)
    count = sentence_start = 0
    for token in tokens:
        state, chance = draw(state, _CHANCES)
        state, shortening = draw(state, window)
        reach = window - shortening
        # Always write, and advance only to keep it: a branch here could not be predicted.
        centres[count] = token
        starts[count] = max(sentence_start, count - reach)
        stops[count] = count + reach + 1
        count += (token != SENTENCE_END) & (chance < keep_below[token])
        sentence_start = max(sentence_start, count * (token == SENTENCE_END))
    sentence_stop = count
    for at in range(count - 1, -1, -1):
        stops[at] = min(stops[at], sentence_stop)
        sentence_stop = at if starts[at] == at else sentence_stop
    return centres[:count], starts[:count], stops[:count]
