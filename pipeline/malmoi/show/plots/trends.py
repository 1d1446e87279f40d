"""Terms over time."""

import altair as alt
import numpy as np
import pandas as pd
import pyarrow as pa

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import groups_of
from malmoi.corpus.term_ids import term_id_shards
from malmoi.errors import InputError, hint
from malmoi.inputs.dates import dates_of
from malmoi.show.plots.plot import COLOURS, Plot, panels, showable
from malmoi.support.arrays import Array

# In days, for choosing a period.
_LONGEST_SPAN = {"day": 45, "week": 270, "month": 2000, "year": np.inf}
_DATE_FORMATS = {"day": "%m-%d", "week": "%m-%d", "month": "%Y-%m", "year": "%Y"}
_LEAST_SHARE = 0.02  # of the median period's terms; in a smaller period one document makes a peak
_PRIOR_COUNT = 100  # keeps a rare term from winning by chance


def trends(build: FinishedBuild, terms: pd.Series, by: str | None, k: int) -> Plot:
    """The `k` of these terms, indexed by their ids, whose share changes most between periods."""
    dates = _dates(build)
    by = by or _fitting_period(dates)
    if by not in _LONGEST_SPAN:
        raise InputError(f'"{by}" is not a period. {hint(by, _LONGEST_SPAN)}')
    names, period_of = groups_of(build.stored("documents"), by)
    counts = _counts(build, terms.index.to_numpy(), period_of, len(names))

    sizes = counts.sum(axis=1)
    kept = np.flatnonzero(sizes > _LEAST_SHARE * np.median(sizes))
    if len(kept) < 2:
        raise InputError(f"The documents do not span more than one {by}.")
    counts = counts[kept, :-1]  # without the column of all other terms
    sizes = sizes[kept, None]

    chosen = _most_changing(counts, sizes, k)
    rates = pd.DataFrame(1000 * counts[:, chosen] / sizes, columns=terms.to_numpy()[chosen])
    first_dates = dates.groupby(period_of).min().loc[kept]
    rates.index = pd.Index(first_dates.dt.strftime("%Y-%m-%d"), name="date")
    rows = rates.melt(var_name="term", value_name="rate", ignore_index=False).reset_index()
    return _line_charts(showable(rows), by)


def _fitting_period(dates: pd.Series) -> str:
    span = (dates.max() - dates.min()).days
    return next(period for period, longest in _LONGEST_SPAN.items() if span <= longest)


def _most_changing(counts: Array, sizes: Array, k: int) -> Array:
    """The `k` columns whose counts follow the periods' sizes least, in their own order."""
    totals = counts.sum(axis=0)
    expected = sizes * totals / sizes.sum()
    chi_square = ((counts - expected) ** 2 / (expected + 1)).sum(axis=0)
    # Chi-square alone grows with the count, and picks the commonest words of a large collection.
    change = chi_square / np.sqrt(totals + _PRIOR_COUNT)
    top = np.argsort(-change, kind="stable")[:k]
    return np.sort(top)


def _line_charts(rows: pd.DataFrame, period: str) -> Plot:
    date_axis = alt.Axis(tickCount=4, grid=False, format=_DATE_FORMATS[period])
    x = alt.X("date:T", title=None, scale=alt.Scale(type="utc"), axis=date_axis)
    y = alt.Y("rate:Q", title="per 1,000", axis=alt.Axis(tickCount=3))
    charts = []
    for term, term_rows in rows.groupby("term", sort=False):
        chart = alt.Chart(term_rows, title=term, width=200, height=68)
        charts.append(chart.mark_line(color=COLOURS[0]).encode(x, y))
    return Plot(panels(charts, columns=2), rows)


def _dates(build: FinishedBuild) -> pd.Series:
    documents = build.stored("documents")
    if "date" in documents.columns:
        # It is text if the column was only kept, not named with --date.
        column = documents.read("date")["date"]
        dates = dates_of(column.cast(pa.large_string()))
        if dates.null_count < len(dates):
            return dates.to_pandas(date_as_object=False)
    raise InputError("The documents have no dates. Build with --date COL.")


def _counts(build: FinishedBuild, ids: Array, period_of: Array, periods: int) -> Array:
    """A row per period, a column per term, and a last column for all other terms."""
    tables = {name: build.stored(name) for name in ("vocabulary", "terms")}
    column_of = np.full(tables["vocabulary"].rows, len(ids))
    column_of[ids] = np.arange(len(ids))
    # Undated documents, in period -1, fall in an extra last row.
    counts = np.zeros((periods + 1, len(ids) + 1), np.int64)
    for shard in term_id_shards(tables):
        np.add.at(counts, (period_of[shard.doc], column_of[shard.term]), 1)
    return counts[:-1]
