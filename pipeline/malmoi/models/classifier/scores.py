"""How well predicted labels match the true ones."""

import numpy as np
import pyarrow as pa

from malmoi.support.arrays import Array


def label_scores(labels: list[str], truth: Array, predicted: Array) -> pa.Table:
    """A row per label. Both arrays hold places in `labels`. A share of nothing is 0."""
    right = np.bincount(truth[truth == predicted], minlength=len(labels))
    given = np.bincount(predicted, minlength=len(labels))
    actual = np.bincount(truth, minlength=len(labels))
    return pa.table(
        {
            "label": labels,
            "documents": actual,
            "precision": right / np.maximum(given, 1),
            "recall": right / np.maximum(actual, 1),
            "f1": 2 * right / np.maximum(given + actual, 1),
        }
    )
