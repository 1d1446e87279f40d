"""The settings of the two vector stages, and the defaults that follow from the
collection's size."""

from typing import Literal, Self

from pydantic import Field, model_validator

from malmoi.settings import Settings


class VectorSettings(Settings):
    """None stands for a value that the functions below choose."""

    dim: int = Field(default=100, ge=2, le=2048)
    window: int = Field(default=5, ge=1, le=100)
    epochs: int | None = Field(default=None, ge=1)
    negative: int = Field(default=5, ge=1, le=100)
    min_count: int | None = Field(default=None, ge=1)
    sample: float = Field(default=1e-3, ge=0, lt=1)
    learning_rate: float | None = Field(default=None, gt=0)
    architecture: Literal["skipgram", "cbow"] = "skipgram"
    loss: Literal["negative", "hierarchical"] = "negative"
    center: bool = True
    whiten: bool = True
    seed: int = Field(default=0, ge=0, lt=2**32)


class FastTextSettings(VectorSettings):
    subwords: Literal["syllables", "jamo"] = "syllables"
    min_n: int | None = Field(default=None, ge=1, le=20)
    max_n: int | None = Field(default=None, ge=1, le=20)
    buckets: int | None = Field(default=None, ge=1, le=100_000_000)
    balance: bool = True

    @property
    def lengths(self) -> tuple[int, int]:
        """Of the shortest and the longest n-grams."""
        shortest, longest = (1, 3) if self.subwords == "syllables" else (3, 6)
        # A default gives way to the length that was set.
        min_n = self.min_n or min(shortest, self.max_n or shortest)
        max_n = self.max_n or max(longest, self.min_n or longest)
        return min_n, max_n

    @model_validator(mode="after")
    def _lengths_are_in_order(self) -> Self:
        if self.min_n and self.max_n and self.min_n > self.max_n:
            raise ValueError(f"min_n ({self.min_n}) is above max_n ({self.max_n})")
        return self


def min_count_for(settings: VectorSettings, terms: int) -> int:
    """`terms` is the length of the whole text."""
    if settings.min_count:
        return settings.min_count
    if terms < 100_000:
        return 2
    if terms < 1_000_000:
        return 3
    return 5


def epochs_for(settings: VectorSettings, terms: int) -> int:
    if settings.epochs:
        return settings.epochs
    epochs: int = round(5 * (2_000_000 / terms) ** 0.3)
    return min(25, max(5, epochs))


def rate_for(settings: VectorSettings) -> float:
    if settings.learning_rate:
        return settings.learning_rate
    if settings.architecture == "cbow":
        return 0.05
    if settings.loss == "hierarchical":
        return 0.025
    return 0.04 if isinstance(settings, FastTextSettings) else 0.03
