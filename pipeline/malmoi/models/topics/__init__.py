"""One unigram language model per label."""

from typing import TYPE_CHECKING

from malmoi.models.model import Built, Model
from malmoi.models.topics.stage import TOPICS

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.models.topics.model import Topics


def _load(build: Built) -> "Topics":
    from malmoi.models.topics.model import Topics

    return Topics(build)


def _preview(topics: "Topics") -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for label in topics.labels[:5]:
        terms = topics.words(label, 10)["term"]
        rows.append((label, ", ".join(terms)))
    return pd.DataFrame(rows, columns=["label", "its own terms"])


MODEL = Model(stage=TOPICS, load=_load, preview=_preview)
