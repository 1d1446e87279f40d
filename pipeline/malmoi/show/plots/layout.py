"""Where words go in a plot."""

import unicodedata

import numpy as np
import pandas as pd

from malmoi.show.plots.plot import Size
from malmoi.support.arrays import Array

_ANGLES = np.arange(6000) * 0.25
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_RADII = _ANGLES / _ANGLES[-1]
_SPIRAL = (
    _DIRECTIONS * _RADII[:, None] * 0.7
)  # offsets as shares of the plot, from the centre outwards
_STEPS = 300


def text_width(text: str, size: float) -> float:
    """In pixels. An estimate, because only the viewer has the font."""
    return size * sum(_em_width(character) for character in text)


def _em_width(character: str) -> float:
    is_wide = unicodedata.east_asian_width(character) in "WF"
    return 1.0 if is_wide else 0.65


def placed(words: pd.DataFrame, size: Size, wishes: Array | None = None) -> pd.DataFrame:
    """Add `x` and `y` to each `term` of font `size`.

    A word takes the first free spot on a spiral around its wish, or is left out if it finds none.
    Wishes run from 0 to 1, and default to the middle.
    """
    area = np.array(size)
    boxes = [(text_width(word.term, word.size) + 5, word.size + 3) for word in words.itertuples()]
    half_boxes = np.array(boxes) / 2
    spots = np.full((len(words), 2), np.nan)
    for i, half_box in enumerate(half_boxes):
        wish = 0.5 if wishes is None else wishes[i]
        candidates = (wish + _SPIRAL) * area
        is_inside = ((candidates >= half_box) & (candidates <= area - half_box)).all(axis=1)
        clearances = half_box + half_boxes[:i]  # from each earlier word, in x and y
        for block in np.array_split(candidates[is_inside], 20):  # most words settle in the first
            distances = np.abs(block[:, None] - spots[:i])  # candidate, earlier word, x or y
            overlaps = (distances < clearances).all(axis=2)
            is_taken = overlaps.any(axis=1)
            if not is_taken.all():
                spots[i] = block[is_taken.argmin()]  # the first free one
                break
    words = words.assign(x=spots[:, 0].round(1), y=spots[:, 1].round(1))
    return words.dropna(subset="x")


def spring_layout(links: Array) -> Array:
    """Points from 0 to 1 for a matrix of links.

    After Fruchterman and Reingold: links pull, and all points push.
    """
    spread = np.sqrt(len(links))
    points = np.random.default_rng(0).normal(size=(len(links), 2)) * spread
    links = np.maximum(links, links.T)
    for step in np.geomspace(spread, 0.01, _STEPS):
        offsets = points[:, None] - points
        distances = np.linalg.norm(offsets, axis=2) + 1e-3
        push = 1 / distances**2
        pull = links * distances
        forces = (offsets * (push - pull)[..., None]).sum(axis=1)
        forces -= 0.5 * points  # a pull to the middle keeps unlinked groups in view
        strengths = np.linalg.norm(forces, axis=1, keepdims=True)
        points += step * forces / np.maximum(strengths, step)  # by one step at most

    from_corner = points - points.min(axis=0)
    extent = np.ptp(points, axis=0) + 1e-9
    return np.asarray(0.06 + 0.88 * from_corner / extent)  # with a margin on each side
