"""Chooses the tokens and n-grams that get a vector: the commonest in the training documents."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.models.classifier.examples import Examples
from malmoi.models.classifier.features import Features
from malmoi.models.classifier.settings import ClassifierSettings
from malmoi.models.lm.tokens import MARKS
from malmoi.store.stage import Context
from malmoi.support.arrays import Array, count_distinct, top

_PARTS = 251  # a prime, so that the keys spread evenly


def choose_features(examples: Examples, settings: ClassifierSettings, context: Context) -> Features:
    tokens = _common_tokens(examples, settings)
    features = Features(tokens, keys=np.zeros(0, np.int64), longest=1)
    row_of = features.rows_of(examples.morphemes.tokens.to_pylist())
    for length in range(2, settings.ngrams + 1):
        blocks = examples.blocks(examples.is_training)
        found = (features.longer_keys(row_of.take(block.token), block.begins) for block in blocks)
        keys = _common_keys(found, settings, context)
        features = Features(tokens, np.append(features.keys, keys), length)
    return features


def _common_tokens(examples: Examples, settings: ClassifierSettings) -> pa.Array:
    """With the marks in front."""
    tokens = examples.morphemes.tokens
    counts = np.zeros(len(tokens), np.int64)
    for block in examples.blocks(examples.is_training):
        np.add.at(counts, block.token, 1)
    marks = pa.array(MARKS)
    is_mark = pc.is_in(tokens, marks).to_numpy(zero_copy_only=False)
    counts[is_mark] = 0
    return pa.concat_arrays([marks, tokens.take(_common(counts, settings))])


def _common_keys(found: Iterable[Array], settings: ClassifierSettings, context: Context) -> Array:
    """In ascending order. The distinct keys need not fit in memory."""
    spill = context.spill(_PARTS)
    for keys in found:
        spill.add(pa.table({"key": keys}), (keys % _PARTS).astype(np.uint8))
    keys = counts = np.zeros(0, np.int64)  # the commonest so far
    for group in spill.groups():
        more_keys, more_counts = count_distinct(group["key"].to_numpy().copy())
        is_common = more_counts >= settings.min_count
        keys = np.append(keys, more_keys[is_common])
        counts = np.append(counts, more_counts[is_common])
        by_key = np.argsort(keys, kind="stable")
        kept = by_key[_common(counts[by_key], settings)]
        keys, counts = keys[kept], counts[kept]
    return keys


def _common(counts: Array, settings: ClassifierSettings) -> Array:
    commonest = np.sort(top(counts, settings.max_ngrams))
    kept: Array = commonest[counts[commonest] >= settings.min_count]
    return kept
