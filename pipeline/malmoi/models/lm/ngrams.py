"""Looks up probabilities in the stored n-grams, by token id."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import BEGIN, END
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array


class NgramTable:
    def __init__(self, tables: Tables, settings: LmSettings) -> None:
        self.settings = settings
        self.tokens = tables["lm_tokens"].read()["token"].combine_chunks()
        columns = tables["lm_ngrams"].read().columns
        order, self.context, self.token, self.count, self.log_prob, self.backoff = (
            c.to_numpy() for c in columns
        )
        self._bounds = np.searchsorted(
            order, np.arange(1, settings.order + 2, dtype=np.int8)
        ).tolist()
        self._keys = self._key(self.context, self.token)  # sorted as stored
        # What a model that does not back off says in a context that it has never seen.
        self.uniform = -np.log10(len(self.tokens) - 1) if settings.smoothing == "add_k" else -np.inf

    def rows_of(self, order: int) -> slice:
        return slice(self._bounds[order - 1], self._bounds[order])

    def texts(self) -> Iterator[pa.Array]:
        """For each order, its n-grams with spaces between their tokens."""
        tokens = texts = self.tokens.cast(pa.large_string())
        yield texts
        for order in range(2, self.settings.order + 1):
            rows = self.rows_of(order)
            contexts = texts.take(self.context[rows] - self._bounds[order - 2])
            texts = pc.binary_join_element_wise(
                contexts, tokens.take(self.token[rows]), pa.scalar(" ", texts.type)
            )
            yield texts

    def log_probs(self, stream: Array) -> Array:
        """log10 P of each token of sentences between marks, given the tokens before it."""
        settings = self.settings
        log_prob: Array = self.log_prob[stream].astype(np.float64)
        ends = np.arange(len(stream))  # the positions with a context of the current length
        rows, is_stored = stream, np.ones(len(stream), dtype=bool)
        for _ in range(1, settings.order):
            continues = stream[ends] != END
            ends, contexts, is_stored = ends[continues] + 1, rows[continues], is_stored[continues]
            if settings.backs_off:
                log_prob[ends] += np.where(
                    is_stored, self.backoff[contexts], self._unseen_context()
                )
            else:
                log_prob[ends] = np.where(is_stored, self.backoff[contexts], self.uniform)
            keys = self._key(contexts, stream[ends])
            rows = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            is_stored &= self._keys[rows] == keys
            log_prob[ends[is_stored]] = self.log_prob[rows[is_stored]]
        return log_prob

    def next_log_probs(self, sentence: Sequence[int]) -> Array:
        """log10 P of every token after these, which begin with <s>."""
        log_prob: Array = self.log_prob[self.rows_of(1)].astype(np.float64)
        for length in range(1, min(self.settings.order, len(sentence) + 1)):
            row = self._find(sentence[-length:])
            if self.settings.backs_off:
                log_prob += self._unseen_context() if row is None else self.backoff[row]
            else:
                log_prob[:] = self.uniform if row is None else self.backoff[row]
            if row is not None:
                seen = self._continuations(row)
                log_prob[self.token[seen]] = self.log_prob[seen]
        log_prob[BEGIN] = -np.inf
        return log_prob

    def may_follow(self, token: int) -> Array:
        """The tokens that were seen after this one or, if there are none, all."""
        seen = self.token[self._continuations(token)]
        allowed = np.full(len(self.tokens), not (seen != END).any())
        allowed[seen] = True
        return allowed

    def _continuations(self, row: int) -> slice:
        return slice(*np.searchsorted(self._keys, np.array([row, row + 1]) * len(self.tokens)))

    def spelled_out(self, row: int) -> tuple[int, ...]:
        return (*self.spelled_out(int(self.context[row])), int(self.token[row])) if row >= 0 else ()

    def _find(self, tokens: Sequence[int]) -> int | None:
        row = -1
        for token in tokens:
            key = row * len(self.tokens) + token
            row = int(np.searchsorted(self._keys, key))
            if row == len(self._keys) or self._keys[row] != key:
                return None
        return row

    def _unseen_context(self) -> float:
        return (
            float(np.log10(self.settings.weight)) if self.settings.smoothing == "backoff" else 0.0
        )

    def _key(self, context: Array, token: Array) -> Array:
        key: Array = context.astype(np.int64) * len(self.tokens) + token
        return key
