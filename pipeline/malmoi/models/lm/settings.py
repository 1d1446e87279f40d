"""The settings of the lm stage."""

from typing import Literal

from pydantic import Field

from malmoi.settings import Settings

Unit = Literal["morphemes", "words", "syllables"]


class LmSettings(Settings):
    order: int = Field(default=3, ge=1, le=6)
    unit: Unit = "morphemes"
    smoothing: Literal["kneser_ney", "mle", "add_k", "backoff"] = "kneser_ney"
    # What add_k adds; 1 is Laplace smoothing.
    k: float = Field(default=1.0, gt=0)
    # What backoff multiplies by for each token of context that it gives up.
    weight: float = Field(default=0.4, gt=0, le=1)
    # N-grams of two or more tokens that are rarer are pruned.
    min_count: int = Field(default=1, ge=1)

    @property
    def backs_off(self) -> bool:
        return self.smoothing in ("kneser_ney", "backoff")

    def least_count(self, order: int) -> int:
        """Unigrams are never pruned."""
        return self.min_count if order > 1 else 0
