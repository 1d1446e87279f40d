"""Terms over time."""

import altair as alt
import numpy as np
import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.subsets import Where
from malmoi.errors import InputError, hint
from malmoi.show.plots.plot import COLOURS, Panels, Plot, showable
from malmoi.support.arrays import Array

# In days, for choosing a period.
_LONGEST_SPAN = {"day": 45, "week": 270, "month": 2000, "year": np.inf}
_DATE_FORMATS = {"day": "%m-%d", "week": "%m-%d", "month": "%Y-%m", "year": "%Y"}
_LEAST_SHARE = 0.02  # of the median period's terms; in a smaller period one document makes a peak
_PRIOR_COUNT = 100  # keeps a rare term from winning by chance


def trends(
    build: FinishedBuild, terms: list[str], by: str | None, k: int, where: Where | None
) -> Plot:
    """The `k` of these words or phrases whose share changes most between periods."""
    dates = build.subsets.dates.to_pandas(date_as_object=False)[build.subsets.subset(where)]
    if dates.isna().all():
        raise InputError("The documents have no dates. Build with --date COL.")
    by = by or _fitting_period(dates)
    if not isinstance(by, str) or by not in _LONGEST_SPAN:
        raise InputError(f'"{by}" is not a period. {hint(str(by), _LONGEST_SPAN)}')
    _, names, period_of = build.subsets.groups(by, where)
    counts = build.trends(terms, by, where=where)["count"].to_numpy()
    counts = counts.reshape(len(terms), len(names)).T
    is_dated = period_of >= 0
    sizes = np.bincount(period_of[is_dated], build.index.lengths[is_dated], len(names))
    kept = np.flatnonzero(sizes > _LEAST_SHARE * np.median(sizes))
    if len(kept) < 2:
        raise InputError(f"The documents do not span more than one {by}.")
    counts = counts[kept]
    sizes = sizes[kept, None]

    chosen = _most_changing(counts, sizes, k)
    rates = pd.DataFrame(
        1000 * counts[:, chosen] / sizes, columns=[terms[column] for column in chosen]
    )
    first_dates = dates.groupby(period_of[dates.index]).min().loc[kept]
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
    charts = {}
    for term, term_rows in rows.groupby("term", sort=False):
        chart = alt.Chart(term_rows, width=250, height=68)
        charts[term] = chart.mark_line(color=COLOURS[0]).encode(x, y)
    return Panels(charts, rows, columns=2)
