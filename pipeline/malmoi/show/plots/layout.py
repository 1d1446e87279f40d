"""Where words go in a plot."""

import unicodedata

import numpy as np
import pandas as pd

from malmoi.show.plots.plot import HEIGHT, WIDTH
from malmoi.support.arrays import Array

_AREA = np.array([WIDTH, HEIGHT])
_TURN = np.arange(6000) * 0.25
_SPIRAL = (
    np.column_stack([np.cos(_TURN), np.sin(_TURN)]) * (_TURN / _TURN[-1])[:, None] * _AREA * 0.7
)
_STEPS = 300


def text_width(text: str, size: float) -> float:
    """In pixels. An estimate, because only the viewer has the font."""
    return size * sum(
        1.0 if unicodedata.east_asian_width(character) in "WF" else 0.65 for character in text
    )


def placed(words: pd.DataFrame, wishes: Array | None = None) -> pd.DataFrame:
    """Add `x` and `y` to each `term` of font `size`: the first free spot on a spiral around its wish.

    Wishes run from 0 to 1, and default to the middle. A word that finds no room is left out.
    """
    halves = (
        np.array([(text_width(w.term, w.size) + 5, w.size + 3) for w in words.itertuples()]) / 2
    )
    spots = np.full((len(words), 2), np.nan)
    for i, half in enumerate(halves):
        tries = (0.5 if wishes is None else wishes[i]) * _AREA + _SPIRAL
        tries = tries[((tries >= half) & (tries <= _AREA - half)).all(axis=1)]
        for block in np.array_split(tries, 20):  # most words settle in the first
            overlaps = (
                (np.abs(block[:, None] - spots[:i]) < half + halves[:i]).all(axis=2).any(axis=1)
            )
            if not overlaps.all():
                spots[i] = block[overlaps.argmin()]
                break
    return words.assign(x=spots[:, 0].round(1), y=spots[:, 1].round(1)).dropna(subset="x")


def spring_layout(links: Array) -> Array:
    """Points from 0 to 1 for a matrix of links, after Fruchterman and Reingold: links pull, all points push."""
    points = np.random.default_rng(0).normal(size=(len(links), 2)) * np.sqrt(len(links))
    links = np.maximum(links, links.T)
    for step in np.geomspace(np.sqrt(len(links)), 0.01, _STEPS):
        apart = points[:, None] - points
        distance = np.linalg.norm(apart, axis=2) + 1e-3
        # The pull to the middle keeps unlinked groups in view.
        force = (apart * (1 / distance**2 - links * distance)[..., None]).sum(axis=1) - 0.5 * points
        points += step * force / np.maximum(np.linalg.norm(force, axis=1, keepdims=True), step)
    return np.asarray(0.06 + 0.88 * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9))
