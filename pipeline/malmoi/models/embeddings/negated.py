"""Finds the negated terms in a table of morphemes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.scope import NEGATING_FORMS, negated_terms
from malmoi.korean.tags import NOUNS
from malmoi.support.arrays import Array, bounds_of, changes, codes_and_values

COLUMNS = ("doc", "sentence", "form", "tag", "space")
_NEAR = np.arange(-16, 8)  # the morphemes around a negation that it can reach


def negated_in(morphemes: pa.Table) -> Iterator[tuple[int, str]]:
    """The document and the term, for each occurrence."""
    doc = morphemes["doc"].to_numpy()
    begins = changes(doc, morphemes["sentence"].to_numpy())
    is_negation = _is_in(morphemes["form"], NEGATING_FORMS) & ~_is_in(morphemes["tag"], NOUNS)
    near = np.flatnonzero(is_negation)[:, None] + _NEAR
    sentence = np.cumsum(begins)
    is_inside = sentence.take(near, mode="clip") == sentence[is_negation, None]
    rows = np.unique(near[is_inside & (near >= 0) & (near < len(doc))])

    form, tag = (
        morphemes[name].take(rows).cast(pa.string()).to_pylist() for name in ("form", "tag")
    )
    pairs = list(zip(form, tag, strict=True))
    begins_sentence = changes(sentence[rows])
    word_bounds = bounds_of(begins_sentence | morphemes["space"].to_numpy()[rows])
    words = [tuple(pairs[start:stop]) for start, stop in pairwise(word_bounds.tolist())]
    first_rows = rows[word_bounds[:-1]]
    for start, stop in pairwise(bounds_of(begins_sentence[word_bounds[:-1]]).tolist()):
        for term in negated_terms(words[start:stop]):
            yield int(doc[first_rows[start]]), term


def _is_in(column: pa.ChunkedArray, wanted: tuple[str, ...]) -> Array:
    codes, values = codes_and_values(column)
    is_wanted: Array = pc.is_in(values, pa.array(wanted)).to_numpy(zero_copy_only=False)[codes]
    return is_wanted
