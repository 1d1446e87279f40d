"""Counts the words as they are written, with their endings and particles, so that 재밋게 can find 재밌게."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.letters import GRAMMAR, WORD
from malmoi.korean.tags import PREDICATES
from malmoi.store.stage import Context
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, end_to_end, offsets_of, top

_MOST = 200_000
_PARTS = 256
_LONGEST = 8  # syllables
_SYLLABLE_BYTES = 3


def inflections(tables: Tables, context: Context) -> pa.Table:
    """The commonest of them, and the bare stems, which take any ending: word, count."""
    vocabulary = tables["vocabulary"].read()
    verbs = vocabulary.filter(pc.is_in(vocabulary["pos"], pa.array(PREDICATES)))
    words = pc.utf8_slice_codeunits(verbs["term"], 0, -1)
    stems = pa.table({"word": words, "count": verbs["count"]})
    stems = stems.filter(pc.greater(pc.utf8_length(words), 1))

    spill = context.spill(_PARTS)
    for counted in chain([stems], context.machine.map(_written, tables["letters"].shards())):
        spill.add(counted, _parts(counted["word"]))
    commonest = stems[:0]
    for group in spill.unsorted_groups():
        summed = group.group_by("word").aggregate([("count", "sum")])
        summed = pa.table({"word": summed["word"], "count": summed["count_sum"]})
        commonest = _commonest(pa.concat_tables([commonest, summed]))
    return commonest


def _parts(words: pa.ChunkedArray) -> Array:
    """By the first letter."""
    letters = pc.utf8_slice_codeunits(words, 0, 1).combine_chunks().dictionary_encode()
    codes = np.array(list(map(ord, letters.dictionary.to_pylist())), np.int64)
    parts: Array = (codes % _PARTS)[letters.indices]
    return parts


def _commonest(counted: pa.Table) -> pa.Table:
    counts = counted["count"].to_numpy()
    least = counts[top(counts, _MOST)[-1]]
    order = [("count", "descending"), ("word", "ascending")]
    return counted.filter(counts >= least).sort_by(order)[:_MOST]


def _written(shard: pa.Table) -> pa.Table:
    """The words with some grammar in them, counted."""
    marks = end_to_end(shard["marks"])
    data = end_to_end(shard["letters"])
    begins_letter = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
    bounds = np.append(np.flatnonzero(marks & WORD > 0), len(marks))
    offsets = begins_letter[bounds]
    words = pa.Array.from_buffers(
        pa.large_string(), len(bounds) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )
    has_grammar = np.diff(offsets_of(marks & GRAMMAR > 0)[bounds]) > 0
    sizes = np.diff(offsets)
    is_kept = has_grammar & (sizes > _SYLLABLE_BYTES) & (sizes <= _SYLLABLE_BYTES * _LONGEST)
    return pa.table(
        words.filter(is_kept).cast(pa.string()).value_counts().flatten(), ["word", "count"]
    )
