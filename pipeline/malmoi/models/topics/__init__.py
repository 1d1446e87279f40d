"""One unigram language model per label."""

from typing import TYPE_CHECKING

from malmoi.models.model import Built, Model
from malmoi.models.model import Export as Export
from malmoi.models.model import Figures as Figures
from malmoi.models.topics.stage import TOPICS

if TYPE_CHECKING:
    import pandas as pd

    from malmoi.models.topics.model import Topics


def _load(build: Built) -> "Topics":
    from malmoi.models.topics.model import Topics

    return Topics(build.tables, build.settings("topics"), build.queries)


def _preview(topics: "Topics") -> "pd.DataFrame":
    import pandas as pd

    rows = [(label, ", ".join(topics.words(label, 10)["term"])) for label in topics.labels[:5]]
    return pd.DataFrame(rows, columns=["label", "its own terms"])


MODEL = Model(stage=TOPICS, load=_load, preview=_preview)
