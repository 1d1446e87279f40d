"""Plots of counts and weights: the Zipf curve, and keywords per group."""

import altair as alt
import numpy as np
import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import By
from malmoi.corpus.subsets import Where
from malmoi.show.plots.layout import text_width
from malmoi.show.plots.plot import COLOURS, Panels, Plot, Size, showable
from malmoi.support.arrays import top

_POINTS = 150  # of the curve, evenly spaced on its logarithmic axis
_LABELLED_RANKS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000]
_MOST_GROUPS = 12
_LONGEST_TERM = 120  # pixels; a longer one ends in an ellipsis


def zipf(vocabulary: pd.DataFrame, size: Size) -> Plot:
    ranked = vocabulary[["term", "count"]].assign(rank=np.arange(len(vocabulary)) + 1)
    sampled_ranks = np.geomspace(1, max(len(ranked), 1), _POINTS).round()
    is_shown = ranked["rank"].isin(_LABELLED_RANKS) | ranked["rank"].isin(sampled_ranks)
    points = showable(ranked[is_shown])

    scale = alt.Scale(type="log", nice=False)
    axis = alt.Axis(format=",d", values=[10**n for n in range(10)])
    x = alt.X("rank:Q", scale=scale, axis=axis)
    y = alt.Y("count:Q", scale=scale, axis=axis)

    chart = alt.Chart(points, width=size.width, height=size.height)
    curve = chart.mark_line(color=COLOURS[0]).encode(x, y)
    labelled = alt.Chart(points[points["rank"].isin(_LABELLED_RANKS)]).encode(x, y)
    dots = labelled.mark_circle(color=COLOURS[0], opacity=1)
    labels = labelled.mark_text(align="left", dx=5, dy=-9, fontSize=12, limit=_LONGEST_TERM)
    layers = curve + dots + labels.encode(text="term:N")
    return Plot(layers.properties(autosize="fit"), points)  # the size includes axes and labels


def keywords(
    build: FinishedBuild, by: By | None, k: int, where: Where | None, size: Size
) -> Panels:
    groups = build.subsets.groups(by or "label", where)
    if groups.values or by:
        documents = dict(zip(groups.names, groups.sizes, strict=True))
        largest = [groups.names[group] for group in top(groups.sizes, _MOST_GROUPS)]
        rows = showable(_keyword_rows(build, by or "label", largest, k, where))
    else:
        documents = {"all documents": build.subsets.subset(where).sum()}
        rows = showable(build.tfidf.keywords(k=k, where=where).assign(group="all documents"))
    numbers = pd.to_numeric(rows["group"], errors="coerce")
    if numbers.notna().all():  # a rating of 10 comes after 9
        rows = rows.iloc[numbers.argsort(kind="stable")].reset_index(drop=True)

    # One scale for all groups, so that their bars compare.
    scale = alt.Scale(domain=[0, rows["weight"].max()])
    x_axis = alt.Axis(
        tickCount=2, format="~g", title=None, labelBound=True, labelOverlap=True, labelSeparation=6
    )
    x = alt.X("weight:Q", axis=x_axis, scale=scale)

    width = size.width // (4 if rows["group"].nunique() > 1 else 2)
    charts = {}
    for i, (name, group_rows) in enumerate(rows.groupby("group", sort=False)):
        room = min(max(text_width(term, 12) for term in group_rows["term"]), _LONGEST_TERM) + 8
        y_axis = alt.Axis(
            labelLimit=_LONGEST_TERM, ticks=False, labelPadding=5, minExtent=room, maxExtent=room
        )
        y = alt.Y("term:N", sort="-x", title=None, axis=y_axis)
        chart = alt.Chart(group_rows, width=width, height=alt.Step(20))
        bars = chart.mark_bar(color=COLOURS[i % len(COLOURS)]).encode(x, y)
        charts[f"{name} ({documents[name]:,})"] = bars
    return Panels(charts, rows, columns=3, note=_which_groups(len(charts), len(documents)))


def _which_groups(shown: int, total: int) -> str:
    if shown == total:
        return ""
    # A large group is left out too if it has no keyword, or a private name.
    return f"Only {shown} of the {total:,} groups are shown, chosen by size."


def _keyword_rows(
    build: FinishedBuild, by: By, names: list[str], k: int, where: Where | None
) -> pd.DataFrame:
    """The keywords of the groups with these names."""
    found = build.tfidf.keywords(by=by, k=k, where=where)
    groups = [" / ".join(values) for values in found.iloc[:, :-2].itertuples(index=False)]
    rows = pd.DataFrame({"group": groups, "term": found.iloc[:, -2], "weight": found.iloc[:, -1]})
    return rows[rows["group"].isin(names) & (rows["weight"] > 0)]
