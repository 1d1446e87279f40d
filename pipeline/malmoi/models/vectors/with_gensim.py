"""Trains CBOW and hierarchical softmax with gensim, on one thread, because with more no run can be repeated."""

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
    model, corpus, index = _untrained(plan), plan.corpus, plan.subwords
    # Numbers stand for the terms, since two terms can have the same jamo.
    keys = np.array([str(row) for row in range(len(corpus.terms))], dtype=object)
    model.build_vocab_from_freq(dict(zip(keys, corpus.counts.tolist(), strict=True)))
    if index:
        ngram_rows = (
            index.rows[start + 1 : stop] - len(keys) for start, stop in pairwise(index.bounds)
        )
        model.wv.buckets_word = [rows.astype(np.uint32) for rows in ngram_rows]

    ends = [-1, *np.flatnonzero(corpus.tokens == SENTENCE_END).tolist()]

    def sentences() -> Iterator[list[str]]:
        for epoch in range(plan.epochs):
            for before, end in pairwise(ends):
                for start in range(before + 1, end, _LONGEST_SENTENCE):
                    yield keys[corpus.tokens[start : min(end, start + _LONGEST_SENTENCE)]].tolist()
                context.progress(epoch * len(corpus.tokens) + end, plan.epochs * len(corpus.tokens))

    model.train(sentences(), total_words=int(corpus.counts.sum()) * plan.epochs, epochs=1)
    parts: Array = (
        np.vstack([model.wv.vectors_vocab, model.wv.vectors_ngrams]) if index else model.wv.vectors
    )
    plan.check(parts)
    return parts


def _untrained(plan: Plan) -> Any:
    settings, is_hierarchical = plan.settings, plan.settings.loss == "hierarchical"
    options = {
        **settings.model_dump(include={"window", "sample", "seed"}),
        "vector_size": settings.dim,
        "sg": int(settings.architecture == "skipgram"),
        "hs": int(is_hierarchical),
        "negative": 0 if is_hierarchical else settings.negative,
        "alpha": plan.rate,
        "min_count": 1,
        "sorted_vocab": 0,
        "workers": 1,
    }
    return (
        FastText(bucket=len(plan.subwords.used_buckets), **options)
        if plan.subwords
        else Word2Vec(**options)
    )
