"""Looks up probabilities in the stored n-grams, by token id."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.tokens import BEGIN, END
from malmoi.models.lm.unpacked import Unpacked
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, top

_TOKEN_BITS = 32  # of a key; the context's row stands above them
_ROWS_AT_ONCE = 4_000_000


class NgramTable:
    def __init__(self, tables: Tables, settings: LmSettings) -> None:
        self.settings = settings
        self.tokens = tables["lm_tokens"].read()["token"].combine_chunks()
        stored = tables["lm_ngrams"]
        shards = map(_columns, stored.shards("context", "token", "count", "log_prob", "backoff"))
        dtypes = [np.int64, np.int32, np.int32, np.float32, np.float32]
        self._unpacked = Unpacked(shards, stored.rows, dtypes)
        # The keys are sorted as stored.
        self._keys, self.token, self.count, self.log_prob, self.backoff = self._unpacked.columns
        self._bounds = [0]
        for _ in range(settings.order):  # an order ends where its own rows begin to be contexts
            self._bounds.append(self._continuations(self._bounds[-1]).start)
        # What a model that does not back off says in a context that it has never seen.
        self.uniform = -np.log10(len(self.tokens) - 1) if settings.smoothing == "add_k" else -np.inf

    def rows_of(self, order: int) -> slice:
        return slice(self._bounds[order - 1], self._bounds[order])

    def blocks_of(self, order: int, size: int) -> Iterator[slice]:
        """The same in pieces, of which only the latest take up memory."""
        rows = self.rows_of(order)
        for start in range(rows.start, rows.stop, size):
            yield slice(start, min(start + size, rows.stop))
            self.release()

    def release(self) -> None:
        """Call it after an answer, so that a large model's pages do not pile up in the process."""
        self._unpacked.release()

    def spelled_out(self, rows: slice | Array, order: int) -> Array:
        """The tokens of n-grams of one order, with a row for each."""
        keys = self._keys[rows]
        tokens = np.empty((len(keys), order), np.int32)
        for place in reversed(range(order)):
            tokens[:, place] = keys  # the cast keeps the token's bits
            if place:
                keys = self._keys.take(keys >> _TOKEN_BITS)
        return tokens

    def texts(self, order: int) -> pa.Array:
        """The n-grams of an order, with spaces between their tokens."""
        tokens = self.tokens.cast(pa.large_string())
        columns = map(tokens.take, self.spelled_out(self.rows_of(order), order).T)
        return pc.binary_join_element_wise(*columns, pa.scalar(" ", tokens.type))

    def commonest_ending_in(self, token: int, order: int, k: int) -> Array:
        """The rows of the `k` commonest n-grams whose last token is this one."""
        best = np.zeros(0, np.int64)
        for rows in self.blocks_of(order, _ROWS_AT_ONCE):
            seen = np.append(best, rows.start + np.flatnonzero(self.token[rows] == token))
            best = seen[top(self.count[seen], k)]
        return best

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
            keys = _key(contexts, stream[ends])
            rows = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            is_stored &= self._keys[rows] == keys
            log_prob[ends[is_stored]] = self.log_prob[rows[is_stored]]
        return log_prob

    def next_log_probs(self, sentence: Sequence[int], among: Array | None = None) -> Array:
        """log10 P of every token after these, which begin with <s>.

        Or only of those `among` the last one's `followers`.
        """
        unigrams = self.log_prob[self.rows_of(1)]
        log_prob: Array = (unigrams if among is None else unigrams.take(among)).astype(np.float64)
        for length in range(1, min(self.settings.order, len(sentence) + 1)):
            row = self._find(sentence[-length:])
            if self.settings.backs_off:
                log_prob += self._unseen_context() if row is None else self.backoff[row]
            else:
                log_prob[:] = self.uniform if row is None else self.backoff[row]
            if row is not None:
                seen = self._continuations(row)
                log_prob[_places(self.token[seen], among)] = self.log_prob[seen]
        if among is None:
            log_prob[BEGIN] = -np.inf
        return log_prob

    def followers(self, token: int) -> Array:
        """The tokens that were seen after this one, in order."""
        return self.token[self._continuations(token)]

    def _continuations(self, row: int) -> slice:
        """The rows that have this one as their context."""
        start, stop = self._keys.searchsorted([row << _TOKEN_BITS, (row + 1) << _TOKEN_BITS])
        return slice(int(start), int(stop))

    def _find(self, tokens: Sequence[int]) -> int | None:
        row = -1
        for token in tokens:
            key = (row << _TOKEN_BITS) + token
            row = int(self._keys.searchsorted(key))
            if row == len(self._keys) or self._keys[row] != key:
                return None
        return row

    def _unseen_context(self) -> float:
        """The log10 backoff weight of a context that is not stored."""
        if self.settings.smoothing == "backoff":
            return float(np.log10(self.settings.weight))
        return 0.0


def _columns(shard: pa.Table) -> list[Array]:
    context, token, *others = (column.to_numpy() for column in shard.columns)
    return [_key(context, token), token, *others]


def _key(context: Array, token: Array) -> Array:
    key: Array = np.left_shift(context, _TOKEN_BITS, dtype=np.int64)
    key += token
    return key


def _places(tokens: Array, among: Array | None) -> Array | slice:
    """Where some sorted tokens stand among more of them, or among all."""
    if among is None:
        return tokens
    return slice(None) if len(tokens) == len(among) else among.searchsorted(tokens)
