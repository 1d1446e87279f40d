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
    if word2vec is None:
        return vectors
    table = word2vec.read("term", "vector")
    terms = pa.array(map(_term_of, features.tokens.to_pylist()), pa.string())
    # Text that came already tokenised has its tokens as terms.
    row_by_token = pc.index_in(features.tokens, value_set=table["term"])
    row_by_term = pc.index_in(terms, value_set=table["term"])
    rows = pc.coalesce(row_by_token, row_by_term).fill_null(-1).to_numpy()
    found = np.flatnonzero(rows >= 0)
    narrowed = _narrowed(matrix_of(table), dim)
    vectors[found, : narrowed.shape[1]] = narrowed[rows[found]]
    return vectors


def _term_of(token: str) -> str | None:
    form, _, tag = token.rpartition("/")
    morphemes: tuple[tuple[str, str], ...] = ((form, tag),)
    if tag == "XR":  # 깨끗 is 깨끗하다
        morphemes += (("하", "XSA"),)
    terms = terms_of(morphemes)
    return terms[0].text if terms else None


def _narrowed(trained: Array, dim: int) -> Array:
    """The `dim` columns that vary most, at unit spread.

    By default word2vec's columns are its principal axes.
    """
    kept = trained[:, top(trained.var(axis=0), dim)]
    scaled: Array = kept / max(float(kept.std()), 1e-9)
    return scaled
