"""A model that predicts each token from those before it, such as GPT-2."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import pandas as pd

from malmoi.errors import InputError
from malmoi.models.lm.answers import next_frame
from malmoi.models.pretrained.model import PretrainedModel, centred
from malmoi.models.pretrained.network import Window
from malmoi.support.arrays import top

_TRIED = 50  # words for a blank


class CausalModel(PretrainedModel):
    kind = "causal"

    def next(self, text: str = "", k: int = 10) -> pd.DataFrame:
        vocabulary = self._vocabulary
        ids = self._context(vocabulary.ids(text.rstrip(" ")))  # a space belongs to the next token
        probabilities = self._network.distribution(ids, len(ids) - 1)
        likeliest = self._likeliest(probabilities)[: max(k, 0)]
        return next_frame(
            [(vocabulary.token(i), vocabulary.form(i), "", probabilities[i]) for i in likeliest]
        )

    def _windows(self, ids: list[int]) -> Iterator[Window]:
        """After the first, each moves on by half its length, and the other half is context."""
        done = 0
        while done < len(ids):
            step = self.window // 2 if done else self.window
            stop = min(done + step, len(ids))
            yield self._predicting(ids[max(stop - self.window, 0) : stop], stop - done)
            done = stop

    def _fills(self, left: list[int], right: list[int], k: int) -> Iterator[tuple[int, float]]:
        """The left side proposes words, and each is scored together with the right side.

        A word's probability is its share among those that were tried.
        """
        span = centred(len(left), len(left) + 1 + len(right), self.window)
        right = right[: span.stop - len(left) - 1]
        left = left[span.start :]
        proposed = self._likeliest(self._network.distribution([self._begin, *left], len(left)))
        words = list(islice(filter(self._vocabulary.is_word, proposed), max(k, _TRIED)))
        windows = (self._predicting([*left, word, *right], 1 + len(right)) for word in words)
        scores = self._network.log_probs(windows).reshape(len(words), -1).sum(axis=1)
        odds = 10 ** (scores - scores.max())
        for place in top(odds, len(words)):
            yield words[place], float(odds[place] / odds.sum())

    def _predicting(self, ids: list[int], count: int) -> Window:
        """The last `count` of the tokens. Each position predicts the token after it."""
        return Window([self._begin, *ids[:-1]], range(len(ids) - count, len(ids)), ids[-count:])

    def _context(self, ids: list[int]) -> list[int]:
        return [self._begin, *ids[1 - self.window :]]

    @cached_property
    def _begin(self) -> int:
        """A model without a mark for the beginning saw its texts after the end of another."""
        tokenizer = self._vocabulary.tokenizer
        for mark in (tokenizer.bos_token_id, tokenizer.eos_token_id):
            if mark is not None:
                return int(mark)
        raise InputError(f"{self.name} has no token that begins or ends a text.")
