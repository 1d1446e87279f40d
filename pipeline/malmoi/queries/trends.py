"""How often words and phrases occur over time."""

import numpy as np
import pandas as pd

from malmoi.corpus.groups import PERIODS, groups_of
from malmoi.corpus.index import Index
from malmoi.errors import InputError, hint
from malmoi.queries.reading import QueryReader
from malmoi.store.tables import Table
from malmoi.support.arrays import Array


def trends(
    documents: Table, queries: QueryReader, index: Index, words: list[str], by: str
) -> pd.DataFrame:
    """A row for each word and each period that has a document."""
    if by not in PERIODS:
        raise InputError(f'"{by}" is not a period. {hint(by, PERIODS)}')
    periods, period_of = groups_of(documents, by)

    def by_period(docs: Array, counts: Array) -> Array:
        # Undated documents, in period -1, fall in a first row that is dropped.
        return np.bincount(period_of[docs] + 1, counts, len(periods) + 1)[1:].astype(np.int64)

    sizes = by_period(np.arange(index.documents), index.lengths)
    words = list(dict.fromkeys(words))
    counts = np.array([by_period(*index.occurrences(queries.phrase(word))) for word in words])
    counts = counts.reshape(len(words), len(periods))
    columns = {
        "period": periods * len(words),
        "term": [word for word in words for _ in periods],
        "count": counts.ravel().astype(np.int64),
        "per_1000": (1000 * counts / np.maximum(sizes, 1)).ravel(),
    }
    return pd.DataFrame(columns)
