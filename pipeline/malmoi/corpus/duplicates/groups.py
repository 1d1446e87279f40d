"""Lists the documents that have a duplicate, in groups."""

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.duplicates.grams import Grams, compared_letters, text_hashes
from malmoi.corpus.duplicates.join import components
from malmoi.corpus.duplicates.order import precedence
from malmoi.errors import InputError
from malmoi.store.tables import Table
from malmoi.support.arrays import Array, changes

if TYPE_CHECKING:
    import pandas as pd


def duplicate_groups(documents: Table, threshold: float) -> "pd.DataFrame":
    """`id` and `group`. The largest group is number 1, and a group starts with its earliest document."""
    if not isinstance(threshold, Real) or not 0 < threshold <= 1:
        raise InputError(f"The threshold must be above 0 and at most 1, not {threshold!r:.80}.")
    labels = _labels(documents, float(threshold))
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    found = documents.read(*{"id", "date"}.intersection(documents.columns)).take(rows)

    earliest_first = pc.sort_indices(precedence(found)).to_numpy()
    _, firsts, group, sizes = np.unique_all(labels[rows][earliest_first])
    order = np.lexsort([firsts[group], -sizes[group]])
    ids = found["id"].take(earliest_first[order])
    return pa.table({"id": ids, "group": np.cumsum(changes(group[order]))}).to_pandas()


def _labels(documents: Table, threshold: float) -> Array:
    """A number for each document, which its duplicates share."""
    letters = pa.concat_arrays(
        [compared_letters(shard["text"]) for shard in documents.shards("text")]
    )
    _, firsts, copy_of, _ = np.unique_all(text_hashes(letters))
    letters = letters.take(firsts)  # 최고 is compared once, however often it was written
    grams = Grams(threshold)
    grams.count(letters)
    labels: Array = components(grams.sets(letters), threshold)[copy_of]
    return labels
