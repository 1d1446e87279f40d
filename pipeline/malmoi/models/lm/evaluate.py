"""The perplexity of held-out text."""

from itertools import islice
from pathlib import Path

import numpy as np

from malmoi.errors import InputError
from malmoi.inputs.cases import read_texts
from malmoi.models.lm.model import LanguageModel

_BATCH = 10_000


def evaluate_perplexity(
    model: LanguageModel, path: Path, text: str | None = None
) -> dict[str, float]:
    texts = read_texts(path, text=text)["text"].to_pylist()
    log_probs, sizes, remaining = (
        np.zeros(2),
        np.zeros(2, np.int64),
        iter(texts),
    )  # of known and unknown tokens
    while batch := list(islice(remaining, _BATCH)):
        tokens = model.score(batch, per_token=True)
        is_unknown = tokens["oov"].to_numpy(np.int64)
        log_probs += np.bincount(is_unknown, tokens["log_prob"], 2)
        sizes += np.bincount(is_unknown, minlength=2)
    if not sizes[0]:
        raise InputError(f"{path} holds no text to score.")
    return {
        "texts": len(texts),
        "tokens": int(sizes.sum()),
        "oov": int(sizes[1]),
        "perplexity": float(10 ** (-log_probs.sum() / sizes.sum())),
        "perplexity_without_oov": float(10 ** (-log_probs[0] / sizes[0])),
    }
