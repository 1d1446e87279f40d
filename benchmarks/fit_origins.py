"""Fits pipeline/malmoi/korean/origins.npz: how much commoner each syllable is in loanwords than in other words.

The loanwords are those of transliterations.parquet. The others are Wikipedia's terms, less those that look foreign.

python benchmarks/fit_origins.py
"""

import re
from collections import Counter

import numpy as np

from malmoi.korean.origins import ORIGINS
from rewrite_cases import articles, corpus_build

PRIOR = 2  # occurrences of every syllable


def log_odds(foreign, native):
    counts = [Counter("".join(words)) for words in (foreign, native)]
    syllables = sorted(counts[0] | counts[1])
    table = np.array([[own[syllable] + PRIOR for syllable in syllables] for own in counts], float)
    shares = table / table.sum(axis=1, keepdims=True)
    return dict(zip(syllables, np.log(shares[0] / shares[1]).round(2), strict=True))


if __name__ == "__main__":
    foreign = set(re.findall("[가-힣]+", " ".join(articles("transliterations")["hangul"])))
    vocabulary = corpus_build("wiki").table("vocabulary").query("count >= 3")
    native = {
        term.removesuffix("다") for term in vocabulary["term"] if re.fullmatch("[가-힣]+", term)
    }
    for _ in range(4):
        odds = log_odds(foreign, native)
        native = {word for word in native if sum(map(odds.get, word)) < 0.5}
    np.savez_compressed(ORIGINS, syllables=list(odds), log_odds=list(odds.values()))
