"""Plots that are made of words: a cloud, a network of associations and a map of vectors."""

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
    from malmoi.models.pmi.model import Pmi
    from malmoi.models.vectors.model import Vectors

_X = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, WIDTH], nice=False))
_Y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[0, HEIGHT], nice=False))
_LINKS = 4  # of a word on the map
_FILL = 0.6  # of a cloud's area; the rest is lost between the words
_PULL = 0.12  # of a link in the network; a stronger one is so short that its words hide it


def cloud(counts: pd.DataFrame) -> Plot:
    words = showable(counts[["term", "count"]].sort_values("count", ascending=False, kind="stable"))
    root = np.sqrt(words["count"])  # so that a word's area follows its count
    share, widths = (
        (root - root.min()) / max(np.ptp(root), 1),
        words["term"].map(lambda term: text_width(term, 1)),
    )
    for growth in range(52, 0, -4):  # the largest letters that leave room for every word
        size = (12 + growth * share).round()
        if ((widths * size + 5) * (size + 3)).sum() < _FILL * WIDTH * HEIGHT:
            break
    words = placed(words.assign(size=size, group=words.index % 4))
    return Plot(_text(words), words)


def network(pmi: "Pmi", centres: dict[str, int]) -> Plot:
    """`centres` tells how many associations to draw for each word."""
    pairs = [
        (word, row.term, row.npmi)
        for word, k in centres.items()
        for row in pmi.associations(word, k).itertuples()
    ]
    edges = showable(pd.DataFrame(pairs, columns=["source", "target", "npmi"]))
    terms = pd.Index([*edges["source"], *edges["target"]]).unique()
    links = np.zeros((len(terms), len(terms)))
    links[terms.get_indexer(edges["source"]), terms.get_indexer(edges["target"])] = _PULL
    is_centre = terms.isin(list(centres))
    words = pd.DataFrame(
        {"term": terms, "size": np.where(is_centre, 17, 12), "group": np.where(is_centre, 0, 7)}
    )
    words = placed(words, spring_layout(links))
    spots = words.set_index("term")[["x", "y"]]
    lines = edges.join(spots, on="source").join(spots.add_suffix("2"), on="target").dropna()
    thickness = alt.StrokeWidth("npmi:Q", legend=None, scale=alt.Scale(range=[0.5, 3.5]))
    rules = (
        alt.Chart(lines).mark_rule(color="#a9bdd4").encode(_X, _Y, thickness, x2="x2:Q", y2="y2:Q")
    )
    return Plot(
        rules + _text(words, stroke="white", strokeWidth=5, strokeJoin="round") + _text(words),
        edges,
    )


def vector_map(vectors: "Vectors", terms: list[str], centre: str | None) -> Plot:
    words = showable(
        pd.DataFrame({"term": terms, "size": [20 if term == centre else 12 for term in terms]})
    )
    if len(words) < 2:
        raise InputError("A map needs two or more words that have vectors.")
    matrix = unit(np.array([vectors.vector(term) for term in words["term"]]))
    # Linking each word to its nearest keeps small groups together, which two principal components do not.
    nearest = np.argsort(-matrix @ matrix.T, axis=1)[:, 1 : _LINKS + 1]
    links = np.zeros((len(words), len(words)))
    np.put_along_axis(links, nearest, 1 / np.arange(1, nearest.shape[1] + 1), axis=1)
    groups = (
        fcluster(linkage(matrix, "ward"), min(len(COLOURS), len(words) // 4 + 1), "maxclust") - 1
    )
    words = placed(words.assign(group=groups), spring_layout(links))
    return Plot(_text(words), words)


def _text(words: pd.DataFrame, **style: Any) -> Any:
    colour = alt.Color(
        "group:N", legend=None, scale=alt.Scale(domain=list(range(len(COLOURS))), range=COLOURS)
    )
    chart = alt.Chart(words, width=WIDTH, height=HEIGHT).mark_text(baseline="middle", **style)
    return chart.encode(_X, _Y, colour, alt.Size("size:Q", scale=None), text="term:N")
