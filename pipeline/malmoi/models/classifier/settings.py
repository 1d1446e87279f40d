"""The classifier's settings."""

import math

from pydantic import Field

from malmoi.settings import Settings


class ClassifierSettings(Settings):
    by: str = "label"  # or a kept column
    dim: int = Field(default=32, ge=2, le=1024)  # of the vectors and of each hidden layer
    layers: int = Field(default=2, ge=0, le=4)  # hidden ones
    ngrams: int = Field(default=3, ge=1, le=5)  # the longest run of tokens that has a vector
    min_count: int = Field(default=2, ge=1)
    max_ngrams: int = Field(100_000, ge=1)  # of each length
    dropout: float = Field(default=0.5, ge=0, lt=1)
    epochs: int | None = Field(default=None, ge=1)  # None: see `epochs_for`
    learning_rate: float = Field(default=1.0, gt=0)
    held_out: float = Field(default=0.1, gt=0, le=0.5)
    seed: int = Field(default=0, ge=0, lt=2**32)


def epochs_for(settings: ClassifierSettings, documents: int) -> int:
    if settings.epochs:
        return settings.epochs
    epochs = round(800 / math.sqrt(documents))
    return min(40, max(8, epochs))
