"""Plots that are made of words: a cloud, and a network of associations."""

from collections.abc import Callable
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from malmoi.show.plots.layout import placed, spring_layout, text_width
from malmoi.show.plots.plot import COLOURS, Plot, Size, showable

_FILL = 0.6  # of a cloud's area; the rest is lost between the words
_PULL = 0.12  # of a link in the network; a stronger one is so short that its words hide it


def cloud(counts: pd.DataFrame, size: Size) -> Plot:
    ranked = counts[["term", "count"]].sort_values("count", ascending=False, kind="stable")
    words = showable(ranked)
    words = placed(words.assign(size=_font_sizes(words, size), group=words.index % 4), size)
    return Plot(_text(words, size), words)


def _font_sizes(words: pd.DataFrame, size: Size) -> pd.Series:
    """The largest letters that leave room for every word."""
    roots = np.sqrt(words["count"])  # so that a word's area follows its count
    weights = (roots - roots.min()) / max(np.ptp(roots), 1)
    em_widths = words["term"].map(lambda term: text_width(term, 1))
    for growth in range(52, 0, -4):
        sizes = (12 + growth * weights).round()
        areas = (em_widths * sizes + 5) * (sizes + 3)
        if (
            areas.sum() < _FILL * size.width * size.height
            and (em_widths * sizes + 5).max() < size.width
        ):
            break
    return sizes


def network(
    associations: Callable[[str, int], pd.DataFrame], centres: dict[str, int], size: Size
) -> Plot:
    """`centres` tells how many associations to draw for each word."""
    pairs = []
    for word, k in centres.items():
        for row in associations(word, k).itertuples():
            pairs.append((word, row.term, row.npmi))
    edges = showable(pd.DataFrame(pairs, columns=["source", "target", "npmi"]))
    words = _placed_nodes(edges, list(centres), size)

    # A line runs from (x, y) to (x2, y2). It is dropped if one of its words found no room.
    spots = words.set_index("term")[["x", "y"]]
    ends = edges.join(spots, on="source").join(spots.add_suffix("2"), on="target").dropna()
    thickness = alt.StrokeWidth("npmi:Q", legend=None, scale=alt.Scale(range=[0.5, 3.5]))
    rules = alt.Chart(ends).mark_rule(color="#a9bdd4")
    lines = rules.encode(*_axes(size), thickness, x2="x2:Q", y2="y2:Q")
    halos = _text(words, size, stroke="white", strokeWidth=5, strokeJoin="round")
    return Plot(lines + halos + _text(words, size), edges)


def _placed_nodes(edges: pd.DataFrame, centres: list[str], size: Size) -> pd.DataFrame:
    terms = pd.Index([*edges["source"], *edges["target"]]).unique()
    sources = terms.get_indexer(edges["source"])
    targets = terms.get_indexer(edges["target"])
    links = np.zeros((len(terms), len(terms)))
    links[sources, targets] = _PULL

    is_centre = terms.isin(centres)
    sizes = np.where(is_centre, 17, 12)
    groups = np.where(is_centre, 0, 7)  # blue and grey in COLOURS
    words = pd.DataFrame({"term": terms, "size": sizes, "group": groups})
    return placed(words, size, spring_layout(links))


def _axes(size: Size) -> tuple[Any, Any]:
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, size.width], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[0, size.height], nice=False))
    return x, y


def _text(words: pd.DataFrame, size: Size, **style: Any) -> Any:
    palette = alt.Scale(domain=list(range(len(COLOURS))), range=COLOURS)
    colour = alt.Color("group:N", legend=None, scale=palette)
    chart = alt.Chart(words, width=size.width, height=size.height)
    text = chart.mark_text(baseline="middle", **style)
    return text.encode(*_axes(size), colour, alt.Size("size:Q", scale=None), text="term:N")
