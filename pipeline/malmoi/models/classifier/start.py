"""The vectors that training starts from."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.terms import terms_of
from malmoi.models.classifier.features import Features
from malmoi.models.vectors.ngram_vectors import matrix_of
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, top


def starting_vectors(features: Features, word2vec: Table | None, dim: int) -> Array:
    """A token that is a term starts from the term's vector, and everything else from zero."""
    vectors = np.zeros((len(features), dim), np.float32)
    if word2vec is not None:
        table = word2vec.read("term", "vector")
        terms = pa.array(map(_term_of, features.tokens.to_pylist()), pa.string())
        # Text that came already tokenised has its tokens as terms.
        found = pc.coalesce(
            *(pc.index_in(words, value_set=table["term"]) for words in (features.tokens, terms))
        )
        rows = found.fill_null(-1).to_numpy()
        narrowed = _narrowed(matrix_of(table), dim)
        vectors[np.flatnonzero(rows >= 0), : narrowed.shape[1]] = narrowed[rows[rows >= 0]]
    return vectors


def _term_of(token: str) -> str | None:
    form, _, tag = token.rpartition("/")
    terms = terms_of(
        ((form, tag), ("하", "XSA")) if tag == "XR" else ((form, tag),)
    )  # 깨끗 is 깨끗하다
    return terms[0].text if terms else None


def _narrowed(trained: Array, dim: int) -> Array:
    """The `dim` columns that vary most, at unit spread. By default word2vec's columns are its principal axes."""
    kept = trained[:, top(trained.var(axis=0), dim)]
    scaled: Array = kept / max(float(kept.std()), 1e-9)
    return scaled
