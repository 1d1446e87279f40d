"""The shapes in which every language model answers, whether counted or pretrained."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from malmoi.errors import InputError
from malmoi.support.arrays import Array

BLANK = re.compile(r"_{2,}")


def around_blank(text: str) -> tuple[str, str]:
    sides = BLANK.split(text)
    if len(sides) != 2:
        raise InputError(f"Mark one blank with ___. This text has {len(sides) - 1}.")
    return sides[0], sides[1]


def token_scores(
    tokens: Sequence[str], text_of: Array, log_probs: Array, is_unknown: Array
) -> pd.DataFrame:
    return pd.DataFrame(
        {"text": text_of, "token": tokens, "log_prob": log_probs, "oov": is_unknown}
    )


def text_scores(
    texts: Sequence[str], text_of: Array, log_probs: Array, is_unknown: Array
) -> pd.DataFrame:
    """The arrays have an item per token. Logarithms are to base 10."""
    log_prob = np.bincount(text_of, log_probs, len(texts)).astype(float)
    sizes = np.bincount(text_of, minlength=len(texts))
    oov = np.bincount(text_of[is_unknown], minlength=len(texts))
    perplexity = 10 ** (-log_prob / np.where(sizes, sizes, np.nan))
    return pd.DataFrame(
        {"text": texts, "log_prob": log_prob, "tokens": sizes, "oov": oov, "perplexity": perplexity}
    )


def next_frame(rows: Iterable[tuple[str, str, str, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["token", "form", "tag", "probability"])


def fill_frame(probability_of: Mapping[str, float]) -> pd.DataFrame:
    return pd.DataFrame(
        {"word": list(probability_of), "probability": list(probability_of.values())}
    )
