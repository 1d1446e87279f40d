"""How often words and phrases occur over time."""

from typing import Any

import numpy as np
import pandas as pd

from malmoi.corpus.groups import PERIODS, By, columns_in
from malmoi.corpus.subsets import Where
from malmoi.errors import InputError, hint
from malmoi.models.model import Built
from malmoi.support.arrays import Array

_COLUMNS = ("period", "term", "count", "per_1000")


def trends(build: Built, words: list[str], by: By, where: Where | None) -> pd.DataFrame:
    """A row for each word and each period that has a document. Further columns in `by` split the periods."""
    period = next((name for name in columns_in(by, ()) if name in PERIODS), None)
    if period is None:
        given = ",".join(columns_in(by, ()))
        raise InputError(f'"{given}" is not a period. {hint(given, PERIODS)}')
    groups = build.subsets.groups(by, where)
    index, queries = build.index, build.queries
    periods, period_of = groups.values, groups.of_document

    def by_period(docs: Array, counts: Array) -> Array:
        # Documents in no period, -1, fall in a first row that is dropped.
        return np.bincount(period_of[docs] + 1, counts, len(periods) + 1)[1:].astype(np.int64)

    sizes = by_period(np.arange(index.documents), index.lengths)
    words = list(dict.fromkeys(words))
    counts = np.array([by_period(*index.occurrences(queries.phrase(word))) for word in words])
    counts = counts.reshape(len(words), len(periods))
    columns: dict[str, Any] = {
        "period" if name == period else name: [values[at] for values in periods] * len(words)
        for at, name in enumerate(groups.headings(_COLUMNS))
    }
    columns |= {
        "term": [word for word in words for _ in periods],
        "count": counts.ravel().astype(np.int64),
        "per_1000": (1000 * counts / np.maximum(sizes, 1)).ravel(),
    }
    return pd.DataFrame(columns)
