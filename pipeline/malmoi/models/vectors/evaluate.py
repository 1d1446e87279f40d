"""Judges vectors by word lists.

`coverage` is the share of a list's lines that the other figures rest on.
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from malmoi.errors import InputError
from malmoi.models.vectors.finishing import unit
from malmoi.models.vectors.model import Vectors
from malmoi.models.vectors.word_lists import read_scored_pairs, read_words
from malmoi.support.arrays import Array

Figures = dict[str, float | int | None]
_COSINES_AT_ONCE = 20_000_000


def similarity(model: Vectors, path: str | Path) -> Figures:
    """How well cosines follow people's scores, for lines of `word word score`."""
    pairs = read_scored_pairs(Path(path).expanduser())
    scored = []
    for first, second, score in pairs:
        a = model.find(model.term(first))
        b = model.find(model.term(second))
        if a is not None and b is not None:
            scored.append((float(unit(a) @ unit(b)), score))
    coverage = _coverage("pairs", len(pairs), len(scored), path)
    frame = pd.DataFrame(scored)
    spearman = frame.corr("spearman").iloc[0, 1]
    pearson = frame.corr("pearson").iloc[0, 1]
    return {"spearman": _defined(spearman), "pearson": _defined(pearson), **coverage}


def analogy(model: Vectors, path: str | Path) -> Figures:
    """How often `d` is the nearest term to b - a + c, for lines of `a b c d`."""
    questions = read_words(Path(path).expanduser(), 4)
    rows = _rows(model, questions)
    coverage = _coverage("questions", len(questions), len(rows), path)
    a, b, c = (unit(model.matrix[rows[:, column]]) for column in range(3))
    ranks = _ranks(model, b - a + c, wanted=rows[:, 3], given=rows[:, :3])
    return {"accuracy": float((ranks == 1).mean()), **_rank_figures(ranks), **coverage}


def synonyms(model: Vectors, path: str | Path) -> Figures:
    """How high each word stands among the other's neighbours, for lines of `word word`."""
    pairs = read_words(Path(path).expanduser(), 2)
    rows = _rows(model, pairs)
    coverage = _coverage("pairs", len(pairs), len(rows), path)
    both_ways = np.vstack([rows, rows[:, ::-1]])
    vectors = model.matrix[both_ways[:, 0]]
    ranks = _ranks(model, vectors, wanted=both_ways[:, 1], given=both_ways[:, :1])
    return {**_rank_figures(ranks), **coverage}


def _rows(model: Vectors, lines: Sequence[Sequence[str]]) -> Array:
    """The lines whose words all have a row, and whose answer is none of its other words
    (친절하다 is 친절)."""
    words = set(chain.from_iterable(lines))
    row_of = {word: model.rows.get(model.term(word)) for word in words}
    usable = []
    for line in lines:
        rows = [row_of[word] for word in line]
        if None not in rows and rows[-1] not in rows[:-1]:
            usable.append(rows)
    return np.array(usable)


def _ranks(model: Vectors, vectors: Array, wanted: Array, given: Array) -> Array:
    """Where each wanted term stands among its vector's neighbours, from 1, without the
    given terms."""
    batch_size = max(1, _COSINES_AT_ONCE // len(model.terms))
    ranks = []
    for start in range(0, len(vectors), batch_size):
        batch = slice(start, start + batch_size)
        cosines = model.cosines(vectors[batch])
        np.put_along_axis(cosines, given[batch], -np.inf, axis=1)
        wanted_cosine = np.take_along_axis(cosines, wanted[batch, None], axis=1)
        ranks.append((cosines >= wanted_cosine).sum(axis=1))
    return np.concatenate(ranks)


def _rank_figures(ranks: Array) -> Figures:
    return {"mrr": float((1 / ranks).mean()), "in_top_10": float((ranks <= 10).mean())}


def _coverage(name: str, lines: int, covered: int, path: str | Path) -> Figures:
    if not covered:
        raise InputError(
            f"None of the {lines:,} {name} in {path} has a vector for each of its words."
        )
    return {name: lines, "covered": covered, "coverage": covered / lines}


def _defined(correlation: float) -> float | None:
    return None if np.isnan(correlation) else float(correlation)
