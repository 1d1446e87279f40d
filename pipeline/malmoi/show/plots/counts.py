"""Plots of counts and weights: the Zipf curve, and keywords per group."""

import altair as alt
import numpy as np
import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import By
from malmoi.corpus.subsets import Where
from malmoi.show.plots.layout import text_width
from malmoi.show.plots.plot import COLOURS, HEIGHT, WIDTH, Plot, panels, showable
from malmoi.support.arrays import top

_POINTS = 150  # of the curve, evenly spaced on its logarithmic axis
_LABELLED_RANKS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000]
_MOST_GROUPS = 12


def zipf(vocabulary: pd.DataFrame) -> Plot:
    ranked = vocabulary[["term", "count"]].assign(rank=np.arange(len(vocabulary)) + 1)
    sampled_ranks = np.geomspace(1, max(len(ranked), 1), _POINTS).round()
    is_shown = ranked["rank"].isin(_LABELLED_RANKS) | ranked["rank"].isin(sampled_ranks)
    points = showable(ranked[is_shown])

    scale = alt.Scale(type="log", nice=False)
    axis = alt.Axis(format=",d", values=[10**n for n in range(10)])
    x = alt.X("rank:Q", scale=scale, axis=axis)
    y = alt.Y("count:Q", scale=scale, axis=axis)

    chart = alt.Chart(points, width=WIDTH - 60, height=HEIGHT - 40)
    curve = chart.mark_line(color=COLOURS[0]).encode(x, y)
    labelled = alt.Chart(points[points["rank"].isin(_LABELLED_RANKS)]).encode(x, y)
    dots = labelled.mark_circle(color=COLOURS[0], opacity=1)
    labels = labelled.mark_text(align="left", dx=5, dy=-9, fontSize=12).encode(text="term:N")
    return Plot(curve + dots + labels, points)


def keywords(build: FinishedBuild, by: By | None, k: int, where: Where | None) -> Plot:
    rows = showable(_keyword_rows(build, by, k, where))
    numbers = pd.to_numeric(rows["group"], errors="coerce")
    if numbers.notna().all():  # a rating of 10 comes after 9
        rows = rows.iloc[numbers.argsort(kind="stable")].reset_index(drop=True)

    # One scale for all groups, so that their bars compare.
    scale = alt.Scale(domain=[0, rows["weight"].max()])
    x = alt.X("weight:Q", axis=alt.Axis(tickCount=3, format="~g"), scale=scale)
    room = max(text_width(term, 12) for term in rows["term"]) + 8
    term_axis = alt.Axis(
        labelFontSize=12, labelLimit=0, ticks=False, labelPadding=5, minExtent=room, maxExtent=room
    )
    y = alt.Y("term:N", sort="-x", title=None, axis=term_axis)

    charts = []
    for i, (name, group_rows) in enumerate(rows.groupby("group", sort=False)):
        chart = alt.Chart(group_rows, title=name[:20], width=170, height=alt.Step(20))
        colour = COLOURS[i % len(COLOURS)]
        charts.append(chart.mark_bar(color=colour).encode(x, y))
    return Plot(panels(charts, columns=3), rows)


def _keyword_rows(build: FinishedBuild, by: By | None, k: int, where: Where | None) -> pd.DataFrame:
    """The keywords of the largest groups or, without groups, of all the chosen documents."""
    groups = build.subsets.groups(by or "label", where)
    if not groups.values and not by:
        return build.tfidf.keywords(k=k, where=where).assign(group="all documents")
    largest = [groups.names[group] for group in top(groups.sizes, _MOST_GROUPS)]
    found = build.tfidf.keywords(by=by or "label", k=k, where=where)
    names = [" / ".join(values) for values in found.iloc[:, :-2].itertuples(index=False)]
    rows = pd.DataFrame({"group": names, "term": found.iloc[:, -2], "weight": found.iloc[:, -1]})
    return rows[rows["group"].isin(largest) & (rows["weight"] > 0)]
