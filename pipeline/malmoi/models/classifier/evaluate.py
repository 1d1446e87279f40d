"""The classifier's scores on a file of labelled texts."""

from pathlib import Path
from typing import Any

import numpy as np

from malmoi.errors import InputError
from malmoi.inputs.cases import read_texts
from malmoi.models.classifier.model import Classifier
from malmoi.models.classifier.scores import label_scores


def evaluate_classify(
    model: Classifier, path: Path, text: str | None, label: str
) -> dict[str, Any]:
    """Rows without a label are left out. A label that the model never learnt counts as missed."""
    cases = read_texts(path, text=text, label=label).drop_null()
    given = cases["label"].to_pylist()
    if not set(given) & set(model.labels):
        known = ", ".join(model.labels[:10])
        raise InputError(
            f'No text in {path} has one of the labels ({known}) in "{label}". Pass --label COL.'
        )
    labels = sorted({*model.labels, *given})
    place_of = {name: place for place, name in enumerate(labels)}
    found = model.predict(cases["text"].to_pylist())["label"]
    truth = np.array([place_of[name] for name in given])
    predicted = np.array([place_of[name] for name in found])
    return {
        "texts": len(cases),
        "accuracy": float((truth == predicted).mean()),
        "majority": float(np.bincount(truth).max() / len(truth)),
        "labels": label_scores(labels, truth, predicted).to_pylist(),
    }
