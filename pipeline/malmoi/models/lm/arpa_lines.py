"""Formats n-grams as the lines of an ARPA file, in compiled code."""

import numpy as np
import pyarrow as pa

from malmoi.support.arrays import Array
from malmoi.support.jit import jit

_NEVER = 99.0  # -99 is the format's log10 of zero
_DECIMALS = 7  # as many as a float32 has
_LONGEST_NUMBER = len("-99.") + _DECIMALS
_CHUNK = 16  # bytes that are copied in one instruction; most tokens are shorter
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


class Formatter:
    def __init__(self, tokens: pa.Array) -> None:
        _validity, offsets, data = tokens.cast(pa.large_string()).buffers()
        self._offsets = np.frombuffer(offsets, np.uint64)[tokens.offset :]
        self._chunks = _chunks_of(np.append(np.frombuffer(data, np.uint8), bytearray(_CHUNK)))

    def lines(self, log_prob: Array, ngrams: Array, backoff: Array) -> Array:
        """`ngrams` has a row of token ids for each line. `backoff` may be empty."""
        separators = ngrams.size + 2 * len(ngrams)
        numbers = 2 * len(ngrams) * _LONGEST_NUMBER
        room = _text_size(ngrams, self._offsets) + separators + numbers
        text = np.empty(room + _CHUNK, np.uint8)
        size = _write_lines(
            log_prob, ngrams, backoff, self._offsets, self._chunks, text, _chunks_of(text)
        )
        return text[:size]


def _chunks_of(text: Array) -> Array:
    """A view whose item `i` is the bytes from `i` on, as many as a chunk has."""
    chunk = np.dtype([("bytes", f"S{_CHUNK}")])
    return np.ndarray(len(text) - _CHUNK + 1, chunk, text, strides=1)


@jit
def _text_size(ngrams: Array, offsets: Array) -> int:
    size = 0
    for token in ngrams.flat:
        size += int(offsets[token + 1] - offsets[token])
    return size


@jit
def _write_lines(
    log_prob: Array,
    ngrams: Array,
    backoff: Array,
    offsets: Array,
    token_chunks: Array,
    text: Array,
    text_chunks: Array,
) -> int:
    """Indices are unsigned, which spares the check for negative ones."""
    at = 0
    for line in range(len(ngrams)):
        at = _write_number(log_prob[line], text, at)
        for place in range(ngrams.shape[1]):
            text[np.uint64(at)] = _SPACE if place else _TAB
            token = np.uint32(ngrams[line, place])
            start = np.int64(offsets[token])
            size = np.int64(offsets[token + np.uint32(1)]) - start
            # What is copied past the token's end is overwritten by whatever comes next.
            done = 0
            while done < size:
                text_chunks[np.uint64(at + 1 + done)] = token_chunks[np.uint64(start + done)]
                done += _CHUNK
            at += 1 + int(size)
        if len(backoff):
            text[np.uint64(at)] = _TAB
            at = _write_number(backoff[line], text, at + 1)
        text[np.uint64(at)] = _NEWLINE
        at += 1
    return at


@jit
def _write_number(log: float, text: Array, at: int) -> int:
    """Gives where it ends. Rounding may have left a logarithm above 0."""
    if log >= 0:
        text[at] = _ZERO
        return at + 1
    digits = np.uint32(min(-np.float64(log), _NEVER) * 10**_DECIMALS + 0.5)
    has_tens = digits >= 10 ** (_DECIMALS + 1)
    point = at + 2 + has_tens
    ten = np.uint32(10)
    for place in range(_DECIMALS):
        text[np.uint64(point + _DECIMALS - place)] = _ZERO + digits % ten
        digits = np.uint32(digits // ten)
    text[np.uint64(at)] = _MINUS
    text[np.uint64(at + 1)] = _ZERO + digits // ten
    text[np.uint64(point - 1)] = _ZERO + digits % ten  # over the tens, if there are none
    text[np.uint64(point)] = _POINT
    return int(point + 1 + _DECIMALS)
