"""A deep averaging network that gives a text its label."""

from pathlib import Path
from typing import TYPE_CHECKING

from malmoi.models.classifier.stage import CLASSIFIER
from malmoi.models.model import Built, Figures, Model

if TYPE_CHECKING:
    from malmoi.models.classifier.model import Classifier


def _load(build: Built) -> "Classifier":
    from malmoi.models.classifier.model import Classifier

    return Classifier(build.tables, build.settings("classifier"), build.language)


def _classify(
    build: Built, path: Path, text: str | None = None, label: str | None = None
) -> Figures:
    from malmoi.models.classifier.evaluate import evaluate_classify

    by = build.settings("classifier").by
    trained_on = build.settings("documents").label if by == "label" else by
    return evaluate_classify(build.model("classifier"), path, text, label or trained_on)


MODEL = Model(
    stage=CLASSIFIER,
    load=_load,
    preview=lambda classifier: classifier.scores().assign(majority=classifier.majority),
    evaluations={"classify": _classify},
)
