"""Draws the tokens that continue a sentence."""

import numpy as np

from malmoi.models.lm.ngrams import NgramTable
from malmoi.models.lm.tokens import END, UNKNOWN
from malmoi.support.arrays import Array, top


class Sampler:
    def __init__(self, table: NgramTable, seed: int, temperature: float, top_k: int | None) -> None:
        self._table = table
        self._random = np.random.default_rng(seed)
        self._temperature = temperature or 1
        self._top_k = top_k if temperature else 1

    def continuation(self, sentence: list[int], max_tokens: int) -> list[int]:
        """Up to the end of the sentence, which begins with <s>. It gets at least one more token if it can."""
        new: list[int] = []
        while len(new) < max_tokens:
            tokens, log_probs = self._choices(sentence + new)
            marks = tokens[: END + 1]  # the tokens are in order, so no mark stands later
            is_barred = (marks == UNKNOWN) | ((marks == END) & (not new))
            log_probs[: len(marks)][is_barred] = -np.inf
            token = self._drawn(tokens, log_probs)
            if token == END:
                break
            new.append(token)
        return new

    def _choices(self, sentence: list[int]) -> tuple[Array, Array]:
        """The tokens that were seen after the last one or, at the start or a dead end, all.

        Smoothing is for scoring: it lets any token follow any other, and that is not Korean.
        """
        table = self._table
        followers = table.followers(sentence[-1])
        is_dead_end = not (followers[:2] != END).any()
        if len(sentence) == 1 or is_dead_end:
            return table.token[table.rows_of(1)], table.next_log_probs(sentence)
        return followers, table.next_log_probs(sentence, among=followers)

    def _drawn(self, tokens: Array, log_probs: Array) -> int:
        best = top(log_probs, self._top_k or len(log_probs))
        highest = log_probs[best[0]]
        if not np.isfinite(highest):  # maximum likelihood, in a context that it has never seen
            return END
        odds = 10 ** ((log_probs[best] - highest) / self._temperature)
        return int(tokens[self._random.choice(best, p=odds / odds.sum())])
