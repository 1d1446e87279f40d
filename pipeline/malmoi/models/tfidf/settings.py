"""The settings of the tfidf stage, and the weights that they define."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from malmoi.settings import Settings
from malmoi.support.arrays import Array


def _count_or_share(value: Any) -> Any:
    """As in scikit-learn, 1 is one document and 1.0 is all of them."""
    if not isinstance(value, str):
        return value
    return int(value) if value.isdigit() else float(value)


def _in_documents(limit: float, documents: int) -> float:
    return limit if isinstance(limit, int) else limit * documents


_Limit = Annotated[
    Annotated[int, Field(ge=1, strict=True)] | Annotated[float, Field(ge=0, le=1, strict=True)],
    BeforeValidator(_count_or_share),
]


class TfidfSettings(Settings):
    tf: Literal["raw", "length", "binary", "log"] = "raw"
    idf: Literal["smooth", "plain", "plus_one", "none"] = "smooth"
    # By default l2 goes with the smooth IDF, and none with the others.
    norm: Literal["l2", "none"] | None = None
    min_df: _Limit = 1
    max_df: _Limit = 1.0
    ngram: int = Field(default=1, ge=1, le=4)  # the most terms in a feature

    def keeps(self, df: Array, documents: int) -> Array:
        low = _in_documents(self.min_df, documents)
        high = _in_documents(self.max_df, documents)
        kept: Array = (df >= low) & (df <= high)
        return kept

    def idfs(self, df: Array, documents: int) -> Array:
        if self.idf == "smooth":
            return np.asarray(np.log((1 + documents) / (1 + df)) + 1)
        if self.idf == "plus_one":
            return np.asarray(np.log((documents + 1) / df))
        if self.idf == "plain":
            return np.asarray(np.log(documents / df))
        return np.ones(len(df))

    def weights(self, row: Array, count: Array, idf: Array) -> Array:
        """The three have an entry for each term of each document."""
        weight: Array = count.astype(np.float64)
        if self.tf == "length":
            weight /= np.bincount(row, weight)[row]
        elif self.tf == "log":
            weight = 1 + np.log(weight)
        elif self.tf == "binary":
            weight = np.ones(len(count))
        weight *= idf
        if self.norm == "l2" or (self.norm is None and self.idf == "smooth"):
            lengths = np.sqrt(np.bincount(row, weight * weight))
            weight /= np.where(lengths > 0, lengths, 1)[row]
        return weight
