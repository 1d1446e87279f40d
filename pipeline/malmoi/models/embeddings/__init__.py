"""A vector for each document, and search by meaning."""

from typing import TYPE_CHECKING

from malmoi.models.embeddings.stage import EMBEDDINGS
from malmoi.models.model import Built, Model

if TYPE_CHECKING:
    from malmoi.models.embeddings.model import Embeddings


def _load(build: Built) -> "Embeddings":
    from malmoi.models.embeddings.model import Embeddings

    return Embeddings(build)


MODEL = Model(stage=EMBEDDINGS, load=_load)
