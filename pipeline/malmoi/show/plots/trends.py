"""Terms over time."""

import altair as alt
import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import groups_of
from malmoi.corpus.term_ids import term_id_shards
from malmoi.errors import InputError, hint
from malmoi.inputs.columns import dates_of
from malmoi.show.plots.plot import COLOURS, Plot, panels, showable
from malmoi.support.arrays import Array

_LONGEST_SPAN = {
    "day": 45,
    "week": 270,
    "month": 2000,
    "year": np.inf,
}  # in days, for choosing a period
_LEAST_SHARE = 0.02  # of the median period's terms; in a smaller period one document makes a peak
_PRIOR_COUNT = 100  # keeps a rare term from winning by chance


def trends(build: FinishedBuild, terms: pd.Series, by: str | None, k: int) -> Plot:
    """The `k` of these terms, indexed by their ids, whose share changes most between periods."""
    dates = _dates(build)
    by = by or next(
        period for period, days in _LONGEST_SPAN.items() if (dates.max() - dates.min()).days <= days
    )
    if by not in _LONGEST_SPAN:
        raise InputError(f'"{by}" is not a period. {hint(by, _LONGEST_SPAN)}')
    names, period_of = groups_of(build.stored("documents"), by)
    counts = _counts(build, terms.index.to_numpy(), period_of, len(names))
    sizes = counts.sum(axis=1)
    kept = np.flatnonzero(sizes > _LEAST_SHARE * np.median(sizes))
    if len(kept) < 2:
        raise InputError(f"The documents do not span more than one {by}.")
    counts, sizes = counts[kept, :-1], sizes[kept, None]
    expected = sizes * counts.sum(axis=0) / sizes.sum()
    # Chi-square alone grows with the count, and picks the commonest words of a large collection.
    change = ((counts - expected) ** 2 / (expected + 1)).sum(axis=0) / np.sqrt(
        counts.sum(axis=0) + _PRIOR_COUNT
    )
    chosen = np.sort(np.argsort(-change, kind="stable")[:k])
    rates = pd.DataFrame(1000 * counts[:, chosen] / sizes, columns=terms.to_numpy()[chosen])
    rates.index = pd.Index(
        dates.groupby(period_of).min().loc[kept].dt.strftime("%Y-%m-%d"), name="date"
    )
    rows = showable(
        rates.melt(var_name="term", value_name="rate", ignore_index=False).reset_index()
    )
    axis = alt.Axis(
        tickCount=4, grid=False, format={"year": "%Y", "month": "%Y-%m"}.get(by, "%m-%d")
    )
    x = alt.X("date:T", title=None, scale=alt.Scale(type="utc"), axis=axis)
    y = alt.Y("rate:Q", title="per 1,000", axis=alt.Axis(tickCount=3))
    charts = [
        alt.Chart(own, title=term, width=200, height=68).mark_line(color=COLOURS[0]).encode(x, y)
        for term, own in rows.groupby("term", sort=False)
    ]
    return Plot(panels(charts, columns=2), rows)


def _dates(build: FinishedBuild) -> pd.Series:
    documents = build.stored("documents")
    if "date" in documents.columns:  # it is text if the column was only kept, not named with --date
        dates = dates_of(documents.read("date")["date"].cast(pa.large_string()))
        if dates.null_count < len(dates):
            return dates.to_pandas(date_as_object=False)
    raise InputError("The documents have no dates. Build with --date COL.")


def _counts(build: FinishedBuild, ids: Array, period_of: Array, periods: int) -> Array:
    """A row per period, a column per term, and a last column for all other terms."""
    tables = {name: build.stored(name) for name in ("vocabulary", "terms")}
    column_of = np.full(tables["vocabulary"].rows, len(ids))
    column_of[ids] = np.arange(len(ids))
    counts = np.zeros(
        (periods + 1, len(ids) + 1), np.int64
    )  # undated documents, in period -1, fall in the last row
    for shard in term_id_shards(tables):
        np.add.at(counts, (period_of[shard.doc], column_of[shard.term]), 1)
    return counts[:-1]
