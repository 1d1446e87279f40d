"""How well the classifier's probabilities match its accuracy, with and without its temperature.

    python benchmarks/calibration.py FILE.parquet LABEL [DOCUMENTS...]

It learns from so many rows of the file, and is scored on 4,000 others.
"""

import sys
import tempfile
from unittest.mock import patch

import numpy as np
import pandas as pd

import malmoi
from malmoi.models.classifier import calibration

UNSEEN = 4000
BINS = 10


def figures(probabilities, labels):
    truth = probabilities.columns.get_indexer(labels)
    assert truth.min() >= 0, "a label is missing from the rows that were learnt from"
    chances = probabilities.to_numpy()
    log_loss = -np.log(np.maximum(chances[np.arange(len(truth)), truth], 1e-15)).mean()
    is_right = chances.argmax(axis=1) == truth
    sureness = chances.max(axis=1)
    bins = np.minimum(sureness * BINS, BINS - 1).astype(int)
    ece = np.abs(np.bincount(bins, sureness - is_right)).sum() / len(truth)
    return f"accuracy {is_right.mean():.1%}, log loss {log_loss:.3f}, ECE {ece:.3f}"


def main(path, label, *sizes):
    rows = pd.read_parquet(path, columns=["text", label]).dropna().drop_duplicates("text")
    rows = rows.astype(str).sample(frac=1, random_state=0)
    unseen, rest = rows[:UNSEEN], rows[UNSEEN:]
    print(f"majority {unseen[label].value_counts(normalize=True).max():.1%}")

    def measure(source, out):
        build = malmoi.build(source, out=out, label=label, only="classifier")
        return figures(build.classifier.probabilities(unseen["text"]), unseen[label])

    for size in map(int, sizes or [len(rest)]):
        with tempfile.TemporaryDirectory() as raw, tempfile.TemporaryDirectory() as calibrated:
            with patch.object(calibration, "fit_temperature", return_value=1.0):
                print(f"{size:,} documents, without: {measure(rest[:size], raw)}")
            print(f"{size:,} documents, with:    {measure(rest[:size], calibrated)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
