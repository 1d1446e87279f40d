"""The words that a period's documents hold more often than earlier ones."""

from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from malmoi.corpus.subsets import Documents, Where
from malmoi.errors import InputError
from malmoi.models.evidence import contrast
from malmoi.models.model import Built
from malmoi.models.names import is_date
from malmoi.support.arrays import Array

_LEAST_SCORE = 3.84  # of G²: less comes by chance one time in twenty
_LEAST_DOCUMENTS = 2


def rising(build: Built, period: Any, against: Any, k: int, where: Where | None) -> pd.DataFrame:
    """`count` and `before` are documents, in the period and in what it is compared with."""
    if not isinstance(k, Integral):
        raise InputError(f"k must be a whole number, not {k!r:.80}.")
    subsets = build.subsets
    if subsets.dates.null_count == len(subsets.dates):
        raise InputError("The documents have no dates. Build with --date COL.")
    is_chosen = subsets.subset(where)
    is_now = subsets.subset({"date": period})
    is_before = _earlier(subsets, is_now) if against is None else subsets.subset({"date": against})
    is_before = is_before & ~is_now & is_chosen
    is_now = is_now & is_chosen
    if not is_now.any() or not is_before.any():
        side = f"to compare {period} with" if is_now.any() else f"in {period}"
        raise InputError(f"The {'subset' if where else 'collection'} has no document {side}.")

    sides = np.select([is_now, is_before], [0, 1], -1)
    count, before = build.counts.by_group(sides, 2).documents.toarray()
    _, score = contrast(count, before)
    risen = np.flatnonzero((score >= _LEAST_SCORE) & (count >= _LEAST_DOCUMENTS))
    terms = build.queries.lexicon.terms
    ranked = risen[np.argsort(-score[risen], kind="stable")]
    best = list(islice((term for term in ranked if not is_date(terms[term])), max(k, 0)))
    columns = {
        "term": pd.array([terms[term] for term in best], "str"),
        "count": count[best],
        "before": before[best],
        "score": score[best],
    }
    return pd.DataFrame(columns)


def _earlier(subsets: Documents, is_now: Array) -> Array:
    dates = subsets.dates
    first = pc.min(dates.filter(is_now))
    is_earlier: Array = pc.less(dates, first).fill_null(False).to_numpy(zero_copy_only=False)
    return is_earlier
