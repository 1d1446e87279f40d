"""Counts the words as they are written, with their endings and particles, so that 재밋게 can find 재밌게."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.letters import GRAMMAR, WORD
from malmoi.korean.tags import PREDICATES
from malmoi.store.tables import Tables
from malmoi.support.arrays import offsets_of

_MOST = 200_000
_LONGEST = 8  # syllables
_SYLLABLE_BYTES = 3


def inflections(tables: Tables) -> pa.Table:
    """The commonest of them, and the bare stems, which take any ending: word, count."""
    vocabulary = tables["vocabulary"].read()
    verbs = vocabulary.filter(pc.is_in(vocabulary["pos"], pa.array(PREDICATES)))
    stems = pc.utf8_slice_codeunits(verbs["term"], 0, -1)
    counted = pa.table({"word": stems, "count": verbs["count"]})
    counted = counted.filter(pc.greater(pc.utf8_length(stems), 1))
    for shard in tables["letters"].shards():
        counted = _summed(pa.concat_tables([counted, _written(shard)]))
    order = [("count", "descending"), ("word", "ascending")]
    return counted.take(pc.select_k_unstable(counted, _MOST, order)) if len(counted) else counted


def _summed(counted: pa.Table) -> pa.Table:
    summed = counted.group_by("word").aggregate([("count", "sum")])
    return pa.table({"word": summed["word"], "count": summed["count_sum"]})


def _written(shard: pa.Table) -> pa.Table:
    """Each word with some grammar in it, once for every occurrence."""
    marks = np.frombuffer(b"".join(shard["marks"].to_pylist()), np.uint8)
    data = "".join(shard["letters"].to_pylist()).encode()
    codes = np.frombuffer(data, np.uint8)
    begins_letter = np.append(np.flatnonzero(codes & 0xC0 != 0x80), len(data))
    bounds = np.append(np.flatnonzero(marks & WORD), len(marks))
    offsets = begins_letter[bounds]
    words = pa.Array.from_buffers(
        pa.large_string(), len(bounds) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )
    has_grammar = np.diff(offsets_of(marks & GRAMMAR > 0)[bounds]) > 0
    sizes = np.diff(offsets)
    is_kept = has_grammar & (sizes > _SYLLABLE_BYTES) & (sizes <= _SYLLABLE_BYTES * _LONGEST)
    kept = words.filter(is_kept).cast(pa.string())
    return pa.table({"word": kept, "count": np.ones(len(kept), np.int64)})
