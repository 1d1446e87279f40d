"""Finds the negated terms in a table of morphemes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.scope import NEGATING_FORMS, negated_terms
from malmoi.support.arrays import bounds_of, changes, codes_and_values

COLUMNS = ("doc", "sentence", "form", "tag", "space")


def negated_in(morphemes: pa.Table) -> Iterator[tuple[int, str]]:
    """The document and the term, for each occurrence."""
    doc = morphemes["doc"].to_numpy()
    begins = changes(doc, morphemes["sentence"].to_numpy())
    sentence = np.cumsum(begins)
    codes, forms = codes_and_values(morphemes["form"])
    negates = pc.is_in(forms, pa.array(NEGATING_FORMS)).to_numpy(zero_copy_only=False)[codes]
    rows = np.flatnonzero(np.isin(sentence, sentence[negates]))

    form, tag = (
        morphemes[name].take(rows).cast(pa.string()).to_pylist() for name in ("form", "tag")
    )
    pairs = list(zip(form, tag, strict=True))
    word_bounds = bounds_of((begins | morphemes["space"].to_numpy())[rows])
    words = [tuple(pairs[start:stop]) for start, stop in pairwise(word_bounds.tolist())]
    first_rows = rows[word_bounds[:-1]]
    for start, stop in pairwise(bounds_of(begins[first_rows]).tolist()):
        for term in negated_terms(words[start:stop]):
            yield int(doc[first_rows[start]]), term
