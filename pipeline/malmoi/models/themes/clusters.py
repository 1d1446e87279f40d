"""Clusters documents. One run of k-means depends on its start, so many are made, and their consensus is taken."""

import numpy as np
from scipy import sparse

from malmoi.models.vectors.finishing import unit
from malmoi.support.arrays import Array

_RUNS = 16
_FINER = 4 / 3  # each run has more clusters than are asked for, so that it seldom joins two themes
_POINTS = 6000  # that place a run's centres
_CENTRE_STEPS = 10
_WORD_STEPS = 6
_FEW = 5000  # documents; their vectors are poor, and more steps cost little
_SMOOTHING = 0.1  # documents, for each term in each cluster


def consensus(points: Array, holds: sparse.csr_array, k: int, seed: int) -> Array:
    """A cluster for each document, from its unit vector and the terms that it holds.

    Vectors bring together what means the same. The terms then sharpen the clusters, as in naive Bayes.
    """
    random = np.random.default_rng(seed)
    size = min(round(k * _FINER), len(points))
    centres = _centres(points[:_POINTS], size, random)
    clusters = _best(points @ centres.T, size)
    for _ in range(_WORD_STEPS * (3 if len(points) < _FEW else 1)):
        clusters = _best(holds @ log_probabilities(holds, clusters, size), size)

    agreement = _agreement(_one_hot(clusters, size), k)
    centres = _centres(agreement[:_POINTS], k, random)
    cosines = (agreement @ centres.T).reshape(len(points), _RUNS, k)
    best_run = cosines.max(axis=2).sum(axis=0).argmax()
    chosen: Array = cosines[:, best_run].argmax(axis=1)
    return chosen


def log_probabilities(holds: sparse.csr_array, clusters: Array, size: int) -> Array:
    """A row per term, and a column per cluster of each run. `clusters` has a column per run."""
    counts = (_one_hot(clusters, size).T @ holds).T.toarray(order="C") + np.float32(_SMOOTHING)
    counts /= counts.sum(axis=0)
    logs: Array = np.log(counts, out=counts)
    return logs


def _centres(points: Array, size: int, random: np.random.Generator) -> Array:
    """Spherical k-means, all runs at once: `size` rows for each."""
    centres = _starts(points, size, random)
    for _ in range(_CENTRE_STEPS):
        members = _one_hot(_best(points @ centres.T, size), size)
        centres = unit(members.T @ points + np.float32(1e-6) * centres)  # an empty one stays
    return centres


def _starts(points: Array, size: int, random: np.random.Generator) -> Array:
    """k-means++: each further centre is likelier the further it is from those before."""
    distances = np.full((_RUNS, len(points)), 2, np.float32)
    centres = []
    for _ in range(size):
        totals = np.cumsum(distances + np.float32(1e-6), axis=1)
        drawn = (totals < totals[:, -1:] * random.random((_RUNS, 1))).sum(axis=1)
        centres.append(points[drawn])
        distances = np.minimum(distances, np.maximum(1 - centres[-1] @ points.T, 0))
    return np.stack(centres, axis=1).reshape(_RUNS * size, -1)


def _agreement(members: sparse.csr_array, k: int) -> Array:
    """Unit vectors that lie together where the runs put documents together: a spectral embedding."""
    scale = 1 / np.sqrt(np.maximum(members.sum(axis=0), 1))
    together = (members.T @ members).toarray() * np.outer(scale, scale)
    strengths, directions = (values[..., ::-1] for values in np.linalg.eigh(together))
    kept = slice(1, max(k, 2))  # the first is what all documents share
    projection = scale[:, None] * directions[:, kept] * strengths[kept]
    return unit(members @ projection.astype(np.float32))


def _best(scores: Array, size: int) -> Array:
    """For each document and run, the cluster with the highest score."""
    best: Array = scores.reshape(len(scores), -1, size).argmax(axis=2)
    return best


def _one_hot(clusters: Array, size: int) -> sparse.csr_array:
    documents, runs = clusters.shape
    columns = (clusters + size * np.arange(runs)).ravel()
    bounds = np.arange(documents + 1) * runs
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, bounds), (documents, runs * size))
