"""Trains CBOW and hierarchical softmax with gensim, on one thread, because with more no
run can be repeated."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec

from malmoi.models.vectors.corpus import SENTENCE_END
from malmoi.models.vectors.plan import Plan
from malmoi.store.stage import Context
from malmoi.support.arrays import Array

_LONGEST_SENTENCE = 10_000  # gensim silently drops the rest


def train_with_gensim(plan: Plan, context: Context) -> Array:
    corpus = plan.corpus
    index = plan.subwords
    model = _untrained(plan)
    # Numbers stand for the terms, since two terms can have the same jamo.
    keys = np.array([str(row) for row in range(len(corpus.terms))], dtype=object)
    model.build_vocab_from_freq(dict(zip(keys, corpus.counts.tolist(), strict=True)))
    if index:
        # gensim keeps the terms' own rows apart, and numbers the n-grams' rows from 0.
        model.wv.buckets_word = [
            (index.rows[start + 1 : stop] - len(keys)).astype(np.uint32)
            for start, stop in pairwise(index.bounds)
        ]

    total_words = int(corpus.counts.sum()) * plan.epochs
    model.train(_sentences(plan, keys, context), total_words=total_words, epochs=1)
    parts: Array = model.wv.vectors
    if index:
        parts = np.vstack([model.wv.vectors_vocab, model.wv.vectors_ngrams])
    plan.check(parts)
    return parts


def _sentences(plan: Plan, keys: Array, context: Context) -> Iterator[list[str]]:
    """Those of all epochs, as one pass."""
    stretches = math.ceil(len(plan.corpus.tokens) / _LONGEST_SENTENCE)
    steps = plan.epochs * stretches
    for step in range(steps):
        tokens = plan.corpus.stretch(step % stretches, of=stretches)
        ends = np.flatnonzero(tokens == SENTENCE_END).tolist()
        for previous_end, end in pairwise([-1, *ends, len(tokens)]):
            yield keys[tokens[previous_end + 1 : end]].tolist()
        context.progress(step + 1, steps)


def _untrained(plan: Plan) -> Any:
    settings = plan.settings
    is_hierarchical = settings.loss == "hierarchical"
    options = {
        "window": settings.window,
        "sample": settings.sample,
        "seed": settings.seed,
        "vector_size": settings.dim,
        "sg": int(settings.architecture == "skipgram"),
        "hs": int(is_hierarchical),
        "negative": 0 if is_hierarchical else settings.negative,
        "alpha": plan.rate,
        "min_count": 1,
        "sorted_vocab": 0,
        "workers": 1,
    }
    if plan.subwords:
        return FastText(bucket=len(plan.subwords.used_buckets), **options)
    return Word2Vec(**options)
