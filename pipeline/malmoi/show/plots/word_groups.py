"""Words in groups, by their vectors.

A flat map cannot keep the neighbours of a hundred dimensions, and sets strangers side by side.
Small groups can, and their frames tell the reader where likeness ends.
"""

from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform

from malmoi.errors import InputError
from malmoi.models.vectors.finishing import unit
from malmoi.show.plots.layout import text_width
from malmoi.show.plots.plot import COLOURS, Plot, Size, showable
from malmoi.support.arrays import Array

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_FARTHEST_RANK = 8  # on average, among each other's neighbours, of the words in a group
_LINE = 18  # pixels from a word to the next
_MARGIN = 5  # pixels inside a frame, and outside it


def word_groups(vectors: "Vectors", terms: list[str], centre: str | None, size: Size) -> Plot:
    sizes = [16 if term == centre else 12 for term in terms]
    words = showable(pd.DataFrame({"term": terms, "size": sizes}))
    if len(words) < 2:
        raise InputError("This plot needs two or more words that have vectors.")
    matrix = unit(np.array([vectors.vector(term) for term in words["term"]]))
    groups = sorted(_groups(matrix), key=min)  # the group of the first word comes first

    widest = max(text_width(word.term, word.size) for word in words.itertuples())
    columns = max(int(size.width // (widest + 4 * _MARGIN)), 1)
    column_width = size.width / columns
    bottoms = np.zeros(columns)
    words = words.assign(group=0, x=0.0, y=0.0)
    for number, members in enumerate(groups):
        column = bottoms.argmin()
        lines = bottoms[column] + _LINE * (np.arange(len(members)) + 1)
        words.loc[members, "group"] = number
        words.loc[members, "x"] = (column + 0.5) * column_width
        words.loc[members, "y"] = lines
        bottoms[column] = lines[-1] + _LINE
    return Plot(_chart(words, column_width), words)


def _groups(matrix: Array) -> list[Array]:
    """The rows of each group, with like words next to each other. A word may be alone.

    Ranks stand in for distances, or the words that are like no other would gather in one group.
    """
    ranks = np.argsort(-matrix @ matrix.T, axis=1).argsort(axis=1)
    mutual_ranks = squareform(np.maximum(ranks, ranks.T), checks=False)
    tree = linkage(mutual_ranks, "average", optimal_ordering=True)
    farthest = np.clip(len(matrix) / 3, 1, _FARTHEST_RANK)  # a short list is not all one group
    order = leaves_list(tree)
    group_of = fcluster(tree, farthest, "distance")[order]
    return [order[group_of == group] for group in np.unique(group_of)]


def _chart(words: pd.DataFrame, column_width: float) -> Any:
    """Its positions are pixels from the top left."""
    groups = words.groupby("group")
    middles = groups["x"].first()
    frames = pd.DataFrame(
        {
            "x": middles - column_width / 2 + _MARGIN,
            "x2": middles + column_width / 2 - _MARGIN,
            "y": groups["y"].min() - _LINE + _MARGIN,
            "y2": groups["y"].max() + _LINE - _MARGIN,
        }
    )
    x = alt.X("x:Q", scale=None, axis=None)
    y = alt.Y("y:Q", scale=None, axis=None)
    boxes = alt.Chart(frames).mark_rect(fill="#f1f5fa", stroke="#c9d6e6", cornerRadius=5)
    text = alt.Chart(words).mark_text(baseline="middle", color=COLOURS[0], limit=column_width)
    layers = boxes.encode(x, y, x2="x2:Q", y2="y2:Q") + text.encode(
        x, y, alt.Size("size:Q", scale=None), text="term:N"
    )
    return layers.properties(width=frames["x2"].max(), height=frames["y2"].max())
