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
        ngrams = tables["lm_ngrams"].read()
        self.context = ngrams["context"].to_numpy()
        self.token = ngrams["token"].to_numpy()
        self.count = ngrams["count"].to_numpy()
        self.log_prob = ngrams["log_prob"].to_numpy()
        self.backoff = ngrams["backoff"].to_numpy()
        orders = np.arange(1, settings.order + 2, dtype=np.int8)
        self._bounds = np.searchsorted(ngrams["order"].to_numpy(), orders).tolist()
        self._keys = self._key(self.context, self.token)  # sorted as stored
        # What a model that does not back off says in a context that it has never seen.
        self.uniform = -np.log10(len(self.tokens) - 1) if settings.smoothing == "add_k" else -np.inf

    def rows_of(self, order: int) -> slice:
        return slice(self._bounds[order - 1], self._bounds[order])

    def texts(self) -> Iterator[pa.Array]:
        """For each order, its n-grams with spaces between their tokens."""
        tokens = self.tokens.cast(pa.large_string())
        space = pa.scalar(" ", tokens.type)
        texts = tokens
        yield texts
        for order in range(2, self.settings.order + 1):
            rows = self.rows_of(order)
            contexts = texts.take(self.context[rows] - self.rows_of(order - 1).start)
            texts = pc.binary_join_element_wise(contexts, tokens.take(self.token[rows]), space)
            yield texts

    def log_probs(self, stream: Array) -> Array:
        """log10 P of each token of sentences between marks, given the tokens before it."""
        settings = self.settings
        log_prob: Array = self.log_prob[stream].astype(np.float64)
        ends = np.arange(len(stream))  # the positions with a context of the current length
        rows = stream  # of the n-gram that ends at each of them, where `is_stored`
        is_stored = np.ones(len(stream), dtype=bool)
        for _ in range(1, settings.order):
            # Each n-gram becomes the context of the token after it.
            continues = stream[ends] != END
            ends = ends[continues] + 1
            contexts = rows[continues]
            is_stored = is_stored[continues]
            # First as if the longer n-gram were unseen; those that are stored overwrite that.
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
        is_dead_end = not (seen != END).any()
        allowed = np.full(len(self.tokens), is_dead_end)
        allowed[seen] = True
        return allowed

    def _continuations(self, row: int) -> slice:
        """The rows that have this one as their context."""
        key_range = np.array([row, row + 1]) * len(self.tokens)
        start, stop = np.searchsorted(self._keys, key_range)
        return slice(start, stop)

    def spelled_out(self, row: int) -> tuple[int, ...]:
        """The tokens of a row's n-gram."""
        if row < 0:
            return ()
        context = self.spelled_out(int(self.context[row]))
        return (*context, int(self.token[row]))

    def _find(self, tokens: Sequence[int]) -> int | None:
        row = -1
        for token in tokens:
            key = row * len(self.tokens) + token
            row = int(np.searchsorted(self._keys, key))
            if row == len(self._keys) or self._keys[row] != key:
                return None
        return row

    def _unseen_context(self) -> float:
        """The log10 backoff weight of a context that is not stored."""
        if self.settings.smoothing == "backoff":
            return float(np.log10(self.settings.weight))
        return 0.0

    def _key(self, context: Array, token: Array) -> Array:
        key: Array = context.astype(np.int64) * len(self.tokens) + token
        return key
