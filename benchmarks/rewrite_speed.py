"""The time of a query with one unknown word, on made-up collections of real words with 50,000 and 500,000 terms.

python benchmarks/rewrite_speed.py
"""

import random

import numpy as np
import pandas as pd

import malmoi
from common import WORK, timed
from rewrite_cases import corpus_build, counts
from rewrite_examples import slip

held = counts(corpus_build("wiki_more", "fasttext"))
ranked = sorted((word for word in held if word.isalpha()), key=held.get, reverse=True)
for size in (50_000, 500_000):
    random_ = np.random.default_rng(0)
    words = np.array(ranked[:size], dtype=object)
    tokens = random_.permutation(np.repeat(words, [1 + held[word] // 10 for word in words]))
    frame = pd.DataFrame(
        {"text": [" ".join(tokens[at : at + 20]) for at in range(0, len(tokens), 20)]}
    )
    settings = {"morphemes.analyzer": "whitespace", "fasttext.epochs": 1, "word2vec.epochs": 1}
    build = malmoi.build(
        frame, out=WORK / f"rewrite-{size}", only="word2vec,fasttext,rewrite", settings=settings
    )
    nouns = [word for word in ranked[:20_000] if word >= "가" and len(word) > 1]
    kinds = {
        "a slip": [slip(word) for word in random.Random(0).sample(nouns, 1000)],
        "a real word": [word for word in ranked[size : size + 5000] if word >= "가"][:1000],
    }
    build.rewrite("영화 시나리우 뀨뛟쁗")
    for kind, unknown in kinds.items():
        queries = [f"{random_.choice(nouns[:3000])} {word}" for word in unknown]
        runs = [timed(build.rewrite, query) for query in queries]
        times = [1000 * seconds for seconds, result in runs if result["unknown"]]
        median, tail = np.percentile(times, [50, 99])
        print(
            f"{len(words):,} terms, {kind}: median {median:.2f} ms, p99 {tail:.2f} ms, of {len(times)}"
        )
