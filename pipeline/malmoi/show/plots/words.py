"""Plots that are made of words: a cloud, a network of associations and a map of vectors."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from malmoi.errors import InputError
from malmoi.models.vectors.finishing import unit
from malmoi.show.plots.layout import placed, spring_layout, text_width
from malmoi.show.plots.plot import COLOURS, HEIGHT, WIDTH, Plot, showable

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_X = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, WIDTH], nice=False))
_Y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[0, HEIGHT], nice=False))
_LINKS = 4  # of a word on the map
_FILL = 0.6  # of a cloud's area; the rest is lost between the words
_PULL = 0.12  # of a link in the network; a stronger one is so short that its words hide it


def cloud(counts: pd.DataFrame) -> Plot:
    ranked = counts[["term", "count"]].sort_values("count", ascending=False, kind="stable")
    words = showable(ranked)
    words = placed(words.assign(size=_font_sizes(words), group=words.index % 4))
    return Plot(_text(words), words)


def _font_sizes(words: pd.DataFrame) -> pd.Series:
    """The largest letters that leave room for every word."""
    roots = np.sqrt(words["count"])  # so that a word's area follows its count
    weights = (roots - roots.min()) / max(np.ptp(roots), 1)
    em_widths = words["term"].map(lambda term: text_width(term, 1))
    for growth in range(52, 0, -4):
        sizes = (12 + growth * weights).round()
        areas = (em_widths * sizes + 5) * (sizes + 3)
        if areas.sum() < _FILL * WIDTH * HEIGHT:
            break
    return sizes


def network(associations: Callable[[str, int], pd.DataFrame], centres: dict[str, int]) -> Plot:
    """`centres` tells how many associations to draw for each word."""
    pairs = []
    for word, k in centres.items():
        for row in associations(word, k).itertuples():
            pairs.append((word, row.term, row.npmi))
    edges = showable(pd.DataFrame(pairs, columns=["source", "target", "npmi"]))
    words = _placed_nodes(edges, list(centres))

    # A line runs from (x, y) to (x2, y2). It is dropped if one of its words found no room.
    spots = words.set_index("term")[["x", "y"]]
    ends = edges.join(spots, on="source").join(spots.add_suffix("2"), on="target").dropna()
    thickness = alt.StrokeWidth("npmi:Q", legend=None, scale=alt.Scale(range=[0.5, 3.5]))
    rules = alt.Chart(ends).mark_rule(color="#a9bdd4")
    lines = rules.encode(_X, _Y, thickness, x2="x2:Q", y2="y2:Q")
    halos = _text(words, stroke="white", strokeWidth=5, strokeJoin="round")
    return Plot(lines + halos + _text(words), edges)


def _placed_nodes(edges: pd.DataFrame, centres: list[str]) -> pd.DataFrame:
    terms = pd.Index([*edges["source"], *edges["target"]]).unique()
    sources = terms.get_indexer(edges["source"])
    targets = terms.get_indexer(edges["target"])
    links = np.zeros((len(terms), len(terms)))
    links[sources, targets] = _PULL

    is_centre = terms.isin(centres)
    sizes = np.where(is_centre, 17, 12)
    groups = np.where(is_centre, 0, 7)  # blue and grey in COLOURS
    words = pd.DataFrame({"term": terms, "size": sizes, "group": groups})
    return placed(words, spring_layout(links))


def vector_map(vectors: "Vectors", terms: list[str], centre: str | None) -> Plot:
    sizes = [20 if term == centre else 12 for term in terms]
    words = showable(pd.DataFrame({"term": terms, "size": sizes}))
    if len(words) < 2:
        raise InputError("A map needs two or more words that have vectors.")
    matrix = unit(np.array([vectors.vector(term) for term in words["term"]]))

    # Linking each word to its nearest keeps small groups together,
    # which two principal components do not.
    by_similarity = np.argsort(-matrix @ matrix.T, axis=1)
    nearest = by_similarity[:, 1 : _LINKS + 1]  # the first is the word itself
    ranks = np.arange(1, nearest.shape[1] + 1)
    links = np.zeros((len(words), len(words)))
    np.put_along_axis(links, nearest, 1 / ranks, axis=1)

    most_clusters = min(len(COLOURS), len(words) // 4 + 1)
    clusters = fcluster(linkage(matrix, "ward"), most_clusters, "maxclust")  # numbered from 1
    words = placed(words.assign(group=clusters - 1), spring_layout(links))
    return Plot(_text(words), words)


def _text(words: pd.DataFrame, **style: Any) -> Any:
    palette = alt.Scale(domain=list(range(len(COLOURS))), range=COLOURS)
    colour = alt.Color("group:N", legend=None, scale=palette)
    chart = alt.Chart(words, width=WIDTH, height=HEIGHT).mark_text(baseline="middle", **style)
    return chart.encode(_X, _Y, colour, alt.Size("size:Q", scale=None), text="term:N")
