"""The settings of the pmi stage."""

from typing import Literal

from pydantic import Field

from malmoi.settings import Settings


class PmiSettings(Settings):
    scope: Literal["window", "sentence", "document"] = "window"
    window: int = Field(
        default=5, ge=1, le=50
    )  # the greatest distance, in terms, inside one sentence
    min_count: int = Field(default=3, ge=1)
    smoothing: float = Field(
        default=0.75, gt=0, le=1
    )  # the power to which the context's count is raised; 1 is none
