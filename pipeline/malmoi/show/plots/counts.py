"""Plots of counts and weights: the Zipf curve, and keywords per group."""

import altair as alt
import numpy as np
import pandas as pd

from malmoi.builds.finished import FinishedBuild
from malmoi.corpus.groups import groups_of
from malmoi.show.plots.layout import text_width
from malmoi.show.plots.plot import COLOURS, HEIGHT, WIDTH, Plot, panels, showable

_POINTS = 150  # of the curve, evenly spaced on its logarithmic axis
_MOST_GROUPS = 12


def zipf(vocabulary: pd.DataFrame) -> Plot:
    ranked = vocabulary[["term", "count"]].assign(rank=vocabulary.index + 1)
    is_named = ranked["rank"].isin([1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000])
    points = showable(
        ranked[
            is_named | ranked["rank"].isin(np.geomspace(1, max(len(ranked), 1), _POINTS).round())
        ]
    )
    axis = alt.Axis(format=",d", values=[10**n for n in range(10)])
    x, y = (
        channel(f"{name}:Q", scale=alt.Scale(type="log", nice=False), axis=axis)
        for channel, name in ((alt.X, "rank"), (alt.Y, "count"))
    )
    curve = (
        alt.Chart(points, width=WIDTH - 60, height=HEIGHT - 40)
        .mark_line(color=COLOURS[0])
        .encode(x, y)
    )
    named = alt.Chart(points[points["rank"].isin(ranked["rank"][is_named])]).encode(x, y)
    names = named.mark_text(align="left", dx=5, dy=-9, fontSize=12).encode(text="term:N")
    return Plot(curve + named.mark_circle(color=COLOURS[0], opacity=1) + names, points)


def keywords(build: FinishedBuild, by: str | None, k: int) -> Plot:
    names, group_of = groups_of(build.stored("documents"), by or "label")
    if names or by:
        largest = pd.Series(group_of[group_of >= 0]).value_counts().index[:_MOST_GROUPS]
        rows = build.tfidf.keywords(by=by or "label", k=k).set_axis(
            ["group", "term", "weight"], axis=1
        )
        rows = rows[rows["group"].isin([names[group] for group in largest]) & (rows["weight"] > 0)]
    else:
        rows = build.tfidf.keywords(k=k).assign(group="all documents")
    rows = showable(rows)
    if (
        (numbers := pd.to_numeric(rows["group"], errors="coerce")).notna().all()
    ):  # a rating of 10 comes after 9
        rows = rows.iloc[numbers.argsort(kind="stable")].reset_index(drop=True)
    room = max(text_width(term, 12) for term in rows["term"]) + 8
    axis = alt.Axis(
        labelFontSize=12, labelLimit=0, ticks=False, labelPadding=5, minExtent=room, maxExtent=room
    )
    scale = alt.Scale(
        domain=[0, rows["weight"].max()]
    )  # one for all groups, so that their bars compare
    charts = [
        alt.Chart(own, title=name[:20], width=170, height=alt.Step(20))
        .mark_bar(color=COLOURS[i % len(COLOURS)])
        .encode(
            alt.X("weight:Q", axis=alt.Axis(tickCount=3, format="~g"), scale=scale),
            alt.Y("term:N", sort="-x", title=None, axis=axis),
        )
        for i, (name, own) in enumerate(rows.groupby("group", sort=False))
    ]
    return Plot(panels(charts, columns=3), rows)
