"""The perplexity of held-out text."""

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
    # Both hold a sum for the known tokens, then one for the unknown.
    log_probs = np.zeros(2)
    sizes = np.zeros(2, np.int64)
    for start in range(0, len(texts), _BATCH):
        tokens = model.score(texts[start : start + _BATCH], per_token=True)
        is_unknown = tokens["oov"].to_numpy(np.int64)
        log_probs += np.bincount(is_unknown, tokens["log_prob"], 2)
        sizes += np.bincount(is_unknown, minlength=2)
    known, unknown = sizes
    if not known:
        raise InputError(f"{path} holds no text to score.")
    return {
        "texts": len(texts),
        "tokens": int(sizes.sum()),
        "oov": int(unknown),
        "perplexity": float(10 ** (-log_probs.sum() / sizes.sum())),
        "perplexity_without_oov": float(10 ** (-log_probs[0] / known)),
    }
