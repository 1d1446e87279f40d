"""The text that vectors are trained on."""

from dataclasses import dataclass

import numpy as np

from malmoi.corpus.term_ids import term_id_shards
from malmoi.store.stage import Skip
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, bounds_of, changes

SENTENCE_END = -1
_FEWEST_TERMS = 10


@dataclass(frozen=True)
class Corpus:
    terms: list[str]  # the first rows of `vocabulary`
    counts: Array
    tokens: Array  # positions in `terms`, with SENTENCE_END after each sentence


def read_corpus(tables: Tables, min_count: int) -> Corpus:
    vocabulary = tables["vocabulary"].read("term", "count")
    counts = vocabulary["count"].to_numpy()
    kept = int((counts >= min_count).sum())
    if kept < _FEWEST_TERMS:
        raise Skip(
            f"only {kept} terms occur {min_count} times or more (min_count); it needs {_FEWEST_TERMS}"
        )
    pieces = []
    for shard in term_id_shards(tables):
        sentence_ends = bounds_of(changes(shard.doc, shard.sentence))[1:]
        tokens = np.insert(shard.term, sentence_ends, SENTENCE_END)
        pieces.append(tokens[tokens < kept].astype(np.int32, copy=False))
    tokens = np.concatenate(pieces)
    has_pair = ((tokens[1:] != SENTENCE_END) & (tokens[:-1] != SENTENCE_END)).any()
    if not has_pair:
        raise Skip(f"no sentence holds two terms that occur {min_count} times or more (min_count)")
    return Corpus(vocabulary["term"][:kept].to_pylist(), counts[:kept], tokens)
