"""The text that vectors are trained on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from malmoi.corpus.term_ids import term_id_shards
from malmoi.store.stage import Skip
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, bounds_of, changes
from malmoi.support.scratch_array import ScratchArray

SENTENCE_END = -1
_FEWEST_TERMS = 10


@dataclass(frozen=True)
class Corpus:
    terms: list[str]  # the first rows of `vocabulary`
    counts: Array
    tokens: ScratchArray  # positions in `terms`, with SENTENCE_END after each sentence
    digest: str  # of the tokens

    def stretch(self, number: int, of: int) -> Array:
        """One of so many equal parts of the tokens."""
        length = len(self.tokens)
        return self.tokens.read(number * length // of, (number + 1) * length // of)


def read_corpus(tables: Tables, min_count: int, scratch: Path) -> Corpus:
    vocabulary = tables["vocabulary"].read("term", "count")
    counts = vocabulary["count"].to_numpy()
    kept = int((counts >= min_count).sum())
    if kept < _FEWEST_TERMS:
        raise Skip(
            f"only {kept} terms occur {min_count} times or more (min_count); it needs {_FEWEST_TERMS}"
        )
    tokens = ScratchArray(scratch)
    digest = hashlib.sha256()
    has_pair = False
    for shard in term_id_shards(tables):
        sentence_ends = bounds_of(changes(shard.doc, shard.sentence))[1:]
        piece = np.insert(shard.term, sentence_ends, SENTENCE_END)
        piece = piece[piece < kept].astype(np.int32, copy=False)
        tokens.append(piece)
        digest.update(piece.data)
        is_term = piece != SENTENCE_END
        has_pair |= bool((is_term[1:] & is_term[:-1]).any())
    if not has_pair:
        raise Skip(f"no sentence holds two terms that occur {min_count} times or more (min_count)")
    terms = vocabulary["term"][:kept].to_pylist()
    return Corpus(terms, counts[:kept], tokens, digest.hexdigest())
