"""The settings of the pmi stage."""

from typing import Literal

from pydantic import Field

from malmoi.settings import Settings


class PmiSettings(Settings):
    scope: Literal["window", "sentence", "document"] = "window"
    # The greatest distance, in terms, inside one sentence.
    window: int = Field(default=5, ge=1, le=50)
    min_count: int = Field(default=3, ge=1)
    # The power to which the context's count is raised; 1 is none.
    smoothing: float = Field(default=0.75, gt=0, le=1)
