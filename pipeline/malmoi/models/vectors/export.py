"""Writes vectors in the formats of the word2vec and fastText programs."""

import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from malmoi.errors import InputError
from malmoi.models.vectors.model import Vectors
from malmoi.models.vectors.ngram_vectors import NgramVectors
from malmoi.support.arrays import Array

_FASTTEXT_MAGIC = 793712314
_FASTTEXT_VERSION = 12
_NEGATIVE_SAMPLING = 2  # fastText's number for this loss
_SKIPGRAM = 2  # and for this model
_LINE_END = "</s>"  # the one word to which fastText gives no n-grams
_ROWS_AT_ONCE = 50_000


def write_word2vec(model: Vectors, path: str | Path, *, binary: bool) -> None:
    """The terms' vectors, of either model. Nine digits keep every float32 exact."""
    numbers = " ".join(["%.9g"] * model.matrix.shape[1])

    def as_text(vector: Array) -> bytes:
        return (numbers % tuple(vector.tolist())).encode()

    with Path(path).open("wb") as file:
        file.write(b"%d %d\n" % model.matrix.shape)
        for term, vector in zip(model.terms, model.matrix, strict=True):
            values = vector.astype("<f4").tobytes() if binary else as_text(vector)
            file.write(b"%b %b\n" % (term.encode(), values))


def write_fasttext(model: Vectors, path: str | Path) -> None:
    """A `.bin` for looking words up.

    It cannot be trained further, since the output vectors are not kept.
    """
    ngrams = model.ngrams
    if ngrams is None:
        raise InputError(
            "These vectors have no subwords. Export the fasttext model, or use the word2vec format."
        )
    if ngrams.scheme.letters != "syllables":
        raise InputError(
            "The fastText program cuts words into whole characters, so its format cannot hold jamo subwords. "
            "Build with --set fasttext.subwords=syllables."
        )
    words, dim = model.matrix.shape
    with Path(path).open("wb") as file:
        _write_header(file, model, ngrams)
        # The input matrix, which is not quantised: the words' rows, then the buckets'.
        file.write(struct.pack("<?qq", False, words + ngrams.buckets, dim))
        file.write(_own_rows(model, ngrams).astype("<f4").tobytes())
        for start in range(0, ngrams.buckets, _ROWS_AT_ONCE):
            buckets = np.arange(start, min(start + _ROWS_AT_ONCE, ngrams.buckets))
            file.write(ngrams.in_buckets(buckets).astype("<f4", copy=False).data)
        # The output matrix: float32 zeros.
        file.write(struct.pack("<?qq", False, words, dim))
        file.write(bytes(4 * words * dim))


def _write_header(file: BinaryIO, model: Vectors, ngrams: NgramVectors) -> None:
    words, dim = model.matrix.shape
    arguments = {
        "dim": dim,
        # These five matter only to training.
        "ws": 5,
        "epoch": 5,
        "minCount": 1,
        "neg": 5,
        "wordNgrams": 1,
        "loss": _NEGATIVE_SAMPLING,
        "model": _SKIPGRAM,
        "bucket": ngrams.buckets,
        "minn": ngrams.scheme.min_n,
        "maxn": ngrams.scheme.max_n,
        "lrUpdateRate": 100,
        "t": 1e-4,
    }
    file.write(struct.pack("<14id", _FASTTEXT_MAGIC, _FASTTEXT_VERSION, *arguments.values()))
    # The dictionary: its entries, words, labels (none) and tokens, and -1 for "not pruned".
    file.write(struct.pack("<3i2q", words, words, 0, model.counts.sum(), -1))
    for term, count in zip(model.terms, model.counts.tolist(), strict=True):
        file.write(term.encode() + struct.pack("<xqb", count, 0))


def _own_rows(model: Vectors, ngrams: NgramVectors) -> Array:
    """fastText averages a word's own row with those of its n-grams.

    These rows make that average our vector.
    """
    own = model.matrix.copy()
    for row, term in enumerate(model.terms):
        if term != _LINE_END:
            parts = ngrams.scheme.ngrams(term)
            own[row] = (1 + len(parts)) * own[row] - ngrams.total(parts)
    return own
