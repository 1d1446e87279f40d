"""Scores search on a user's own pairs: a query, and the id of a document that answers it."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from malmoi.errors import InputError
from malmoi.inputs.cases import read_pairs
from malmoi.store.tables import Table
from malmoi.support.arrays import Array

_DEPTH = 10


def evaluate_retrieval(
    rank: Callable[[str, int], tuple[Array, Array]], documents: Table, path: Path
) -> dict[str, float]:
    """A query may stand on several lines, one for each of its documents."""
    ids = documents.read("id")["id"].to_pylist()
    position = {name: doc for doc, name in enumerate(ids)}
    relevant = defaultdict(set)
    for where, _, (query, name), _ in read_pairs(path):
        if name not in position:
            raise InputError(f'{where}: no document has the id "{name}".')
        relevant[query].add(position[name])
    reciprocal = []
    recall = []
    for query, wanted in relevant.items():
        docs, _ = rank(query, _DEPTH)
        ranks = [place for place, doc in enumerate(docs, start=1) if doc in wanted]
        reciprocal.append(1 / ranks[0] if ranks else 0.0)
        recall.append(len(ranks) / len(wanted))
    return {
        "queries": len(relevant),
        "mrr_at_10": float(np.mean(reciprocal)),
        "recall_at_10": float(np.mean(recall)),
        "right_first": float(np.mean(np.equal(reciprocal, 1))),
    }
